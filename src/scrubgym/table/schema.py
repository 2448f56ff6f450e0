"""Rules so complete that a fault can be read off them. `Rules` only guides the detectors."""

from collections.abc import Mapping
from typing import Literal

from scrubgym.table.column import Tag
from scrubgym.table.formulas import Formula
from scrubgym.table.numbers import write_number
from scrubgym.table.rules import ColumnRule, Rules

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


class FieldRule(ColumnRule):
    type: Tag = "text"
    optional: bool = False
    unique: bool = False
    format: Format | None = None
    pattern: str | None = None
    formula: Formula | None = None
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
