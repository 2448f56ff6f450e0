"""Ops that move text between two columns."""

from typing import ClassVar, Self

import numpy as np
from pydantic import model_validator

from scrubgym.ops.base import ColumnOp, Effect
from scrubgym.table import Cell, Patch, Table
from scrubgym.table.nulls import missing


class _TwoColumnOp(ColumnOp):
    other: str

    @model_validator(mode="after")
    def _two_columns(self) -> Self:
        if self.column == self.other:
            raise ValueError("`column` and `other` must differ")
        return self

    def named_columns(self) -> tuple[str, ...]:
        return self.column, self.other


class Swap(_TwoColumnOp):
    """Exchanges the cells of two columns, in the rows where they hold one of these pairs."""

    name: ClassVar[str] = "swap"
    pairs: tuple[tuple[Cell, Cell], ...]

    def effect(self, table: Table) -> Effect:
        left, right, pairs = table[self.column], table[self.other], set(self.pairs)
        at = np.flatnonzero(left.holds({a for a, _ in pairs}) & right.holds({b for _, b in pairs}))
        held = zip(left.take(at).cells(), right.take(at).cells(), strict=True)
        at = at[np.array([pair in pairs for pair in held], dtype=bool)]
        edits = (
            table.edit(self.column, at, right.take(at)),
            table.edit(self.other, at, left.take(at)),
        )
        return Effect(Patch.of(*edits))


class Split(_TwoColumnOp):
    """Moves a part of a text to the other column, in the rows where that one is missing."""

    name: ClassVar[str] = "split"
    parts: dict[str, tuple[str, str]]
    """For each text, what stays and what moves."""

    def effect(self, table: Table) -> Effect:
        at = np.flatnonzero(table[self.column].holds(self.parts) & missing(table[self.other]))
        whole = table[self.column].take(at)
        stay = table.edit(self.column, at, whole.map(lambda text: self.parts[text][0]))
        move = table.edit(self.other, at, whole.map(lambda text: self.parts[text][1]))
        return Effect(Patch.of(stay, move))
