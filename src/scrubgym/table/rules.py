"""What is known about a table beforehand: a task declares it, and a user may."""

from collections.abc import Mapping
from datetime import date
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from scrubgym.table.column import Tag

DateOrder = Literal["day_first", "month_first"]

SPREADSHEET_EPOCH = date(1899, 12, 30)
"""The day from which a spreadsheet counts its serial numbers, unless it is a 1904 workbook."""


class CellType(NamedTuple):
    """The type of a column's cells, and what is needed to read them as that type."""

    type: Tag
    date_order: DateOrder | None = None
    decimal: Literal[".", ","] = "."


class ColumnRule(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    type: Tag | None = None
    min: float | None = None
    max: float | None = None
    allowed: tuple[str, ...] | None = None
    date_order: DateOrder | None = None
    epoch: date = Field(default=SPREADSHEET_EPOCH, exclude=True)
    """That of the table, which `Rules.of` fills in."""


_NO_RULE = ColumnRule()


class Rules(BaseModel):
    """Each of `keys` is a set of columns that no two rows may share."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    columns: Mapping[str, ColumnRule] = {}
    keys: tuple[tuple[str, ...], ...] = ()
    epoch: date = Field(default=SPREADSHEET_EPOCH, exclude=True)
    """A fact of the file and no part of a task, so it stays out of a task's hash."""

    def of(self, column: str) -> ColumnRule:
        rule = self.columns.get(column, _NO_RULE)
        return rule if rule.epoch == self.epoch else rule.model_copy(update={"epoch": self.epoch})
