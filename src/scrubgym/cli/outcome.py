"""What `clean` and `replay` print and write."""

import signal
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from scrubgym.cleaner import Cleaning
from scrubgym.cleaner.preview import reason, title
from scrubgym.cli.display import working
from scrubgym.detect import SURE, Finding
from scrubgym.wording import counted
from scrubgym.workbench import word

_LISTED = 15


def save(cleaning: Cleaning, output: Path, recipe: bool = True) -> None:
    """Writes the files, and says what they hold."""
    # As an exception, a request to stop lets the unfinished files be removed.
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with working("Writing"):
            written = cleaning.save(output, recipe)
    finally:
        signal.signal(signal.SIGTERM, before)
    _print_outcome(cleaning, written)


def check(cleaning: Cleaning) -> bool:
    """Prints the faults and the doubtful findings, and says whether there is no fault."""
    faults, doubts = cleaning.broken_keys(), list[str]()
    with working("Checking"):
        for finding in cleaning.findings:
            sure = finding.lossless or finding.confidence >= SURE
            (faults if sure else doubts).append(finding_line(cleaning, finding))
    _print_lines("Faults", faults)
    _print_lines("Doubtful", doubts)
    print(f"{counted(len(faults), 'fault', ',')}, {len(doubts)} doubtful")
    _print_notes(cleaning)
    return not faults


def finding_line(cleaning: Cleaning, finding: Finding, shown: int = 2) -> str:
    where = "+".join(map(word, finding.columns)) or "rows"
    sureness = "" if finding.lossless else f", {finding.percent}% sure"
    evidence = replace(finding, reason=reason(cleaning.document, finding)).evidence(shown)
    return f"{where}: {title(finding.kind)}{sureness}: {evidence}"


def _print_lines(heading: str, lines: Sequence[str]) -> None:
    if lines:
        more = [f"and {len(lines) - _LISTED} more"] * (len(lines) > _LISTED)
        print("\n  ".join([f"{heading}:", *lines[:_LISTED], *more]))


def _print_notes(cleaning: Cleaning) -> None:
    sys.stdout.flush()
    for note in cleaning.notes:
        print(f"warning: {note}", file=sys.stderr)


def _print_outcome(cleaning: Cleaning, written: Sequence[Path]) -> None:
    rows, columns = cleaning.document.table.shape
    done = [f"{counted(cleaning.cells_changed, 'cell', ',')} changed"]
    if cleaning.rows_removed:
        done.append(f"{counted(cleaning.rows_removed, 'row', ',')} removed")
    print(f"{counted(rows, 'row', ',')}, {counted(columns, 'column', ',')}: {', '.join(done)}")
    repairs = [
        finding_line(cleaning, step.finding)
        if step.finding and step.op is step.finding.op
        else f"{word(getattr(step.op, 'column', 'rows'))}: {step.op.name.replace('_', ' ')}: "
        f"{step.effect.patch.summary()}"
        for step in cleaning.repairs
    ]
    _print_lines("Repaired", repairs)
    left = [finding_line(cleaning, finding) for finding in cleaning.findings]
    _print_lines("Left for you", [*cleaning.broken_keys(), *left])
    print(f"Wrote {', '.join(map(str, written))}")
    _print_notes(cleaning)
