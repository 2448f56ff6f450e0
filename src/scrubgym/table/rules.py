"""What is declared about a table.

`Rules` guide the detectors. A task's `Schema` extends them until a fault can be read off, and a
user's `FileRules`, in `cleaner/rules.py`, with what is to become of each column.
"""

from collections.abc import Mapping
from datetime import date
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from scrubgym.table.column import Tag
from scrubgym.table.formulas import Derivation
from scrubgym.table.numbers import DecimalMark, write_number

DateOrder = Literal["day_first", "month_first"]
Format = Literal["lower", "upper", "url", "date"]

NUMERIC: tuple[Tag, ...] = ("integer", "number")
PYTHON_TYPES: dict[Tag, str] = {
    "text": "str",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "date": "str",
}
_FORMATS: dict[Format, str] = {
    "lower": "lower case",
    "upper": "upper case",
    "url": "starts with https://",
    "date": "YYYY-MM-DD",
}

EPOCH_1900, EPOCH_1904 = date(1899, 12, 30), date(1904, 1, 1)
"""The days from which spreadsheets count their serial numbers."""


class CellType(NamedTuple):
    """The type of a column's cells, and what is needed to read them as that type."""

    type: Tag
    date_order: DateOrder | None = None
    decimal: DecimalMark = "."


class ColumnRule(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    type: Tag | None = None
    min: float | None = None
    max: float | None = None
    allowed: tuple[str, ...] | None = None
    date_order: DateOrder | None = None
    epoch: date = Field(default=EPOCH_1900, exclude=True)
    """That of the table, which `Rules.of` fills in."""


_NO_RULE = ColumnRule()


class Rules(BaseModel):
    """Each of `keys` is a set of columns that no two rows may share."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    columns: Mapping[str, ColumnRule] = {}
    keys: tuple[tuple[str, ...], ...] = ()
    epoch: date = Field(default=EPOCH_1900, exclude=True)
    """A fact of the file and no part of a task, so it stays out of a task's hash."""

    def of(self, column: str) -> ColumnRule:
        rule = self.columns.get(column, _NO_RULE)
        return rule if rule.epoch == self.epoch else rule.model_copy(update={"epoch": self.epoch})


class FieldRule(ColumnRule):
    type: Tag = "text"
    optional: bool = False
    unique: bool = False
    format: Format | None = None
    pattern: str | None = None
    formula: Derivation | None = None
    default: str | None = None
    """What stands in the clean table where a value is missing or invalid."""

    def describe(self) -> str:
        """Such as `int; 0 to 120; default 35`."""
        low, high = (n if n is None else write_number(n) for n in (self.min, self.max))
        parts = (
            PYTHON_TYPES[self.type],
            self.unique and "unique",
            low and (f"{low} to {high}" if high else f"at least {low}"),
            self.format and _FORMATS[self.format],
            self.date_order and f"a date with slashes is {self.date_order.replace('_', ' ')}",
            self.allowed and f"one of {', '.join(self.allowed)}",
            self.pattern and f"matches {self.pattern}",
            self.formula and self.formula.describe(),
            self.optional and "null where it does not apply",
            self.default and f"default {self.default}",
        )
        return "; ".join(part for part in parts if part)


class Schema(Rules):
    """A rule for every column. Rows that agree on the first of `keys` are duplicates."""

    columns: Mapping[str, FieldRule] = {}
    keys_ignore_case: bool = False

    def describe(self) -> str:
        return "\n".join(f"- {name}: {rule.describe()}" for name, rule in self.columns.items())
