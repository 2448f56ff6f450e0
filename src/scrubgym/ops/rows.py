"""Ops that add or remove whole rows."""

from typing import ClassVar

from scrubgym.errors import Mistake
from scrubgym.ops.base import Effect, Op
from scrubgym.table import Cell, Column, Patch, Table
from scrubgym.table.groups import repeats
from scrubgym.table.texts import folded


class DropRows(Op):
    """Removes rows by id, so it fits only the table that it was made for."""

    name: ClassVar[str] = "drop_rows"
    rows: tuple[int, ...]

    def effect(self, table: Table) -> Effect:
        return Effect(table.removal(table.positions(self.rows)))


class DropDuplicates(Op):
    """Keeps the first of the rows that agree on `columns`, or on all columns if none is named."""

    name: ClassVar[str] = "drop_duplicates"
    columns: tuple[str, ...] = ()
    normalise: bool = False
    """Whether cells that differ only in letter case and white space agree."""

    def named_columns(self) -> tuple[str, ...]:
        return self.columns

    def effect(self, table: Table) -> Effect:
        compared = [table[name] for name in self.columns or table.names]
        if self.normalise:
            compared = [column.map(folded) for column in compared]
        return Effect(table.removal(repeats(compared)))


class AddRows(Op):
    """Appends rows, each with one cell per column."""

    name: ClassVar[str] = "add_rows"
    rows: tuple[tuple[Cell, ...], ...]

    def effect(self, table: Table) -> Effect:
        if any(len(row) != len(table.names) for row in self.rows):
            raise Mistake(f"each new row needs {len(table.names)} cells")
        columns = [Column.of(cells) for cells in zip(*self.rows, strict=True)]
        return Effect(table.addition(columns) if self.rows else Patch())
