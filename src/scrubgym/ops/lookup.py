"""The op that repairs a cell from other cells of its row."""

from typing import ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from scrubgym.ops.base import ColumnOp, Effect
from scrubgym.table import Cell, Column, Patch, Table
from scrubgym.table.groups import first_alike


class Lookup(ColumnOp):
    """Gives a new text to the cells that hold an old one under a key.

    An entry names the text that it replaces, so on a later file it leaves alone a value that has
    really changed since.
    """

    name: ClassVar[str] = "lookup"
    by: tuple[str, ...] = Field(min_length=1)
    entries: tuple[tuple[Cell, ...], ...]
    """Each is a cell for every column of `by`, then the old text, then the new."""

    @model_validator(mode="after")
    def _entries_fit(self) -> Self:
        if set(map(len, self.entries)) - {len(self.by) + 2}:
            raise ValueError("an entry is a cell for each column of `by`, an old and a new text")
        return self

    def named_columns(self) -> tuple[str, ...]:
        return (self.column, *self.by)

    def effect(self, table: Table) -> Effect:
        columns = [table[name] for name in (*self.by, self.column)]
        new = {entry[:-1]: entry[-1] for entry in self.entries}
        known = [column.holds({key[i] for key in new}) for i, column in enumerate(columns)]
        at = np.flatnonzero(np.all(known, axis=0))
        if not len(at):
            return Effect(Patch())
        columns = [column.take(at) for column in columns]
        first, kind = np.unique(first_alike(columns), return_inverse=True)
        keys = zip(*(column.take(first).cells() for column in columns), strict=True)
        cells = Column.of(new.get(key, key[-1]) for key in keys).take(kind)
        return Effect(Patch.of(table.edit(self.column, at, cells)))
