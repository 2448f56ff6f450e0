"""Counts the wrong cells of a generated instance, before and after an agent's work."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import fmean
from typing import NamedTuple

import numpy as np

from scrubgym.table import Cell, Table
from scrubgym.table.column import Indices
from scrubgym.table.numbers import plain_number
from scrubgym.truth.grading.score import (
    GONE,
    PASS_MARK,
    Breakdown,
    Score,
    Spot,
    differing,
    positions_in,
)
from scrubgym.truth.instance import Fault, Truth

Flags = Collection[tuple[int, str]]
"""The cells, by row id and column, that an agent called wrong and beyond repair."""


class WrongCells(NamedTuple):
    cells: dict[str, Indices]
    """By column, the ids of the clean rows that are wrong in it."""
    surplus: Indices
    """The ids of the rows that are too many."""

    @property
    def total(self) -> int:
        return sum(map(len, self.cells.values())) + len(self.surplus)

    def spots(self) -> set[Spot]:
        spots: set[Spot] = {(row, None) for row in self.surplus.tolist()}
        return spots | {(row, name) for name, rows in self.cells.items() for row in rows.tolist()}


@dataclass(frozen=True)
class CellScore(Score):
    before: WrongCells
    after: WrongCells
    faults: Sequence[Fault]

    @property
    def wrong_before(self) -> int:
        return self.before.total

    @property
    def wrong_after(self) -> int:
        return self.after.total

    @property
    def improvement(self) -> float:
        return max((self.wrong_before - self.wrong_after) / max(self.wrong_before, 1), -1.0)

    @property
    def success(self) -> bool:
        return self.improvement >= PASS_MARK if self.wrong_before else not self.wrong_after

    @property
    def metrics(self) -> dict[str, float]:
        """With `share/KIND`, the share of each kind's faults that are no longer wrong."""
        wrong = self.after.spots()
        restored: dict[str, list[bool]] = {}
        for kind, row, column, *_ in self.faults:
            restored.setdefault(f"share/{kind}", []).append((row, column) not in wrong)
        shares = {name: fmean(each) for name, each in restored.items()}
        return {"wrong_before": self.wrong_before, "wrong_after": self.wrong_after, **shares}

    def breakdown(self) -> Breakdown:
        before, after = self.before.spots(), self.after.spots()
        kinds: dict[Spot, str] = {(fault.row, fault.column): fault.kind for fault in self.faults}
        return Breakdown(
            repaired={spot: kinds.get(spot) for spot in before - after},
            missed={spot: kinds.get(spot) for spot in before & after},
            damaged=dict.fromkeys(after - before),
        )


def reading(cell: Cell) -> Hashable:
    """`2.50` reads as `2.5`, and empty as null. A leading zero or plus marks a code."""
    if not cell:
        return None
    is_code = cell[0] == "+" or (cell[0] == "0" and cell[1:2].isdigit())
    return cell if is_code or plain_number(cell) is None else Decimal(cell)


def score_cells(dirty: Table, truth: Truth, table: Table, flags: Flags = ()) -> CellScore:
    """Scores `table`, a later state of `dirty`."""
    return CellScore(find_wrong(truth, dirty), find_wrong(truth, table, flags), truth.faults)


def find_wrong(truth: Truth, table: Table, flags: Flags = ()) -> WrongCells:
    clean = truth.clean
    rows = standing_for(truth, table)
    places = positions_in(table, rows)
    wrong = {name: differing(clean[name], table[name], places, reading) for name in clean.names}
    lost = [(f.row, f.column) for f in truth.faults if f.column and not f.recoverable]
    for (_, name), at in zip(lost, clean.positions([row for row, _ in lost]).tolist(), strict=True):
        if places[at] != GONE and ((rows[at], name) in flags or not table[name][places[at]]):
            wrong[name][at] = False
    faulty = {(fault.row, fault.column) for fault in truth.faults}
    for row, name in flags:
        for at in np.flatnonzero(rows == row).tolist():
            wrong[name][at] |= (clean.ids[at], name) not in faulty
    cells = {name: clean.ids[mask] for name, mask in wrong.items()}
    return WrongCells(cells, np.setdiff1d(table.ids, rows, assume_unique=True))


def standing_for(truth: Truth, table: Table) -> Indices:
    """For each clean row, its id or, if it was dropped in favour of its copy, the copy's."""
    rows, held = truth.clean.ids.copy(), set(table.ids.tolist())
    for fault in truth.faults:
        if fault.original is not None and fault.original not in held and fault.row in held:
            rows[truth.clean.positions([fault.original])] = fault.row
    return rows
