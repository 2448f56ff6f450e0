"""Reading one sheet of an Excel workbook.

openpyxl gives each cell as it is stored. The readers that Polars offers give a column one type,
so they round the numbers of a mixed column and blank its error cells.
"""

import io
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import Any, NamedTuple

import openpyxl
import polars as pl
from openpyxl.utils.escape import unescape

from scrubgym.errors import ScrubgymError
from scrubgym.files import limits
from scrubgym.files.document import Document
from scrubgym.files.grid import SAMPLE_ROWS, find_header, frame_table
from scrubgym.files.settings import ReadSettings
from scrubgym.files.values import as_text
from scrubgym.wording import listed, quote


class _Sheet(NamedTuple):
    values: list[list[Any]]
    formats: list[list[str]]
    formulas: list[str]


def read_workbook(content: bytes, settings: ReadSettings) -> Document:
    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
            name, sheet, others = _load(content, settings.sheet)
    except ScrubgymError:
        raise
    except Exception:  # A damaged archive surfaces as any of a dozen types.
        raise ScrubgymError("it is not a whole .xlsx workbook; it may be cut short") from None

    texts = [[as_text(value) or "" for value in row] for row in sheet.values]
    width = max(map(len, texts), default=0)
    limits.check_shape(len(texts), width)
    header_row = settings.header_row
    if header_row is None:
        header_row = find_header([row + [""] * (width - len(row)) for row in texts[:SAMPLE_ROWS]])
    if header_row > len(texts):
        raise ScrubgymError(f"sheet {quote(name)} has no row {header_row} to take as the header")
    columns = enumerate(zip_longest(*texts[header_row:]))
    body = pl.DataFrame([pl.Series(str(at), cells, dtype=pl.String) for at, cells in columns])
    found = settings.model_copy(update={"sheet": name, "header_row": header_row})
    document, span = frame_table(texts[:header_row], body, found)

    def by_column(grid: list[list[Any]], blank: object) -> dict[str, list[Any]]:
        rows = [grid[place - 1] for place in document.row_numbers.tolist()]
        names = zip(document.table.names, span, strict=True)
        return {name: [row[at] if at < len(row) else blank for row in rows] for name, at in names}

    notes = list(document.notes)
    if others:
        lacking = listed([quote(other) for other in others], 20)
        notes.append(f"read the sheet {quote(name)}; the output lacks {lacking} (see --sheet)")
    if sheet.formulas:
        notes.append(
            f"the output lacks the formulas in {listed(sheet.formulas)}; "
            "it holds their last saved values, if any"
        )
    return replace(
        document,
        notes=tuple(notes),
        typed=by_column(sheet.values, None),
        number_formats=by_column(sheet.formats, "General"),
    )


def _load(content: bytes, wanted: str | None) -> tuple[str, _Sheet, list[str]]:
    """The sheet asked for, or the first visible one that is more than a cover; and the rest."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.UNPACKED_BYTES.check(sum(member.file_size for member in archive.infolist()))
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, keep_links=False)
    chosen = None
    for name in _candidates(book, wanted):
        sheet = _cells(book[name])
        is_table = sum(len(row) > 1 for row in sheet.values) > 1
        if is_table or (chosen is None and any(sheet.values)):
            chosen = name, sheet
        if is_table:
            break
    if chosen is None:
        raise ScrubgymError(f"sheet {quote(wanted)} is empty" if wanted else "it is empty")
    name, sheet = chosen
    if sheet.formulas:
        saved = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheet = _cells(saved[name])._replace(formulas=sheet.formulas)
    return name, sheet, [other for other in book.sheetnames if other != name]


def _candidates(book: Any, wanted: str | None) -> Iterator[str]:
    names = [sheet.title for sheet in book.worksheets]
    if wanted is None:
        yield from (name for name in names if book[name].sheet_state == "visible")
    elif wanted in names:
        yield wanted
    elif wanted in (numbers := [str(number) for number in range(1, len(names) + 1)]):
        yield names[numbers.index(wanted)]
    else:
        sheets = listed([quote(name) for name in names], 20)
        raise ScrubgymError(f"it has no sheet {quote(wanted)}; its sheets are {sheets}")


def _cells(source: Any) -> _Sheet:
    source.reset_dimensions()  # Some programs state them wrongly, which would cut rows off.
    sheet, size = _Sheet([], [], []), 0
    for row in source.iter_rows():
        limits.SHEET_ROWS.check(len(sheet.values) + 1)
        limits.CELLS.check(size := size + len(row))
        cells = list(row)
        while cells and cells[-1].value is None:
            cells.pop()
        limits.COLUMNS.check(len(cells))
        sheet.values.append([_value(cell.value) for cell in cells])
        sheet.formats.append([cell.number_format or "General" for cell in cells])
        sheet.formulas.extend(cell.coordinate for cell in cells if cell.data_type == "f")
    return sheet


def _value(stored: Any) -> Any:
    """Excel stores a control character as `_x000D_`."""
    return unescape(stored) if isinstance(stored, str) and "_x00" in stored else stored
