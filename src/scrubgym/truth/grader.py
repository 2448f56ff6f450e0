"""Counts the wrong cells of a generated instance, before and after an agent's work."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from decimal import Decimal
from statistics import fmean

import numpy as np

from scrubgym.table import Cell, Column, Table
from scrubgym.table.column import Indices, Mask
from scrubgym.table.numbers import plain_number
from scrubgym.truth.instance import Truth

PASS_MARK = 0.9
_GONE = -1

Reading = Callable[[Cell], Hashable]
"""What a cell says. Two cells are equal if they read the same."""
Flags = Collection[tuple[int, str]]


@dataclass(frozen=True)
class Score:
    wrong_before: int
    wrong_after: int

    @property
    def improvement(self) -> float:
        return max((self.wrong_before - self.wrong_after) / max(self.wrong_before, 1), -1.0)

    @property
    def success(self) -> bool:
        return self.improvement >= PASS_MARK if self.wrong_before else not self.wrong_after

    @property
    def metrics(self) -> dict[str, float]:
        return {"wrong_before": self.wrong_before, "wrong_after": self.wrong_after}


def reading(cell: Cell) -> Hashable:
    """`2.50` reads as `2.5`, and empty as null. A leading zero or plus marks a code."""
    if not cell:
        return None
    is_code = cell[0] == "+" or (cell[0] == "0" and cell[1:2].isdigit())
    return cell if is_code or plain_number(cell) is None else Decimal(cell)


def score(
    dirty: Table, truth: Truth, table: Table, flags: Flags = (), read: Reading = reading
) -> Score:
    """Scores `table`, a later state of `dirty`. `flags` are (row id, column)."""
    return Score(count_wrong(truth, dirty, (), read), count_wrong(truth, table, flags, read))


def shares_restored(truth: Truth, table: Table, flags: Flags = ()) -> dict[str, float]:
    """As `share/KIND`, the share of each kind's faults that are no longer wrong in the table."""
    cells, surplus = find_wrong(truth, table, flags)
    wrong: set[tuple[int, str | None]] = {(row, None) for row in surplus.tolist()}
    wrong.update((row, name) for name, rows in cells.items() for row in rows.tolist())
    restored: dict[str, list[bool]] = {}
    for kind, row, column, *_ in truth.faults:
        restored.setdefault(f"share/{kind}", []).append((row, column) not in wrong)
    return {name: fmean(each) for name, each in restored.items()}


def count_wrong(truth: Truth, table: Table, flags: Flags = (), read: Reading = reading) -> int:
    cells, surplus = find_wrong(truth, table, flags, read)
    return sum(map(len, cells.values())) + len(surplus)


def find_wrong(
    truth: Truth, table: Table, flags: Flags = (), read: Reading = reading
) -> tuple[dict[str, Indices], Indices]:
    """By column, the ids of the clean rows that are wrong in it; and the rows that are too many."""
    clean = truth.clean
    rows = standing_for(truth, table)
    places = _places(table, rows)
    wrong = {name: _differing(clean[name], table[name], places, read) for name in clean.names}
    lost = [(f.row, f.column) for f in truth.faults if f.column and not f.recoverable]
    for (_, name), at in zip(lost, clean.positions([row for row, _ in lost]).tolist(), strict=True):
        if places[at] != _GONE and ((rows[at], name) in flags or not table[name][places[at]]):
            wrong[name][at] = False
    faulty = {(fault.row, fault.column) for fault in truth.faults}
    for row, name in flags:
        for at in np.flatnonzero(rows == row).tolist():
            wrong[name][at] |= (clean.ids[at], name) not in faulty
    cells = {name: clean.ids[mask] for name, mask in wrong.items()}
    return cells, np.setdiff1d(table.ids, rows, assume_unique=True)


def mismatches(expected: Table, table: Table, name: str, read: Reading) -> Mask:
    """For each expected row, whether its cell is gone from the table or reads differently there."""
    if name not in table.columns:
        return np.ones(len(expected), dtype=bool)
    return _differing(expected[name], table[name], _places(table, expected.ids), read)


def _places(table: Table, rows: Indices) -> Indices:
    present = np.isin(rows, table.ids)
    return np.where(present, np.searchsorted(table.ids, rows), _GONE)


def _differing(want: Column, have: Column, places: Indices, read: Reading) -> Mask:
    present: Mask = places != _GONE
    codes = want.codes[present], have.codes[places[present]]
    wrong = ~present
    # Only the few cells whose texts differ are worth reading.
    same_text = np.array([*(want.index.get(value, -2) for value in have.values), -1])
    doubtful = np.flatnonzero(codes[0] != same_text[codes[1]])
    wanted, had = (*want.values, None), (*have.values, None)
    wrong[np.flatnonzero(present)[doubtful]] = [
        read(wanted[left]) != read(had[right])
        for left, right in zip(*(side[doubtful].tolist() for side in codes), strict=True)
    ]
    return wrong


def standing_for(truth: Truth, table: Table) -> Indices:
    """For each clean row, its id or, if it was dropped in favour of its copy, the copy's."""
    rows, held = truth.clean.ids.copy(), set(table.ids.tolist())
    for fault in truth.faults:
        if fault.original is not None and fault.original not in held and fault.row in held:
            rows[truth.clean.positions([fault.original])] = fault.row
    return rows
