"""What a sheet's cell holds, given its number format; and how a value is stored in one."""

import datetime as dt
import math
import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

import polars as pl
from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import from_excel, to_excel

from scrubgym.files import limits
from scrubgym.files.revision import NEW_ROW, Revision
from scrubgym.files.typed import python_values
from scrubgym.files.values import ErrorValue, Numeral, as_text, moment_value, read_as
from scrubgym.table.dates import readings
from scrubgym.table.numbers import read_number
from scrubgym.table.rules import EPOCH_1900, CellType
from scrubgym.wording import quote

GENERAL = "General"

_LIBREOFFICE_BOOLEAN = '"TRUE";"TRUE";"FALSE"'
_EXACT_DIGITS = 15
_PLAIN_NUMBER = re.compile(r"(?!-0\.?0*$)-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
_FORMAT_PART = re.compile(r'(?P<digit>[0#])|"(?P<a>[^"]*)"|\\(?P<b>.)|(?P<c>[-+() /])|\[[^]<=>]*]')
_TIME_FORMATS = {
    dt.datetime: "yyyy-mm-dd hh:mm:ss",
    dt.date: "yyyy-mm-dd",
    dt.time: "hh:mm:ss",
    dt.timedelta: "[h]:mm:ss",
}
_DATE_CODES = {
    **{"%Y": "yyyy", "%y": "yy", "%m": "mm", "%-m": "m", "%d": "dd", "%-d": "d"},
    **{"%B": "mmmm", "%b": "mmm", "%H": "hh", "%-H": "h", "%I": "hh", "%-I": "h"},
    **{"%M": "mm", "%S": "ss", "%p": "AM/PM"},
}
_NOTATIONS = (
    CellType("date", "day_first"),
    CellType("date", "month_first"),
    CellType("number", decimal="."),
    CellType("number", decimal=","),
)


class StoredCell(NamedTuple):
    value: str | bool | int | float | None
    """A date is its serial number."""
    number_format: str | None
    """None where any will do."""
    same_value: bool = False
    """Whether the workbook holds this value already, so that only its format changes."""


def number_value(number: float, number_format: str, epoch: dt.date) -> Any:
    """What a stored number stands for: a date, a code with its leading zeros, or itself."""
    if number_format == GENERAL:
        return number
    if number_format == _LIBREOFFICE_BOOLEAN and number in (0, 1):
        return bool(number)
    kind = _format_kind(number_format)
    if kind == "code" and number >= 0 and number % 1 == 0:
        return _padded(int(number), number_format)
    if kind in ("date", "duration"):
        try:
            return from_excel(number, _midnight(epoch), timedelta=kind == "duration")
        except (OverflowError, ValueError):
            pass  # A spreadsheet shows `#####`, but the number is there.
    return number


def _midnight(day: dt.date) -> dt.datetime:
    return dt.datetime.combine(day, dt.time())


@lru_cache(maxsize=1024)
def _format_kind(number_format: str) -> str:
    if is_date_format(number_format):
        return "duration" if is_timedelta_format(number_format) else "date"
    whole = not _FORMAT_PART.sub("", number_format.partition(";")[0])
    return "code" if whole and re.match(r"\W*0", _padded(1, number_format)) else "number"


def _padded(number: int, number_format: str) -> str:
    """A whole number as a format such as `00000` or `000-0000` shows it."""
    parts = list(_FORMAT_PART.finditer(number_format.partition(";")[0]))
    first = next((part for part in parts if part["digit"]), None)
    digits, text = str(number), ""
    for part in reversed(parts):
        if part["digit"]:
            taken = len(digits) if part is first else 1
            text = (digits[-taken:] or part["digit"].strip("#")) + text
            digits = digits[:-taken]
        else:
            text = (part["a"] or part["b"] or part["c"] or "") + text
    return text if first else str(number)


def check_fits(revision: Revision) -> None:
    """Refuses a table that a sheet cannot hold."""
    limits.SHEET_ROWS.check(len(revision.table) + len(revision.header_rows()), "the table")
    for name, column in revision.table.columns.items():
        longest = max(map(len, (name, *column.values)))
        limits.SHEET_CELL_LENGTH.check(longest, f"column {quote(name)}")


def stored_cells(
    revision: Revision, name: str, epoch: dt.date, only_changed: bool = False
) -> dict[int, StoredCell]:
    """A column's cells by position. One that is changed takes the format of its column.

    Where a rule gives the column a format, each date or number is shown in that instead.
    """
    column, source = revision.table[name], revision.source(name)
    changed = set(revision.changed(name).tolist())
    if only_changed and not changed and name not in (*revision.types, *revision.formatted):
        return {}
    values, texts = python_values(revision, name), column.cells()
    if source is None and name not in revision.types and all(map(_is_plain, column.values)):
        values = [text and Numeral(text) for text in texts]
    formats = revision.document.number_formats.get(revision.origins.get(name, ""), ())
    rows = revision.source_rows.tolist()
    old = [None if row == NEW_ROW or not formats else source[row] for row in rows]
    usual = _usual_formats(source, formats)
    declared = revision.formatted.get(name)
    if declared and (name in revision.types or {"date", "number"} & {*usual}):
        changed |= {at for at, text in enumerate(texts) if text}
        values = [
            _reread(value, text, [declared]) for value, text in zip(values, texts, strict=True)
        ]
        usual = {kind: code for kind, code in usual.items() if kind not in ("date", "number")}
    else:
        # A plain number or an ISO date asks for no look of its own, where its column has one.
        is_general = usual.get("number") == GENERAL
        unread = (at for at in changed if type(values[at]) is str or is_general)
        if notations := _new_notations([(texts[at], old[at]) for at in unread]):
            usual.pop(notations[0].type, None)
            for at in changed:
                if isinstance(values[at], str):
                    values[at] = _reread(values[at], texts[at], notations)
    cells = {}
    for at, value in enumerate(values):
        if formats and at not in changed and value is old[at]:
            if not only_changed:
                cells[at] = _stored(value, texts[at], formats[rows[at]], epoch)
        else:
            cell = _stored(value, texts[at], usual.get(_kind(value)), epoch)
            was = _stored(old[at], as_text(old[at]), GENERAL, epoch)
            same_value = _kind(value) == _kind(old[at]) and cell.value == was.value
            cells[at] = cell._replace(same_value=same_value and value is not None)
    return cells


def _reread(value: Any, text: str | None, notations: Sequence[CellType]) -> Any:
    """The date or number on which the notations agree for a cell's text, or else its value."""
    [first, *others] = {read_as(text or "", notation) for notation in notations}
    return value if others or type(first) is str else first


def _is_plain(text: str) -> bool:
    return bool(_PLAIN_NUMBER.fullmatch(text)) and _is_exact(Numeral(text))


def _kind(value: object) -> str:
    if isinstance(value, dt.date):
        return "date"
    if isinstance(value, int | float | Decimal | Numeral) and not isinstance(value, bool):
        return "number"
    return type(value).__name__


def _usual_formats(source: pl.Series | Sequence[Any], formats: Sequence[str]) -> dict[str, str]:
    """For each kind of value in a sheet's column, the number format that most of them have."""
    counts = Counter(zip(map(_kind, source), formats, strict=True) if formats else ())
    usual = {kind: code for (kind, code), _ in reversed(counts.most_common())}
    return {kind: code for kind, code in usual.items() if kind != "NoneType"}


def _new_notations(changes: list[tuple[str | None, Any]]) -> list[CellType]:
    """Takes new texts with their old values, and returns how to read those that are restyled.

    A date that is now `31/01/2024` is still a date. The old values show how the texts are meant.
    """
    votes: Counter[CellType] = Counter()
    for text, old in changes:
        if text and _kind(old) in ("date", "number"):
            orders = {reading.order for reading in readings(text)} - {None}
            for notation in _NOTATIONS:
                new = read_as(text, notation)
                same = type(new) is not str and _plain_text(new) == _plain_text(old)
                if same and (not orders or notation.date_order in orders):
                    votes[notation] += 1
    return [notation for notation, count in votes.items() if count == max(votes.values())]


def _plain_text(value: Any) -> str | None:
    return as_text(float(value) if _kind(value) == "number" else value)


def _stored(value: Any, text: str | None, number_format: str | None, epoch: dt.date) -> StoredCell:
    """Without a format, a number or a date gets the one that shows it as its text does."""
    if value is None or isinstance(value, bool | ErrorValue):
        return StoredCell(value, number_format)
    if _kind(value) == "number" and _is_exact(value):
        number = value if isinstance(value, int | float) else float(value)
        plain = isinstance(value, int | float) and text == as_text(value)
        return StoredCell(
            number, number_format or (GENERAL if plain else _number_format(value, text))
        )
    if _is_serial(value, epoch):
        serial = to_excel(value, _midnight(epoch))  # type: ignore[no-untyped-call]
        return StoredCell(serial, number_format or _date_format(value, text or ""))
    if text and number_format and _format_kind(number_format) == "code":
        digits = re.sub("[^0-9]", "", text)
        if 0 < len(digits) <= _EXACT_DIGITS and _padded(int(digits), number_format) == text:
            return StoredCell(int(digits), number_format)
    return StoredCell(text, number_format)


def _is_exact(number: Any) -> bool:
    """Whether Excel can hold it. A longer number is written as text."""
    if isinstance(number, int):
        return abs(number) <= 2**53
    if not math.isfinite(float(number)):
        return False
    return isinstance(number, float) or len(Decimal(number).as_tuple().digits) <= _EXACT_DIGITS


def _is_serial(value: Any, epoch: dt.date) -> bool:
    if type(value) not in _TIME_FORMATS or getattr(value, "tzinfo", None):
        return False
    first_day = (1900, 1, 1) if epoch == EPOCH_1900 else (1904, 1, 2)  # Day 0 is a time of day.
    return not isinstance(value, dt.date) or (value.year, value.month, value.day) >= first_day


def _number_format(number: Any, text: str | None) -> str:
    """Such as `0.00` for `2.40`, and `"$"#,##0` for `$1,250`."""
    for mark in (".", ","):
        amount = read_number(text or "", mark)
        if amount and Decimal(amount.plain) == Decimal(str(number)):
            prefix, suffix = (part and f'"{part}"' for part in (amount.prefix, amount.suffix))
            places = ("." + "0" * amount.decimals).rstrip(".")
            return f"{prefix}{'#,##0' if amount.thousands else '0'}{places}{suffix}"
    return GENERAL


def _date_format(value: Any, text: str) -> str:
    for reading in readings(text) if text != as_text(value) else ():
        parts = re.findall(r"%[-^]?.|.", reading.form)
        known = all(part in _DATE_CODES or len(part) == 1 for part in parts)
        if known and moment_value(reading.moment) == value:
            return "".join(_DATE_CODES.get(part, f"\\{part}") for part in parts)
    return _TIME_FORMATS[type(value)]
