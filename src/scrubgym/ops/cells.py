"""Ops that put given texts into cells."""

from typing import ClassVar

import numpy as np

from scrubgym.ops.base import ColumnOp, Effect
from scrubgym.table import Cell, Patch, Table


class Replace(ColumnOp):
    """Replaces whole values wherever they stand in the column."""

    name: ClassVar[str] = "replace"
    mapping: dict[str, Cell]

    def effect(self, table: Table) -> Effect:
        column = table[self.column]
        at = np.flatnonzero(column.holds(self.mapping))
        cells = column.take(at).map(self.mapping.__getitem__)
        return Effect(Patch.of(table.edit(self.column, at, cells)))


class SetCells(ColumnOp):
    """Sets cells by row id, so it fits only the table that it was made for."""

    name: ClassVar[str] = "set"
    cells: dict[int, Cell]

    def effect(self, table: Table) -> Effect:
        at = table.positions(list(self.cells))
        return Effect(Patch.of(table.edit(self.column, at, self.cells.values())))


class Fill(ColumnOp):
    """Gives one value to every null or empty cell."""

    name: ClassVar[str] = "fill"
    value: str

    def effect(self, table: Table) -> Effect:
        at = np.flatnonzero(table[self.column].holds([None, ""]))
        return Effect(Patch.of(table.edit(self.column, at, [self.value] * len(at))))
