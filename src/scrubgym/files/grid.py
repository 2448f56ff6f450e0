"""Making a table of a grid of cells: without its empty rows and margins, and with the rows that
are not data, such as units and totals, set apart."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from scrubgym.errors import ScrubgymError
from scrubgym.files import limits
from scrubgym.files.document import Document, checked_table, column_names
from scrubgym.files.header import (
    FIGURE,
    SAMPLE_ROWS,
    UNIT,
    YEAR,
    Merges,
    TextRow,
    filled,
    header_cells,
)
from scrubgym.files.settings import ReadSettings
from scrubgym.table import Column, Table
from scrubgym.table.column import NULL, Indices
from scrubgym.table.nulls import may_be_null
from scrubgym.table.numbers import is_amount
from scrubgym.wording import counted, listed, quote

_FEWEST_ROWS = 3
_WORDS = re.compile(r"\D+")
_TOTAL = re.compile(r"(?i)(?:grand |sub-?)?(?:total[es]?|totaal|sum|summ[ae]|gesamt|合計|合计)\W*")


class Grid(NamedTuple):
    top: Mapping[int, TextRow]
    """The header's rows and those above, by number. An empty one may be absent."""
    header: range
    columns: Sequence[Column]
    """The cells under the header."""
    row_numbers: Indices
    merges: Merges


def frame_table(
    grid: Grid, settings: ReadSettings, file_bytes: int | None = None
) -> tuple[Document, range]:
    """Returns the grid's table, and the columns of the grid that it holds."""
    # A workbook's copy keeps all that is around the table.
    left_out = "skipped" if settings.sheet else "left out"
    above = [row for number, row in grid.top.items() if number < grid.header.start and filled(row)]
    titles = [quote(" ".join(" ".join(row).split())) for row in above]
    notes = [f"{left_out} above the header: {listed(titles, 3)}"] if titles else []

    rows = [grid.top.get(number, ()) for number in grid.header]
    used = {at for row in rows for at, cell in enumerate(row) if cell.strip()}
    used |= {at for at, column in enumerate(grid.columns) if column.values}
    if not used:
        raise ScrubgymError("it is empty")
    span = range(min(used), max(used) + 1)
    limits.check_shape(len(grid.row_numbers), len(span))
    if (margins := max(map(len, rows), default=0) - len(span)) > 0:
        notes.append(f"{left_out} {counted(margins, 'empty, unnamed column')} at the edge")

    rows = [[*row, *[""] * (span.stop - len(row))] for row in rows]
    header = [row[span.start : span.stop] for row in header_cells(rows, grid.header, grid.merges)]
    if len(header) > 1:
        labels = ([cell.label.strip() for cell in cells] for cells in zip(*header, strict=True))
        headers = tuple(" ".join(filter(None, dict.fromkeys(parts))) for parts in labels)
        notes.append(
            f"rows {grid.header[0]} to {grid.header[-1]} are the header, with names such as "
            f"{quote(headers[-1])}; if not, give --header-row"
        )
    else:
        headers = tuple(cell.text for cell in header[0]) if header else ("",) * len(span)

    numbers = _table_rows(grid, len(span) == 1)
    if settings.footer_rows:
        numbers, footer = numbers[: -settings.footer_rows], numbers[-settings.footer_rows :]
        notes.append(f"{left_out} as the footer: row {listed(footer)}")
    under_header = np.arange(grid.header.stop, numbers.max(initial=0))
    if len(empty := under_header[~np.isin(under_header, numbers)]):
        notes.append(f"{left_out} as empty: row {listed(empty)}")

    nothing = Column((), np.full(len(grid.row_numbers), NULL, dtype=np.int32))
    columns = [grid.columns[at] if at < len(grid.columns) else nothing for at in span]
    if not np.array_equal(numbers, grid.row_numbers):
        columns = _in_rows(columns, grid.row_numbers, numbers)
    table = checked_table(dict(zip(column_names(headers), columns, strict=True)), file_bytes)
    non_data = []
    for positions, what in _non_data_rows(table):
        non_data += positions
        notes.append(f"row {listed(numbers[positions])} holds {what}, and is not repaired")
    if all(map(FIGURE.fullmatch, headers)):
        notes.append("the header is all figures; if it is a row of data, give --header-row 0")
    elif settings.header_row is None and _heads_its_like(table):
        notes.append("the header looks like a row of data; if it is, give --header-row 0")
    elif settings.header_row is None and 0 not in non_data and _starts_with_names(table):
        notes.append(f"row {numbers[0]} looks like a header; if so, give --header-row {numbers[0]}")
    found = {"header_row": grid.header.start if header else 0, "header_rows": len(header) or None}
    settings = settings.model_copy(update=found)
    stacked = header if len(header) > 1 else ()
    return Document(table, headers, numbers, settings, tuple(notes), tuple(non_data), stacked), span


