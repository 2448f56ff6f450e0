"""Between typed values and their text."""

import datetime as dt
import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any

import numpy as np

from scrubgym.files import limits
from scrubgym.table import Cell, Tag
from scrubgym.table.dates import Moment, read_date
from scrubgym.table.numbers import plain_number, read_quantity, with_decimals
from scrubgym.table.rules import CellType
from scrubgym.table.scalars import read_boolean

_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")


class Numeral(str):
    """A number as it was written, so that no digit is lost to a float."""


class ErrorValue(str):
    """A spreadsheet's error, such as `#DIV/0!`."""


VALUE_TYPES: dict[Tag, tuple[type, ...]] = {
    "text": (str,),
    "integer": (int,),
    "number": (int, float, Decimal, Numeral),
    "boolean": (bool,),
    "date": (dt.date, dt.datetime, dt.time),
}


def as_text(value: object) -> Cell:
    match value:
        case None | "":
            return None
        case str():
            return str(value)
        case bool() | np.bool_():
            return str(value).lower()
        case float() | np.floating():
            return None if math.isnan(value) else np.format_float_positional(value, trim="-")
        case Decimal():
            return f"{value:f}"
        case dt.datetime():
            return value.isoformat(" ").removesuffix(" 00:00:00")
        case list() | dict():
            return as_json(value)
    return str(value)


def as_json(value: object, depth: int = 0) -> str:
    limits.NESTING.check(depth)
    match value:
        case Numeral():
            return str(value)
        case dict():
            pairs = (f"{as_json(str(k))}: {as_json(v, depth + 1)}" for k, v in value.items())
            return "{" + ", ".join(pairs) + "}"
        case list():
            return "[" + ", ".join(as_json(item, depth + 1) for item in value) + "]"
        case float() if not math.isfinite(value):
            return as_json(as_text(value))
        case Decimal():
            return f"{value:f}"
        case None | str() | int() | float():
            return json.dumps(value, ensure_ascii=False)
    return as_json(as_text(value))


def _numeral(text: str) -> Numeral:
    if not _JSON_NUMBER.fullmatch(text):
        raise ValueError(text)
    return Numeral(text)


def _float(text: str) -> float:
    number = plain_number(_numeral(text))
    if number is None or Decimal(repr(number)) != Decimal(text):
        raise ValueError(text)
    return number


def _integer(text: str) -> int | float:
    whole, _, fraction = _numeral(text).partition(".")
    return _float(text) if fraction.strip("0") else int(whole)


def _iso(kind: Any) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        if text.isdigit():  # Python would take 20240131 for a date, and 1230 for a time.
            raise ValueError(text)
        return kind.fromisoformat(text)

    return parse


_PARSERS: dict[type, Callable[[str], Any]] = {
    Numeral: _numeral,
    bool: lambda text: bool(("false", "true").index(text.lower())),
    int: _integer,
    float: _float,
    np.integer: _integer,
    np.floating: _float,
    Decimal: lambda text: Decimal(_numeral(text)),
    dt.datetime: _iso(dt.datetime),
    dt.date: _iso(dt.date),
    dt.time: _iso(dt.time),
}


def as_type(text: Cell, kind: type) -> Any:
    """The value of this type that the text stands for exactly, or else the text."""
    parse = next((parse for known, parse in _PARSERS.items() if issubclass(kind, known)), str)
    try:
        return None if text is None else parse(text)
    except ValueError:
        return text


def read_as(text: str, cell_type: CellType) -> Any:
    """The value of a text in a column of a known type, in whatever form; or else the text."""
    if cell_type.type == "boolean":
        return text if (truth := read_boolean(text)) is None else truth
    if cell_type.type == "date":
        moment = read_date(text, cell_type.date_order)
        value = moment_value(moment) if moment else None
        return text if value is None else value
    amount = None if cell_type.type == "text" else read_quantity(text, cell_type.decimal)
    # A currency sign is a number's format. Any other unit may change what the figure means.
    if amount is None or (amount.unit and unicodedata.category(amount.unit[-1]) != "Sc"):
        return text
    plain = f"{Decimal(amount.plain):f}"
    if cell_type.type == "number":
        return Numeral(plain)
    return text if "." in (whole := with_decimals(plain, 0)) else int(whole)


def moment_value(moment: Moment) -> dt.date | dt.time | None:
    """The date, time or datetime, if Python can hold it exactly."""
    if moment.clock is None:
        return moment.day
    zone = moment.zone.strip().replace("UTC", "Z")
    try:
        clock = dt.time.fromisoformat(f"{moment.clock}.{moment.fraction or 0}{zone}")
    except ValueError:
        return None
    if moment.fraction[6:].strip("0"):
        return None
    return dt.datetime.combine(moment.day, clock) if moment.day else clock


def main_type(values: Iterable[object]) -> type:
    """The type of most of a column's values. Whole and fractional numbers count together."""
    kinds = Counter(int if type(v) is float else type(v) for v in values if as_text(v) is not None)
    return max(kinds, key=kinds.__getitem__, default=str)
