"""From a workbook of any format to the table of one of its sheets.

Only cells that hold something are kept, so the cost follows the content, wherever it lies.
"""

import datetime as dt
import heapq
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np
from openpyxl.utils import get_column_letter

from scrubgym.errors import ScrubgymError
from scrubgym.files import limits
from scrubgym.files.document import Document
from scrubgym.files.excel.cells import GENERAL
from scrubgym.files.grid import Grid, frame_table
from scrubgym.files.header import SAMPLE_ROWS, Merges, find_header
from scrubgym.files.settings import ReadSettings
from scrubgym.files.values import as_text
from scrubgym.table import Column
from scrubgym.table.column import NULL, Indices
from scrubgym.wording import listed, quote

_WIDEST_GAP = 10


class SheetColumn(NamedTuple):
    rows: list[int]
    values: list[Any]
    formats: list[str]


@dataclass
class Sheet:
    """A sheet's filled cells. Rows and columns count from 1."""

    file_bytes: int
    columns: dict[int, SheetColumn] = field(default_factory=dict)
    merges: list[tuple[int, range]] = field(default_factory=list)
    """The top row and the columns of each merged cell."""
    formulas: list[str] = field(default_factory=list)
    unsaved: list[str] = field(default_factory=list)
    """The formulas that have no saved result."""
    size: int = 0

    def add(self, row: int, column: int, value: Any, number_format: str = GENERAL) -> None:
        """Takes the cells of each column from the top down."""
        if value is None or value == "":
            return
        if (cells := self.columns.get(column)) is None:
            cells = self.columns[column] = SheetColumn([], [], [])
            limits.COLUMNS.check(len(self.columns))
        elif row <= cells.rows[-1]:
            raise ScrubgymError(f"it is damaged: cell {address(row, column)} is out of order")
        self.size += 1
        if not self.size % 2**16:
            limits.SHEET_ROWS.check(row)
            limits.CELL_EXPANSION.check(self.size, self.file_bytes)
        cells.rows.append(row)
        cells.values.append(value)
        cells.formats.append(number_format)

    def first_rows(self) -> Iterator[int]:
        """The numbers of the rows that hold something, from the top."""
        return (row for row, _ in groupby(heapq.merge(*(c.rows for c in self.columns.values()))))


class Book(NamedTuple):
    visible: Mapping[str, bool]
    """Each sheet's name, and whether it is shown."""
    read: Callable[[str], Sheet]
    epoch: dt.date


class Placement(NamedTuple):
    """Where a document's table stands in its workbook."""

    content: bytes
    sheet: str
    header: range
    columns: list[int]


def address(row: int, column: int) -> str:
    return f"{get_column_letter(column)}{row}"


def read_sheet(book: Book, settings: ReadSettings, content: bytes) -> Document:
    """The table of the sheet that is asked for, or of the first that is more than a cover."""
    name, sheet = _choose(book, settings.sheet)
    numbers = _table_columns(sheet)
    limits.COLUMNS.check(len(numbers))
    columns = [sheet.columns.get(number, SheetColumn([], [], [])) for number in numbers]
    given = (settings.header_row or 0) + (settings.header_rows or 1)
    top = _texts(columns, max(*islice(sheet.first_rows(), SAMPLE_ROWS), given))
    merges = _merges(sheet, numbers)
    header = find_header(top, settings, merges)
    if header.stop - 1 > max(cells.rows[-1] for cells in sheet.columns.values()):
        raise ScrubgymError(f"sheet {quote(name)} has no row {header[-1]} to take as the header")

    rows = np.unique(np.concatenate([cells.rows for cells in sheet.columns.values()]))
    limits.SHEET_ROWS.check(rows[-1])
    rows = rows[rows >= header.stop]
    limits.check_shape(len(rows), len(columns), len(content))
    grid = Grid(top, header, [_text_column(cells, rows) for cells in columns], rows, merges)
    document, span = frame_table(grid, settings.model_copy(update={"sheet": name}), len(content))

    typed, formats = {}, {}
    for column_name, at in zip(document.table.names, span, strict=True):
        cells = columns[at]
        positions = _positions(cells, document.row_numbers).tolist()
        typed[column_name] = list(map([*cells.values, None].__getitem__, positions))
        formats[column_name] = list(map([*cells.formats, GENERAL].__getitem__, positions))
    notes, lacking = list(document.notes), []
    if others := listed([quote(other) for other in book.visible if other != name], 20):
        notes.append(f"read the sheet {quote(name)}; --sheet chooses another of {others}")
        lacking.append(f"the output lacks the other sheets: {others}")
    if sheet.unsaved:
        notes.append(
            f"the formulas in {listed(sheet.unsaved)} have no saved result, and are read as empty"
        )
    if sheet.formulas:
        lacking.append(
            f"the output lacks the formulas in {listed(sheet.formulas)}; "
            "it holds their last saved values, if any"
        )
    return replace(
        document,
        notes=tuple(notes),
        typed=typed,
        number_formats=formats,
        epoch=book.epoch,
        original=Placement(content, name, header, numbers[span.start : span.stop]),
        conversion_notes=tuple(lacking),
    )


