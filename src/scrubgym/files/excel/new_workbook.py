"""Writing a table as a new workbook. Text is written as text, so no cell becomes a formula."""

import io
from functools import cache
from typing import Any

import xlsxwriter

from scrubgym.files.excel.cells import GENERAL, check_fits, stored_cells
from scrubgym.files.revision import Revision
from scrubgym.files.values import ErrorValue
from scrubgym.table.rules import EPOCH_1900, EPOCH_1904

_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")


def new_workbook(revision: Revision) -> bytes:
    check_fits(revision)
    document, table, header_rows = revision.document, revision.table, revision.header_rows()
    epoch = EPOCH_1904 if document.epoch == EPOCH_1904 else EPOCH_1900
    content = io.BytesIO()
    book = xlsxwriter.Workbook(content, {"in_memory": True, "date_1904": epoch == EPOCH_1904})
    try:
        sheet = book.add_worksheet(document.settings.sheet)
    except xlsxwriter.exceptions.InvalidWorksheetName:  # Other formats allow more names.
        sheet = book.add_worksheet()
    style = cache(lambda code: book.add_format({"num_format": code or GENERAL}))
    bold = book.add_format({"bold": True})

    for at, name in enumerate(table.names):
        headers = [row[at] for row in header_rows]
        for row, header in enumerate(headers):
            _write(sheet, row, at, header, bold)
        widths = [len(text) for text in (*headers, *table[name].values[:200])]
        sheet.set_column(at, at, min(max([8, *widths]) + 2, 50))
        for row, cell in stored_cells(revision, name, epoch).items():
            _write(sheet, len(headers) + row, at, cell.value, style(cell.number_format))
    book.close()
    return content.getvalue()


def _write(sheet: Any, row: int, column: int, value: Any, style: Any) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int | float):
        sheet.write_number(row, column, _Exact(value), style)
    elif isinstance(value, ErrorValue) and value in _ERRORS:
        # XlsxWriter writes an error only as the result of a formula, which may be the error itself.
        sheet.write_formula(row, column, f"={value}", style, str(value))
    elif value and value.startswith("<r>") and value.endswith("</r>"):
        # XlsxWriter would take such a string for its own markup, and not escape it.
        sheet.write_rich_string(row, column, value[0], value[1], value[2:])
    elif value:
        sheet.write_string(row, column, str(value), style)


class _Exact(float):
    """XlsxWriter formats a number to 16 digits, and a float may need 17."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).upper().removesuffix(".0")
