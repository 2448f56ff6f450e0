"""Harm on published tables beside F1 on pairs: `python -m benchmarks.corpus FOLDER`.

FOLDER is what `scrubgym corpus fetch` fills. The level is `thorough`. No errors were injected into
the published tables, so most of what could be changed in them is right as it stands. Only the
public interface is used, so the same file measures an earlier release.
"""

import argparse
import csv
import json
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import OSA

from scrubgym.cleaner import Cleaning
from scrubgym.table import Cell
from scrubgym.table.dates import readings
from scrubgym.table.nulls import may_be_null
from scrubgym.table.numbers import denoised, read_number
from scrubgym.truth.grading.pairs import score_pair
from scrubgym.truth.pairs import load_pair

FIRST_ROW = 2
"""Verdicts count the header as row 1, and row ids count from 0."""
DRASTIC = ("filled", "number", "unlike")


class AppliedChange(NamedTuple):
    table: str
    row: int
    column: str
    old: Cell
    new: Cell
    effect: str
    kind: str
    confidence: float
    step: int


def effect_of(old: Cell, new: Cell) -> str:
    """Classes a change from its two texts alone. All classes but `style` change the meaning."""
    if may_be_null(new):
        return "style" if may_be_null(old) else "blanked"
    if may_be_null(old):
        return "filled"
    if _values(old) and _values(new):
        return "style" if _values(old) & _values(new) else "number"
    before, after = _letters(old), _letters(new)
    if before == after:
        return "style"
    return "respelt" if OSA.normalized_similarity(before, after) >= 0.6 else "unlike"


def _values(text: str) -> set[object]:
    """The numbers and the moments that a text can be read as."""
    amounts = filter(None, (read_number(text), read_number(text, ",")))
    return {Decimal(denoised(a.plain)) for a in amounts} | {r.moment for r in readings(text)}


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def applied_changes(name: str, cleaning: Cleaning) -> Iterator[AppliedChange]:
    """Every cell that a repair changed, and every row that one dropped."""
    for step, repair in enumerate(cleaning.repairs):
        source = (repair.kind, repair.finding.confidence, step)
        patch = repair.effect.patch
        for row, column, old, new in patch.changes():
            yield AppliedChange(
                name, row + FIRST_ROW, column, old, new, effect_of(old, new), *source
            )
        for row in patch.removed.ids.tolist() if patch.removed else ():
            yield AppliedChange(name, row + FIRST_ROW, "", None, None, "dropped", *source)


def read_verdicts(path: Path, split: str) -> dict[tuple[str, int, str, str], str]:
    """The verdict on each (table, row, column, new text) of a split; none without the file."""
    if not path.is_file():
        return {}
    with path.open(encoding="utf-8", newline="") as file:
        return {
            (line["table"], int(line["row"]), line["column"], line["new"]): line["verdict"]
            for line in csv.DictReader(file)
            if line["split"] == split
        }


def _cleaned(path: Path) -> tuple[Cleaning, float]:
    start = time.process_time()
    cleaning = Cleaning(path)
    cleaning.repair("thorough")
    return cleaning, time.process_time() - start


def report_harm(folder: Path, split: str) -> list[AppliedChange]:
    """Prints what is changed in the split's published tables, and returns those changes."""
    paths = sorted((folder / split).glob("*.csv"))
    changes: list[AppliedChange] = []
    seconds = 0.0
    for path in paths:
        cleaning, spent = _cleaned(path)
        changes += applied_changes(path.stem, cleaning)
        seconds += spent
    print(f"{split}: {len(paths)} published tables, {seconds:.1f} processor seconds")
    for effect, cells in Counter(change.effect for change in changes).most_common():
        tables = {change.table for change in changes if change.effect == effect}
        print(f"  {effect:<8}{cells:>8} cells in {len(tables)} tables")
    drastic = {change.table for change in changes if change.effect in DRASTIC}
    print(f"  tables with a blank filled, a number changed or an unlike value: {len(drastic)}")
    if verdicts := read_verdicts(folder / "verdicts.csv", split):
        made = {(change.table, change.row, change.column, change.new or "") for change in changes}
        applied = Counter(verdict for key, verdict in verdicts.items() if key in made)
        for verdict, total in sorted(Counter(verdicts.values()).items()):
            print(f"  verdicts `{verdict}` applied: {applied[verdict]} of {total}")
    return changes


def report_pairs(folder: Path, split: str) -> None:
    """Prints each pair's scores, their mean F1, and the precision over all changed cells."""
    scores, seconds = [], 0.0
    for path in sorted((folder / "pairs" / split).glob("*/dirty.csv")):
        cleaning, spent = _cleaned(path)
        score = score_pair(*load_pair(path.parent), cleaning.table)
        print(f"  {path.parent.name:<42}F1 {score.f1:.3f}, {score.repaired}/{score.changed} right")
        scores.append(score)
        seconds += spent
    changed = sum(score.changed for score in scores)
    precision = sum(score.repaired for score in scores) / max(changed, 1)
    f1 = statistics.mean(score.f1 for score in scores)
    print(f"pairs/{split}: mean F1 {f1:.3f}, precision {precision:.3f}, {seconds:.1f} seconds")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", choices=("train", "test"), help="by default, each in turn")
    parser.add_argument("--changes", type=Path, help="where to list the changes, as JSON lines")
    given = parser.parse_args()
    if not (given.folder / "pairs").is_dir():
        parser.error(f"{given.folder} holds no corpus; `scrubgym corpus fetch` downloads it")
    changes = []
    for split in [given.split] if given.split else ["train", "test"]:
        changes += report_harm(given.folder, split)
        report_pairs(given.folder, split)
    if given.changes:
        lines = (json.dumps(change._asdict()) + "\n" for change in changes)
        given.changes.write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main()
