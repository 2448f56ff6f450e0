"""The op that gives a column a type."""

from dataclasses import replace
from typing import ClassVar, Literal

from scrubgym.ops.base import Effect, ValueOp
from scrubgym.ops.dates import reformatted
from scrubgym.table import Cell, Retag, Table, Tag
from scrubgym.table.dates import ISO, date_order, read_date
from scrubgym.table.nulls import is_null
from scrubgym.table.numbers import DecimalMark, decimal_mark, read_number, with_decimals
from scrubgym.table.rules import DateOrder
from scrubgym.table.scalars import read_boolean


class Cast(ValueOp):
    """Tags a column with a type, and writes each value as `12`, `1.5`, `true` or `2024-05-02`."""

    name: ClassVar[str] = "cast"
    to: Tag
    failures: Literal["keep", "replace"] = "keep"
    """Whether a value that is not of the type stays and is reported, or becomes `fallback`."""
    fallback: Cell = None
    decimal: DecimalMark | None = None
    order: DateOrder | None = None
    """This and `decimal` are by default what the column proves."""

    def effect(self, table: Table) -> Effect:
        column = table[self.column]
        settled: dict[str, object] = {}
        if self.to == "date":
            settled["order"] = self.order or date_order(column)
        elif self.to in ("integer", "number"):
            settled["decimal"] = self.decimal or decimal_mark(column)
        effect = ValueOp.effect(self.model_copy(update=settled), table)
        retags = (Retag(self.column, column.tag, self.to),) if column.tag != self.to else ()
        return replace(effect, patch=replace(effect.patch, retags=retags))

    def rewrite(self, value: str) -> Cell:
        if self.to == "text":
            return value
        try:
            return None if is_null(value) else self._typed(value)
        except ValueError:
            if self.failures == "keep":
                raise
            return self.fallback

    def _typed(self, value: str) -> str:
        if self.to == "boolean" and (truth := read_boolean(value)) is not None:
            return str(truth).lower()
        if self.to == "date" and (moment := read_date(value, self.order)):
            return reformatted(moment, ISO)
        if self.to in ("integer", "number") and (amount := read_number(value, self.decimal or ".")):
            if self.to == "number":
                return amount.plain
            if "." not in (whole := with_decimals(amount.plain, 0)):
                return whole
        raise ValueError(f"no {self.to}")
