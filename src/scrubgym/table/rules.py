"""What is known about a table beforehand: a task declares it, and a user may."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from scrubgym.table.column import Tag

DateOrder = Literal["day_first", "month_first"]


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


_NO_RULE = ColumnRule()


class Rules(BaseModel):
    """Each of `keys` is a set of columns that no two rows may share."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    columns: Mapping[str, ColumnRule] = {}
    keys: tuple[tuple[str, ...], ...] = ()

    def of(self, column: str) -> ColumnRule:
        return self.columns.get(column, _NO_RULE)
