"""Writing a table as an Excel sheet. Text is written as text, so no cell becomes a formula."""

import datetime as dt
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

import xlsxwriter

from scrubgym.files import limits
from scrubgym.files.document import Document
from scrubgym.files.typed import python_values
from scrubgym.files.values import Numeral, as_text
from scrubgym.table import Table
from scrubgym.wording import quote

_EXACT_DIGITS = 15
_NUMBER = re.compile(r"(?!-0\.?0*$)-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
_TIME_FORMATS = {
    dt.datetime: "yyyy-mm-dd hh:mm:ss",
    dt.date: "yyyy-mm-dd",
    dt.time: "hh:mm:ss",
    dt.timedelta: "[h]:mm:ss",
}


def write_sheet(document: Document, table: Table, path: Path) -> None:
    top = int(document.settings.header_row != 0)
    limits.SHEET_ROWS.check(len(table) + top, "the table")
    for name, column in table.columns.items():
        longest = max(map(len, (name, *column.values)))
        limits.SHEET_CELL_LENGTH.check(longest, f"column {quote(name)}")

    book = xlsxwriter.Workbook(path, {"in_memory": True})
    sheet = book.add_worksheet(document.settings.sheet if document.number_formats else None)
    style = cache(lambda pattern: book.add_format({"num_format": pattern}))
    bold = book.add_format({"bold": True})

    def write_text(row: int, at: int, text: str, *look: Any) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take such a string for its own markup, and not escape it.
            sheet.write_rich_string(row, at, text[0], text[1], text[2:])
        else:
            sheet.write_string(row, at, text, *look)

    for at, (name, header) in enumerate(zip(table.names, document.headers, strict=True)):
        if top and header:
            write_text(0, at, header, bold)
        widths = [len(text) for text in (header, *table[name].values[:200])]
        sheet.set_column(at, at, min(max(8, *widths) + 2, 50))
        for row, (value, pattern) in enumerate(
            zip(*_cells(document, table, name), strict=True), top
        ):
            if isinstance(value, bool):
                sheet.write_boolean(row, at, value)
            elif _is_number(value):
                sheet.write_number(row, at, _Exact(value), style(pattern))
            elif _is_time(value):
                shown = _TIME_FORMATS[type(value)] if pattern in ("General", "@") else pattern
                sheet.write_datetime(row, at, value, style(shown))
            elif (text := as_text(value)) is not None:
                write_text(row, at, text, style(pattern))
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None


class _Exact(float):
    """XlsxWriter formats a number to 16 digits, and a float may need 17."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).upper().removesuffix(".0")


def _cells(document: Document, table: Table, name: str) -> tuple[Sequence[Any], Sequence[str]]:
    """A column's values and their number formats."""
    column = table[name]
    if name not in document.typed and all(_NUMBER.fullmatch(text) for text in column.values):
        numerals = [text and Numeral(text) for text in column.cells()]
        if all(_is_number(Numeral(text)) for text in column.values):
            # The format keeps the look: `2.40` is still shown with two places.
            places = (len((text or "").partition(".")[2]) for text in numerals)
            return numerals, [f"0.{'0' * count}" if count else "0" for count in places]
    formats = document.number_formats.get(name)
    patterns = [formats[row] if formats else "General" for row in table.ids.tolist()]
    return python_values(document, table, name), patterns


def _is_number(value: object) -> bool:
    """Whether it is a number that Excel can hold. A longer one is written as text."""
    if isinstance(value, float):
        return math.isfinite(value)
    if not isinstance(value, int | Decimal | Numeral) or not math.isfinite(float(str(value))):
        return False
    if isinstance(value, int):
        return abs(value) <= 2**53
    return len(Decimal(value).as_tuple().digits) <= _EXACT_DIGITS


def _is_time(value: Any) -> bool:
    zoned, year = getattr(value, "tzinfo", None), getattr(value, "year", 1900)
    return type(value) in _TIME_FORMATS and not zoned and year >= 1900
