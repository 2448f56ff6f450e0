"""Between cells, which are text, and the JSON values that an agent reads and sends."""

from scrubgym.table.column import Cell, Column, Tag
from scrubgym.table.numbers import plain_number, write_number
from scrubgym.table.rules import NUMERIC
from scrubgym.table.table import Table

Scalar = bool | int | float | str | None

_BOOLEANS = {"true": True, "false": False}
_WORDS = _BOOLEANS | dict.fromkeys(("t", "yes", "y", "1"), True)
_WORDS |= dict.fromkeys(("f", "no", "n", "0"), False)


def read_boolean(text: str) -> bool | None:
    """What a word such as `Yes`, `F` or `1` says, or None for any other text."""
    return _WORDS.get(text.strip().lower())


def to_scalar(cell: Cell, tag: Tag) -> Scalar:
    """The cell as its column's type, or as text if it is not of that type."""
    if cell is None:
        return None
    if tag in NUMERIC and (number := plain_number(cell)) is not None:
        return int(number) if tag == "integer" and number.is_integer() else number
    return _BOOLEANS.get(cell, cell) if tag == "boolean" else cell


def to_cell(value: Scalar) -> Cell:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return write_number(value)
    return None if value is None else str(value)


def to_scalars(column: Column, limit: int | None = None) -> list[Scalar]:
    """The first cells, or all."""
    return [to_scalar(cell, column.tag) for cell in column.cells_at(slice(limit))]


def to_records(table: Table, limit: int | None = None) -> list[dict[str, Scalar]]:
    columns = [to_scalars(column, limit) for column in table.columns.values()]
    return [dict(zip(table.names, row, strict=True)) for row in zip(*columns, strict=True)]
