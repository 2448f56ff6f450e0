"""References to cells: where they point, and where once rows and columns have come and gone."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from openpyxl.utils import column_index_from_string, get_column_letter

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
BROKEN = "#REF!"

_COLUMN, _ROW = r"\$?[A-Z]{1,3}", r"\$?[0-9]{1,7}"
_AREA = rf"{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW}"
_BRACKETS = r"\[(?:'.|[^][']|\[(?:'.|[^]['])*+\])*+\]"
_TOKEN = re.compile(
    r'"(?:[^"]|"")*+"'
    r"|(?P<prefix>(?:'(?P<quoted>(?:[^']|'')++)'|(?P<sheet>(?:\[\d+\])?[\w.]++(?::[\w.]++)?))!)?"
    rf"(?:(?P<area>{_AREA})(?![\w.(\[!])|(?P<name>[\w.\\]++)(?P<columns>{_BRACKETS})?)"
)
_TABLE_COLUMN = re.compile(r"\[((?:'.|[^][#'])(?:'.|[^]['])*)\]")
_COORDINATE = re.compile(r"[A-Z]+|[0-9]+")


class Area(NamedTuple):
    """A rectangle of cells, with both ends included."""

    sheet: str
    top: int
    bottom: int
    left: int
    right: int

    @classmethod
    def of(cls, sheet: str, text: str) -> "Area":
        parts = _COORDINATE.findall(text)
        rows = [int(part) for part in parts if part.isdigit()] or [1, LAST_ROW]
        columns = [column_index_from_string(part) for part in parts if not part.isdigit()]
        columns = columns or [1, LAST_COLUMN]
        return cls(sheet, min(rows), max(rows), min(columns), max(columns))

    @property
    def size(self) -> int:
        return (self.bottom - self.top + 1) * (self.right - self.left + 1)

    def __str__(self) -> str:
        left, right = get_column_letter(self.left), get_column_letter(self.right)
        return f"{left}{self.top}:{right}{self.bottom}"


class Identifier(NamedTuple):
    """A defined name, a function or an Excel table, in lower case, and what it has in brackets."""

    name: str
    columns: str


def references(formula: str, sheet: str) -> Iterator[Area | Identifier]:
    """What a formula on this sheet refers to. A sheet's name is given in lower case."""
    for token in _TOKEN.finditer(formula):
        if token["area"]:
            yield Area.of(_sheet(token, sheet), token["area"])
        elif token["name"]:
            yield Identifier(token["name"].lower(), token["columns"] or "")


def table_columns(brackets: str) -> list[str]:
    """The columns that a reference such as `Sales[[#This Row],[qty]]` names, in lower case."""
    return [re.sub("'(.)", r"\1", name).lower() for name in _TABLE_COLUMN.findall(brackets)]


def _sheet(token: re.Match[str], own: str) -> str:
    return ((token["quoted"] or "").replace("''", "'") or token["sheet"] or own).lower()


class Axis(NamedTuple):
    """What becomes of a sheet's rows, or of its columns. Both lists ascend, in the old numbers."""

    removed: Sequence[int]
    inserted: Sequence[int]
    """For each new one, the old one before which it stands."""
    last: int

    def __bool__(self) -> bool:
        return bool(self.removed or self.inserted)

    def drops(self, first: int, last: int | None = None) -> bool:
        """Whether it removes all from the first to the last."""
        last = last or first
        return bisect_right(self.removed, last) - bisect_left(self.removed, first) > last - first

    def moved(self, old: int) -> int:
        """The new number; for one that is removed, that of the next."""
        new = old - bisect_left(self.removed, old) + bisect_right(self.inserted, old)
        return min(new, self.last)

    def span(self, first: int, last: int) -> tuple[int, int]:
        if (first, last) == (1, self.last):
            return first, last
        return self.moved(first), last if last == self.last else self.moved(last) - self.drops(last)

    def added(self) -> list[int]:
        """The new numbers of those that are inserted."""
        return [old - bisect_left(self.removed, old) + n for n, old in enumerate(self.inserted)]


class Shift(NamedTuple):
    """The rows and columns that one sheet loses and gains."""

    sheet: str
    rows: Axis
    columns: Axis
    table_columns: dict[str, Mapping[str, str | None]]
    """By Excel table, the new name of each column that is renamed, or None if it is dropped."""

    def area(self, text: str) -> str | None:
        """Takes such as `$B2:C9` on that sheet, and returns its new place, if any of it is left."""
        area = Area.of(self.sheet, text)
        if area.right > LAST_COLUMN or area.bottom > LAST_ROW:
            return text  # It only looks like one: it is a name.
        if self.rows.drops(area.top, area.bottom) or self.columns.drops(area.left, area.right):
            return None
        rows = iter(self.rows.span(area.top, area.bottom))
        columns = map(get_column_letter, self.columns.span(area.left, area.right))
        return _COORDINATE.sub(lambda old: str(next(rows if old[0].isdigit() else columns)), text)

    def formula(self, text: str, sheet: str) -> str:
        """A formula on any sheet, with `#REF!` for what is gone, as a spreadsheet would have it."""

        def moved(token: re.Match[str]) -> str:
            if token["area"] and _sheet(token, sheet) == self.sheet.lower():
                area = self.area(token["area"])
                return (token["prefix"] or "") + area if area else BROKEN
            if token["columns"] and (names := self.table_columns.get(token["name"].lower())):
                if any(names.get(name, name) is None for name in table_columns(token["columns"])):
                    return BROKEN
                renamed = _TABLE_COLUMN.sub(lambda old: _renamed(old[0], names), token["columns"])
                return f"{token['prefix'] or ''}{token['name']}{renamed}"
            return token[0]

        return _TOKEN.sub(moved, text)


def _renamed(brackets: str, names: Mapping[str, str | None]) -> str:
    new = names.get(table_columns(brackets)[0])
    return "[" + re.sub(r"([][#'@])", r"'\1", new) + "]" if new else brackets
