"""What `clean` and `replay` print and write. No control character reaches the terminal."""

import signal
import sys
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import typer

from scrubgym.cleaner import Cleaning
from scrubgym.cleaner.preview import DistinctChange, Preview, preview, riskiest_first, title
from scrubgym.cli.display import working
from scrubgym.detect import SURE, Finding
from scrubgym.errors import ScrubgymError
from scrubgym.files.atomic import is_standard_output
from scrubgym.wording import contrast, counted, cut, listed, printable
from scrubgym.workbench import Applied, word

_LISTED = 15


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def complain(line: str) -> None:
    sys.stdout.flush()
    print(printable(line), file=sys.stderr, flush=True)


def make_way_for(context: typer.Context, output: Path | None, as_json: bool = False) -> None:
    """If the output is to be standard output, the command prints all else to standard error."""
    if output and is_standard_output(output):
        if as_json:
            raise ScrubgymError("--json prints nothing else, so -o must name a file")
        context.with_resource(redirect_stdout(sys.stderr))


def save(cleaning: Cleaning, output: Path, recipe: bool = True) -> list[Path]:
    """Writes the files, and returns their paths."""
    # As an exception, a request to stop lets the unfinished files be removed.
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with working("Writing"):
            return cleaning.save(output, recipe)
    finally:
        signal.signal(signal.SIGTERM, before)


def print_outcome(cleaning: Cleaning, written: Sequence[Path]) -> None:
    """Says what was done, the riskiest first, and what is left."""
    rows, columns = cleaning.document.table.shape
    done = [f"{counted(cleaning.cells_changed, 'cell', ',')} changed"]
    if cleaning.rows_removed:
        done.append(f"{counted(cleaning.rows_removed, 'row', ',')} removed")
    say(f"{counted(rows, 'row', ',')}, {counted(columns, 'column', ',')}: {', '.join(done)}")
    _print_list(cleaning, "Repaired", [step for _, step in riskiest_first(cleaning.repairs)])
    _print_list(cleaning, "Left for you", cleaning.left)
    _print_list(cleaning, "Problems", [problem.message for problem in cleaning.problems])
    say(f"Wrote {', '.join(map(str, written))}")
    _print_notes(cleaning)


def as_json(
    file: Path, cleaning: Cleaning | None, written: Iterable[Path], error: str | None
) -> dict[str, Any]:
    """One file's entry in the output of `--json`. A file that was refused has no report."""
    report = cleaning.summary() if cleaning else {}
    status = "problems" if report.get("problems") else "ok"
    head = {"file": str(file), "status": "failed" if error else status, "error": error}
    return {**head, "written": [str(path) for path in written], **report}


def check(cleaning: Cleaning, quiet: bool = False) -> bool:
    """Prints the faults and the doubtful findings, and says whether there is no fault."""
    with working("Checking"):
        if error := cleaning.bench.outcome.error:
            raise ScrubgymError(error)
        faults: list[str | Finding | Applied] = [problem.message for problem in cleaning.problems]
        # A cell that a rule would change is at fault, but a column that it would rename is not.
        patches = ((step, step.effect.patch) for step in cleaning.repairs)
        faults += [step for step, patch in patches if patch.edits or patch.removed]
        findings = [finding for finding in cleaning.left if finding.kind in cleaning.bench.kinds]
        faults += [f for f in findings if f.lossless or f.confidence >= SURE]
        doubts = [finding for finding in findings if finding not in faults]
    if not quiet:
        _print_list(cleaning, "Faults", faults)
        _print_list(cleaning, "Doubtful", doubts)
        say(f"{counted(len(faults), 'fault', ',')}, {len(doubts)} doubtful")
        _print_notes(cleaning)
    return not faults


def describe(cleaning: Cleaning, subject: Finding | Applied, shown: int = 2) -> str:
    """One line for a finding or a repair, with its `shown` commonest changes."""
    applied = cleaning.bench.trial(subject) if isinstance(subject, Finding) else subject
    seen = preview(cleaning.document, applied, shown)
    where = cut("+".join(map(word, seen.columns)), 80) or ("rows" if seen.removed else "table")
    what, origin = title(seen.origin.kind), seen.origin
    if origin.confidence is not None and not origin.lossless:
        what += f", {int(origin.confidence * 100 + 1e-9)}% sure"
    if origin.by_model:
        what += f", by {origin.author}"
    return f"{where}: {what}: {_evidence(seen, shown)}"


def change_line(difference: DistinctChange) -> str:
    """Such as `"Lisbno" x2 -> "Lisbon" x41`."""
    old, new = contrast(difference.old, difference.new, 32)
    support = f" x{difference.support}" if difference.support else ""
    return f"{old} x{difference.cells} -> {new}{support}"


def _evidence(seen: Preview, shown: int) -> str:
    parts = [listed(seen.layout, 3)] if seen.layout else []
    parts += [change_line(difference) for difference in seen.differences[:shown]]
    if more := seen.more + len(seen.differences[shown:]):
        parts.append(f"+{more:,} more")
    if seen.removed and not (seen.finding and seen.reason):
        parts.append(f"{counted(seen.removed, 'row', ',')} removed")
    text, reason = ", ".join(parts), cut(seen.reason, 200)
    return f"{text} ({reason})" if text and reason else text or reason


def _print_list(cleaning: Cleaning, heading: str, items: Sequence[str | Finding | Applied]) -> None:
    if items:
        lines = [i if isinstance(i, str) else describe(cleaning, i) for i in items[:_LISTED]]
        if len(items) > _LISTED:
            lines.append(f"and {len(items) - _LISTED} more")
        say(f"{heading}:", *(f"  {line}" for line in lines))


def _print_notes(cleaning: Cleaning) -> None:
    for note in cleaning.notes:
        complain(f"warning: {note}")
