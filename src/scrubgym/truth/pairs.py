"""A real dirty table beside its clean version, scored the way the literature scores repairs."""

from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

from scrubgym.errors import ScrubgymError
from scrubgym.files import read_table
from scrubgym.table import Cell, Table
from scrubgym.table.numbers import plain_number
from scrubgym.truth.grader import Score, mismatches

# Part of the scoring protocol, and so independent of what the detectors take for a null.
_EMPTY = frozenset({"", "n/a", "empty", "?", ".", "nan", "null"})


@dataclass(frozen=True)
class PairScore(Score):
    changed: int
    repaired: int
    damaged: int

    @property
    def precision(self) -> float:
        return self.repaired / max(self.changed, 1)

    @property
    def recall(self) -> float:
        return self.repaired / max(self.wrong_before, 1)

    @property
    def f1(self) -> float:
        return 2 * self.repaired / max(self.changed + self.wrong_before, 1)

    @property
    def metrics(self) -> dict[str, float]:
        figures = ("precision", "recall", "f1", "damaged")
        return super().metrics | {name: getattr(self, name) for name in figures}


def load_pair(folder: Path) -> tuple[Table, Table]:
    """The folder's dirty table, and its clean one under the dirty table's column names."""
    if missing := [name for name in ("dirty.csv", "clean.csv") if not (folder / name).is_file()]:
        raise ScrubgymError(f"{folder} is not a pair: it has no {' and no '.join(missing)}")
    dirty, clean = (
        read_table(folder / f"{n}.csv", non_data_rows=True)[0] for n in ("dirty", "clean")
    )
    # Headers often differ between the two files; the same ones in another order are no accident.
    if len(dirty.names) == len(clean.names) and set(dirty.names) != set(clean.names):
        columns = dict(zip(dirty.names, clean.columns.values(), strict=True))
    else:
        columns = {name: clean[name] for name in dirty.names if name in clean.columns}
    if len(dirty) != len(clean) or len(columns) < min(len(dirty.names), len(clean.names)):
        shapes = [f"{len(table)} rows x {len(table.names)} columns" for table in (dirty, clean)]
        raise ScrubgymError(
            f"{folder}: the shapes disagree: dirty.csv has {shapes[0]}, clean.csv has {shapes[1]}"
        )
    return dirty, replace(dirty, columns=columns)


def score_pair(dirty: Table, clean: Table, table: Table) -> PairScore:
    """Scores `table`, a later state of `dirty`. Rows must stay: each cell of a dropped or an added
    row or column is a wrong change."""
    added = int((table.ids >= dirty.next_id).sum()) * len(clean.names)
    added += len(set(table.names) - set(dirty.names)) * len(dirty)
    before, after, changed, repaired, damaged = 0, added, added, 0, 0
    for name in clean.names:
        was = mismatches(clean, dirty, name, pair_reading)
        now = mismatches(clean, table, name, pair_reading)
        before += int(was.sum())
        after += int(now.sum())
        changed += int(mismatches(dirty, table, name, pair_reading).sum())
        repaired += int((was & ~now).sum())
        damaged += int((now & ~was).sum())
    return PairScore(before, after, changed, repaired, damaged)


def pair_reading(cell: Cell) -> str | Decimal | None:
    text = (cell or "").strip()
    if text.lower() in _EMPTY:
        return None
    return text if plain_number(text) is None else Decimal(text)