def _table_rows(grid: Grid, one_column: bool) -> Indices:
    """The numbers of the rows that hold something. In a lone column, an empty row is a cell."""
    holds = np.zeros(len(grid.row_numbers), dtype=bool)
    for column in grid.columns:
        if not holds.all():
            holds |= column.spread([not value.isspace() for value in column.values], False)
    numbers = grid.row_numbers[holds]
    return np.arange(grid.header.stop, numbers.max(initial=0) + 1) if one_column else numbers


def _in_rows(columns: Sequence[Column], numbers: Indices, wanted: Indices) -> list[Column]:
    """Takes columns and their row numbers, and returns the cells of other rows, null if absent."""
    positions = np.where(np.isin(wanted, numbers), np.searchsorted(numbers, wanted), len(numbers))
    return [Column.encoded(c.values, np.append(c.codes, NULL)[positions]) for c in columns]


def _heads_its_like(table: Table) -> bool:
    """Whether each column of figures has a figure for its name, and not a year."""
    names = [name for name, column in table.columns.items() if _mostly_figures(column)]
    return bool(names) and all(is_amount(name) and not YEAR.fullmatch(name) for name in names)


def _starts_with_names(table: Table) -> bool:
    """Whether the first row is words that no other row has, also over each column of figures."""
    columns = table.columns.values()
    return any(map(_mostly_figures, columns)) and all(
        not may_be_null(column[0]) and column.counts[0] == 1 and _WORDS.fullmatch(column.values[0])
        for column in columns
    )


def _non_data_rows(table: Table) -> Iterator[tuple[list[int], str]]:
    """The positions of each kind of row that stands in a table without being its data."""
    if len(table) >= _FEWEST_ROWS and len(table.names) > 1:
        if headers := _repeated_headers(table):
            yield headers, "the header again"
        if 0 not in headers and _holds_units(table):
            yield [0], "units"
        if _holds_totals(table):
            yield [len(table) - 1], "totals"


def _repeated_headers(table: Table) -> list[int]:
    """What is left where files were joined end to end."""
    alike = np.ones(len(table), dtype=bool)
    for name, column in table.columns.items():
        if name not in column.values:
            return []
        alike &= column.codes == column.values.index(name)
    return np.flatnonzero(alike).tolist()


def _holds_units(table: Table) -> bool:
    """Whether the first row has nothing but a short word above columns of figures."""
    tops = [(text.strip(), column) for column in table.columns.values() if (text := column[0])]
    units = [(text, column) for text, column in tops if not may_be_null(text)]
    return bool(units) and all(
        UNIT.fullmatch(text) and column.counts[0] == 1 and _mostly_figures(column)
        for text, column in units
    )


def _holds_totals(table: Table) -> bool:
    """Whether the last row is figures, and a word for a total that its column lacks elsewhere."""
    ends = [(text.strip(), column) for column in table.columns.values() if (text := column[-1])]
    words = [(text, column) for text, column in ends if not (is_amount(text) or may_be_null(text))]
    return len(ends) > len(words) == 1 and all(
        _TOTAL.fullmatch(text) and column.counts[column.codes[-1]] == 1 for text, column in words
    )


def _mostly_figures(column: Column) -> bool:
    cells = [column[at] or "" for at in np.flatnonzero(~column.nulls)[1:SAMPLE_ROWS].tolist()]
    return 5 * sum(map(is_amount, cells)) > 4 * len(cells)
