"""The cells of `.xls` and `.ods` workbooks, which are read but not written."""

import datetime as dt
import io
import re
import zipfile
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from lxml import etree

from scrubgym.errors import ScrubgymError
from scrubgym.files import limits
from scrubgym.files.excel.cells import GENERAL, number_value
from scrubgym.files.excel.package import Element, discard, local_name, open_archive, refusing_damage
from scrubgym.files.excel.sheets import Book, Sheet, address
from scrubgym.files.values import ErrorValue
from scrubgym.table.rules import EPOCH_1900, EPOCH_1904

_PROTECTED = "it is protected by a password; save a copy without one"

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_CODE = re.compile(r"\(?0[0-9 ()-]*[0-9]")


def xls_book(content: bytes) -> Book:
    import xlrd

    if "EncryptedPackage".encode("utf-16-le") in content:
        raise ScrubgymError(_PROTECTED)
    try:
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise ScrubgymError(_PROTECTED) from None
        if "find workbook" in str(error):
            raise ScrubgymError("it is an Office document, but no workbook") from None
        raise
    epoch = EPOCH_1904 if book.datemode else EPOCH_1900
    codes = {key: code.format_str for key, code in book.format_map.items()}
    formats = [codes.get(style.format_key) or GENERAL for style in book.xf_list]
    empty = (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK)

    def read(name: str) -> Sheet:
        source, sheet = book.sheet_by_name(name), Sheet(len(content))
        for row in range(source.nrows):
            kinds = enumerate(source.row_types(row))
            for column in [column for column, kind in kinds if kind not in empty]:
                cell = source.cell(row, column)
                value, number_format = cell.value, formats[cell.xf_index]
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    value = ErrorValue(xlrd.error_text_from_code.get(value, "#N/A"))
                elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
                    value = bool(value)
                elif cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                    value = number_value(_whole(value), number_format, epoch)
                sheet.add(row + 1, column + 1, value, number_format)
        for top, _, left, right in source.merged_cells:
            sheet.merges.append((top + 1, range(left + 1, right + 1)))
        return sheet

    return Book({sheet.name: not sheet.visibility for sheet in book.sheets()}, read, epoch)


def _whole(number: float) -> float:
    return int(number) if number.is_integer() and abs(number) <= 2**53 else number


def ods_book(content: bytes) -> Book:
    archive = open_archive(content)
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise ScrubgymError(_PROTECTED)
    hidden, visible, epoch = set(), {}, EPOCH_1900
    tags = (f"{_TABLE}table", f"{_TABLE}null-date", f"{_STYLE}table-properties")
    for element in _elements(archive, *tags):
        if element.tag == f"{_TABLE}table":
            shown = element.get(f"{_TABLE}style-name") not in hidden
            visible[element.get(f"{_TABLE}name")] = shown
        elif day := element.get(f"{_TABLE}date-value"):
            epoch = dt.date.fromisoformat(day[:10])
        elif element.get(f"{_TABLE}display") == "false":
            hidden.add(element.getparent().get(f"{_STYLE}name"))
    return Book(visible, lambda name: _ods_sheet(archive, name, len(content)), epoch)


def _elements(archive: zipfile.ZipFile, *tags: str) -> Iterator[Element]:
    """The elements with these tags, with no more than one row in memory."""
    row = f"{_TABLE}table-row"
    for _, element in etree.iterparse(archive.open("content.xml"), tag=(row, *tags)):
        if element.tag in tags:
            yield element
        if element.tag == row:
            discard(element)


def _ods_sheet(archive: zipfile.ZipFile, name: str, file_bytes: int) -> Sheet:
    sheet, number = Sheet(file_bytes), 1
    with refusing_damage(".ods"):
        for row in _elements(archive, f"{_TABLE}table-row"):
            if next(row.iterancestors(f"{_TABLE}table")).get(f"{_TABLE}name") != name:
                continue
            cells = list(_ods_cells(row, number, sheet))
            repeats = int(row.get(f"{_TABLE}number-rows-repeated", 1))
            limits.CELL_EXPANSION.check(sheet.size + repeats * len(cells), file_bytes)
            for column, value, number_format in cells:
                for repeat in range(repeats):
                    sheet.add(number + repeat, column, value, number_format)
            number += repeats
    return sheet


def _ods_cells(row: Element, number: int, sheet: Sheet) -> Iterator[tuple[int, Any, str]]:
    """The row's filled cells, each with its column. Its merges and formulas go to `sheet`."""
    column = 1
    for cell in row.iterchildren(f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell"):
        repeats = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        if width := cell.get(f"{_TABLE}number-columns-spanned"):
            sheet.merges.append((number, range(column, column + int(width))))
        if cell.get(f"{_TABLE}formula"):
            sheet.formulas.append(address(number, column))
        if len(cell) or any(key.endswith("}value-type") for key in cell.attrib):
            limits.COLUMNS.check(repeats)
            value, number_format = _ods_value(cell)
            yield from ((at, value, number_format) for at in range(column, column + repeats))
        column += repeats


def _ods_value(element: Element) -> tuple[Any, str]:
    """A cell's value, and the nearest of Excel's number formats to how it is shown."""
    import odfdo

    etree.strip_tags(element, "{*}a")  # odfdo would write a link's text as Markdown.

    def shown() -> str:
        lines = (line for line in element if local_name(line) == "p")
        return "\n".join(odfdo.Element.from_tag(line).inner_text for line in lines)

    if element.get(_CALC_TYPE) == "error":
        return ErrorValue(shown()), GENERAL
    cell = odfdo.Cell(tag_or_elem=element)
    value = cell.value
    if value is None or isinstance(value, str):
        return value or shown(), GENERAL
    if isinstance(value, dt.datetime):
        return value, "yyyy-mm-dd hh:mm:ss"
    if isinstance(value, dt.date):
        return dt.datetime.combine(value, dt.time()), "yyyy-mm-dd"
    if isinstance(value, dt.timedelta):
        if dt.timedelta() <= value < dt.timedelta(days=1):
            return (dt.datetime.min + value).time(), "hh:mm:ss"
        return value, "[h]:mm:ss"
    if cell.type == "percentage":
        return float(value), "0.00%"
    if type(value) is int and _CODE.fullmatch(text := shown()):
        return text, re.sub("[0-9]", "0", text)
    return float(value) if isinstance(value, Decimal) else value, GENERAL
