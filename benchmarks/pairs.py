"""Repair quality on real tables: `python -m benchmarks.pairs FOLDER [PAIR]...`.

FOLDER is what `scrubgym pairs fetch` fills. Rows align by position, so a dropped row counts against
the cleaner in every row after it.
"""

import argparse
import statistics
import time
import warnings
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import scrubgym
from scrubgym.cleaner.levels import Level
from scrubgym.cli.display import print_table
from scrubgym.files import read_table
from scrubgym.files.typed import from_polars
from scrubgym.table import Cell, Table
from scrubgym.truth.grading.pairs import PairScore, pair_reading, score_pair
from scrubgym.truth.pairs import load_pair

# Its gaps are nearly all beyond recovery, so it is judged by its wrong fills and not by F1.
HOLDING_BACK = "restaurant"


class Result(NamedTuple):
    score: PairScore
    wrong_fills: int
    rows_dropped: int
    clean_changed: float
    """The share of the cells of `clean.csv` that the default level changes."""
    seconds: float


def evaluate(folder: Path) -> Result:
    dirty, clean = load_pair(folder)
    start = time.process_time()
    repaired = _cleaned(folder / "dirty.csv", "thorough")
    seconds = time.process_time() - start
    wrong_fills = sum(
        pair_reading(old) is None and pair_reading(new) not in (None, pair_reading(right))
        for old, new, right in _cells(clean.names, dirty, repaired, clean)
        if old != new
    )
    before, after = read_table(folder / "clean.csv")[0], _cleaned(folder / "clean.csv", "safe")
    cells = _cells(before.names, before, after)
    changed = sum(not _harmless(old, new) for old, new in cells) / len(cells)
    score = score_pair(dirty, clean, repaired)
    return Result(score, wrong_fills, len(dirty) - len(repaired), changed, seconds)


def _cleaned(path: Path, level: Level) -> Table:
    with warnings.catch_warnings(action="ignore"):
        return from_polars(scrubgym.clean(path, level)).table


def _cells(names: tuple[str, ...], *tables: Table) -> list[tuple[Cell, ...]]:
    """Each cell as every table has it."""
    return [cell for name in names for cell in zip_longest(*(t[name].cells() for t in tables))]


def _harmless(old: Cell, new: Cell) -> bool:
    """The same exact text, or else trimmed, or a null token blanked."""
    return new in (old, (old or "").strip()) or (new is None and pair_reading(old) is None)


def _row(name: str, result: Result) -> list[str]:
    score = result.score
    shares = [f"{share:.3f}" for share in (score.precision, score.recall, score.f1)]
    counts = [str(n) for n in (score.damaged, result.wrong_fills, result.rows_dropped)]
    return [name, *shares, *counts, f"{result.clean_changed:.3%}", f"{result.seconds:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("pair", nargs="*", help="by default, every pair in the folder")
    given = parser.parse_args()
    names = given.pair or sorted(path.parent.name for path in given.folder.glob("*/dirty.csv"))
    if not names:
        parser.error(f"{given.folder} holds no pair; `scrubgym pairs fetch` downloads them")
    results = {name: evaluate(given.folder / name) for name in names}
    header = ["pair", "precision", "recall", "F1", "damaged", "wrong fills", "rows dropped"]
    print_table([*header, "clean.csv changed", "CPU s"], map(_row, results, results.values()))
    if scores := [result.score.f1 for name, result in results.items() if name != HOLDING_BACK]:
        print(f"mean F1 of {len(scores)}, without {HOLDING_BACK}: {statistics.mean(scores):.3f}")


if __name__ == "__main__":
    main()
