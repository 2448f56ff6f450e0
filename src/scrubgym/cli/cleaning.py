"""What `clean` and `replay` share: the flags for reading a file, and what they print and ask."""

import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from scrubgym.cleaner import Cleaning
    from scrubgym.detect import Finding

_LISTED = 15


def _reading(*names: str, **options: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Reading the file", **options)


File = Annotated[
    Path, typer.Argument(metavar="FILE", help="CSV, TSV, Excel, Parquet, JSON or JSON Lines.")
]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="OUT",
        help="By default NAME.clean.EXT. Its ending sets the format.",
    ),
]
Keep = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="Leave this column as it is. Repeatable.")
]
Encoding = Annotated[str | None, _reading(help="Such as cp1250 or shift_jis.")]
Separator = Annotated[str | None, _reading(help="A character, or comma, semicolon, tab or pipe.")]
HeaderRow = Annotated[
    int | None, _reading(metavar="N", help="The header's row, from 1; 0 if there is none.")
]
FooterRows = Annotated[int | None, _reading(metavar="N", help="Leave out the last N rows.")]
Sheet = Annotated[str | None, _reading(help="A workbook's sheet, by name or number.")]
Ragged = Annotated[bool, _reading("--ragged", help="Rows may lack their last, empty fields.")]
NoQuotes = Annotated[bool, _reading("--no-quotes", help="Quote marks are ordinary characters.")]


def read_flags(context: typer.Context) -> dict[str, Any]:
    """The read settings that the user gave."""
    from scrubgym.files import ReadSettings

    flags = {name: context.params[name] for name in ReadSettings.model_fields}
    return {name: flag for name, flag in flags.items() if flag is not None and flag is not False}


@contextmanager
def working(title: str) -> Iterator[Callable[[int, int], None] | None]:
    """A progress bar on a terminal. The work in all is not known ahead, so a log gets no lines."""
    if not sys.stderr.isatty():
        yield None
        return
    from scrubgym.cli.display import progress_bar

    with progress_bar(title) as advance:
        yield advance


def save(cleaning: "Cleaning", output: Path, recipe: bool = True) -> None:
    """Writes the files, and says what they hold."""
    # As an exception, a request to stop lets the unfinished files be removed.
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with working("Writing"):
            written = cleaning.save(output, recipe)
    finally:
        signal.signal(signal.SIGTERM, before)
    _print_outcome(cleaning, written)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def finding_line(cleaning: "Cleaning", finding: "Finding", shown: int = 2) -> str:
    from scrubgym.cleaner.preview import reason, title
    from scrubgym.workbench import word

    where = "+".join(map(word, finding.columns)) or "rows"
    sureness = "" if finding.lossless else f", {int(finding.confidence * 100 + 1e-9)}% sure"
    evidence = replace(finding, reason=reason(cleaning.document, finding)).evidence(shown)
    return f"{where}: {title(finding.kind)}{sureness}: {evidence}"


def print_lines(title: str, lines: Sequence[str]) -> None:
    if lines:
        more = [f"and {len(lines) - _LISTED} more"] * (len(lines) > _LISTED)
        print("\n  ".join([f"{title}:", *lines[:_LISTED], *more]))


def print_notes(cleaning: "Cleaning") -> None:
    sys.stdout.flush()
    for note in cleaning.notes:
        print(f"warning: {note}", file=sys.stderr)


def _print_outcome(cleaning: "Cleaning", written: Sequence[Path]) -> None:
    from scrubgym.workbench import word

    rows, columns = cleaning.document.table.shape
    done = [f"{plural(cleaning.cells_changed, 'cell')} changed"]
    if cleaning.rows_removed:
        done.append(f"{plural(cleaning.rows_removed, 'row')} removed")
    print(f"{plural(rows, 'row')}, {plural(columns, 'column')}: {', '.join(done)}")
    repairs = [
        finding_line(cleaning, step.finding)
        if step.finding and step.op is step.finding.op
        else f"{word(getattr(step.op, 'column', 'rows'))}: {step.op.name.replace('_', ' ')}: "
        f"{step.effect.patch.summary()}"
        for step in cleaning.repairs
    ]
    print_lines("Repaired", repairs)
    left = [finding_line(cleaning, finding) for finding in cleaning.findings]
    print_lines("Left for you", [*cleaning.broken_keys(), *left])
    print(f"Wrote {', '.join(map(str, written))}")
    print_notes(cleaning)
