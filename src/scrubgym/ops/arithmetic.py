"""The op that fills a gap by arithmetic on its row."""

import operator
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import model_validator

from scrubgym.ops.base import ColumnOp, Effect
from scrubgym.table import Cell, Patch, Table
from scrubgym.table.column import Indices
from scrubgym.table.notation import Notation
from scrubgym.table.nulls import missing

_SIGNS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_PLAIN = Notation()
_LARGEST = Decimal("1e24")
"""Past this, decimal arithmetic would round."""


def evaluate(signs: Sequence[str], operands: Iterable[Any]) -> Any:
    """From left to right, on numbers or on arrays."""
    result, *others = operands
    for sign, operand in zip(signs, others, strict=True):
        result = _SIGNS[sign](result, operand)
    return result


class Compute(ColumnOp):
    """Fills each missing cell with the result of a formula, worked from left to right."""

    name: ClassVar[str] = "compute"
    formula: tuple[str, ...]
    """Columns with a sign between each two: `["price", "*", "qty"]`."""
    scale: int = 0
    """The power of ten that multiplies the result: 2 for a percentage."""
    notations: dict[str, Notation] = {}  # noqa: RUF012
    """By column. One that has none holds plain numbers."""
    within: tuple[float, float] | None = None
    """A result outside this range is not written."""

    @model_validator(mode="after")
    def _alternates(self) -> Self:
        if len(self.formula) % 2 == 0 or not set(self.formula[1::2]) <= set(_SIGNS):
            raise ValueError("a formula is columns with one of + - * / between each two")
        if abs(self.scale) > 12:
            raise ValueError("the scale is a power of ten from -12 to 12")
        return self

    def named_columns(self) -> tuple[str, ...]:
        return (self.column, *self.formula[::2])

    def results(self, table: Table, at: Indices) -> list[Cell]:
        """The formula's text in each of these rows, or null where it has none."""
        operands = []
        for name in self.formula[::2]:
            plain = table[name].take(at).map(self.notations.get(name, _PLAIN).plain)
            operands.append(plain.cells())
        return [self._result(row) for row in zip(*operands, strict=True)]

    def _result(self, operands: Sequence[Cell]) -> Cell:
        if None in operands:
            return None
        try:
            exact = (Decimal(str(text)) for text in operands)
            number = evaluate(self.formula[1::2], exact).scaleb(self.scale)
        except ArithmeticError:
            return None
        if abs(number) >= _LARGEST or (
            self.within and not self.within[0] <= number <= self.within[1]
        ):
            return None
        return self.notations.get(self.column, _PLAIN).write(number)

    def effect(self, table: Table) -> Effect:
        at = np.flatnonzero(missing(table[self.column]))
        results = self.results(table, at)
        found = np.array([text is not None for text in results], dtype=bool)
        edit = table.edit(self.column, at[found], filter(None, results))
        return Effect(Patch.of(edit), {} if found.all() else {self.column: table.ids[at[~found]]})
