"""What every grader returns, and the comparison of cells that they share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

import numpy as np

from scrubgym.table import Cell, Column, Table
from scrubgym.table.column import Indices, Mask

PASS_MARK = 0.9
GONE = -1

Reading = Callable[[Cell], Hashable]
"""What a cell says. Two cells are equal if they read the same."""
Spot = tuple[int | None, str | None]
"""A row id and a column. With no column it is a whole row, and with no row a whole column."""
Spots = Mapping[Spot, str | None]
"""Spots, each with its kind of fault if that is known."""


class Breakdown(NamedTuple):
    """The spots behind a score."""

    repaired: Spots
    missed: Spots
    damaged: Spots
    added_cells: int = 0
    """Damage that has no spot in the clean table: the cells of added rows and columns."""


class Score(ABC):
    """A table against the truth. The reward and the dashboard's verdict both come from it."""

    @property
    @abstractmethod
    def improvement(self) -> float:
        """`outcome` before the step cost: 0 for an untouched table, and at most 1."""

    @property
    @abstractmethod
    def metrics(self) -> dict[str, float]: ...

    @abstractmethod
    def breakdown(self) -> Breakdown: ...


def mismatches(expected: Table, table: Table, name: str, read: Reading) -> Mask:
    """For each expected row, whether its cell is gone from the table or reads differently there."""
    if name not in table.columns:
        return np.ones(len(expected), dtype=bool)
    return differing(expected[name], table[name], positions_in(table, expected.ids), read)


def positions_in(table: Table, rows: Indices) -> Indices:
    """The position of each of these row ids, or `GONE`."""
    present = np.isin(rows, table.ids)
    return np.where(present, np.searchsorted(table.ids, rows), GONE)


def differing(want: Column, have: Column, places: Indices, read: Reading) -> Mask:
    present: Mask = places != GONE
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
