"""Scores a real pair the way the literature scores repairs: by precision and recall of cells."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from scrubgym.table import Cell, Table
from scrubgym.table.numbers import plain_number
from scrubgym.truth.grading.cells import CellScore, WrongCells
from scrubgym.truth.grading.score import Breakdown, mismatches

# Part of the scoring protocol, and so independent of what the detectors take for a null.
_EMPTY = frozenset({"", "n/a", "empty", "?", ".", "nan", "null"})


@dataclass(frozen=True)
class PairScore(CellScore):
    added_cells: int
    changed: int
    repaired: int
    damaged: int

    @property
    def wrong_after(self) -> int:
        return self.after.total + self.added_cells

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

    def breakdown(self) -> Breakdown:
        return super().breakdown()._replace(added_cells=self.added_cells)


def score_pair(dirty: Table, clean: Table, table: Table) -> PairScore:
    """Scores `table`, a later state of `dirty`. Rows must stay: each cell of a dropped or an added
    row or column is a wrong change."""
    added = int((table.ids >= dirty.next_id).sum()) * len(clean.names)
    added += len(set(table.names) - set(dirty.names)) * len(dirty)
    before, after, changed, repaired, damaged = {}, {}, added, 0, 0
    for name in clean.names:
        was = mismatches(clean, dirty, name, pair_reading)
        now = mismatches(clean, table, name, pair_reading)
        before[name], after[name] = clean.ids[was], clean.ids[now]
        changed += int(mismatches(dirty, table, name, pair_reading).sum())
        repaired += int((was & ~now).sum())
        damaged += int((now & ~was).sum())
    wrong = WrongCells(before, np.arange(0)), WrongCells(after, np.arange(0))
    return PairScore(*wrong, (), added, changed, repaired, damaged)


def pair_reading(cell: Cell) -> str | Decimal | None:
    text = (cell or "").strip()
    if text.lower() in _EMPTY:
        return None
    return text if plain_number(text) is None else Decimal(text)