def _choose(book: Book, wanted: str | None) -> tuple[str, Sheet]:
    chosen = None
    for name in _candidates(book, wanted):
        sheet = book.read(name)
        beyond_first = (cells.rows[:2] for number, cells in sheet.columns.items() if number > 1)
        if len({row for rows in beyond_first for row in rows}) + bool(sheet.unsaved) > 1:
            return name, sheet
        if chosen is None and sheet.columns:
            chosen = name, sheet
    if chosen is not None:
        return chosen
    if hidden := [quote(name) for name, shown in book.visible.items() if not (shown or wanted)]:
        raise ScrubgymError(f"its visible sheets are empty; --sheet reads {listed(hidden)}")
    raise ScrubgymError(f"sheet {quote(wanted)} is empty" if wanted else "it is empty")


def _candidates(book: Book, wanted: str | None) -> list[str]:
    names = list(book.visible)
    if wanted is None:
        return [name for name in names if book.visible[name]]
    if wanted in names:
        return [wanted]
    if wanted in (numbers := [str(number) for number in range(1, len(names) + 1)]):
        return [names[numbers.index(wanted)]]
    sheets = listed([quote(name) for name in names], 20)
    raise ScrubgymError(f"it has no sheet {quote(wanted)}; its sheets are {sheets}")


def _table_columns(sheet: Sheet) -> list[int]:
    """The filled columns and the empty ones between them, but for a wide gap to a stray cell."""
    numbers = [0]
    for number in sorted(sheet.columns):
        narrow = number - numbers[-1] <= _WIDEST_GAP
        numbers += range(numbers[-1] + 1 if narrow else number, number + 1)
    return numbers[1:]


def _texts(columns: list[SheetColumn], last: int) -> dict[int, list[str]]:
    """The filled rows down to this one, by number."""
    rows: dict[int, list[str]] = {}
    for at, cells in enumerate(columns):
        for row, value in islice(
            zip(cells.rows, cells.values, strict=True), bisect_left(cells.rows, last + 1)
        ):
            if row not in rows:
                rows[row] = [""] * len(columns)
            rows[row][at] = as_text(value) or ""
    return dict(sorted(rows.items()))


def _merges(sheet: Sheet, numbers: list[int]) -> Merges:
    merges: dict[int, list[range]] = {}
    for row, run in sheet.merges:
        if len(run) > 1:
            places = range(bisect_left(numbers, run.start), bisect_left(numbers, run.stop))
            merges.setdefault(row, []).append(places)
    return merges


def _positions(cells: SheetColumn, rows: Indices) -> Indices:
    """Where each of these rows stands among a column's filled cells, or -1."""
    filled = np.array(cells.rows, dtype=np.int64)
    return np.where(np.isin(rows, filled), np.searchsorted(filled, rows), -1)


def _text_column(cells: SheetColumn, rows: Indices) -> Column:
    texts = Column.of(map(as_text, cells.values))
    return Column.encoded(texts.values, np.append(texts.codes, NULL)[_positions(cells, rows)])
