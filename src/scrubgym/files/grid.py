"""Finding the table in a grid of cells: under a title, among empty rows and empty margins."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from statistics import median_high
from typing import NamedTuple

import numpy as np
import polars as pl

from scrubgym.errors import ScrubgymError
from scrubgym.files import limits
from scrubgym.files.asides import find_asides
from scrubgym.files.document import Document, column_names, text_column
from scrubgym.files.settings import ReadSettings
from scrubgym.table import Table
from scrubgym.table.column import Indices
from scrubgym.wording import counted, listed, quote

SAMPLE_ROWS = 200
Row = Sequence[str]

_FIGURE = re.compile(r"\W*\d[\d\W]*")


class Framed(NamedTuple):
    document: Document
    columns: range
    """The columns of the grid that the table holds."""


def filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def find_header(rows: Sequence[Row]) -> int:
    """The number, from 1, of the header among the first rows of a file."""
    used = [at for at, row in enumerate(rows) if filled(row)]
    if not used:
        raise ScrubgymError("it is empty")
    usual = median_high(filled(rows[at]) for at in used[len(used) // 2 :])
    first = used[0]
    full = next(at for at in used if 2 * filled(rows[at]) > usual and _spans(rows, at, usual))
    if full == first:
        return first + 1
    below = [rows[at] for at in used if at > full]
    figures = any(_FIGURE.fullmatch(cell) for cell in rows[full])
    if not filled(rows[full - 1]) or (not figures and _labels_digits(rows[full], below)):
        return full + 1
    if len(rows[first]) >= len(rows[full]) and (figures or not rows[first][0].strip()):
        return first + 1
    raise ScrubgymError(
        f"row {first + 1} has fewer cells than row {full + 1}, so it may be a title or the header; "
        f"give --header-row {full + 1} or --header-row {first + 1}"
        + ", or --separator tab if it has one column"
        * (len(rows[first]) == 1)
    )


def _spans(rows: Sequence[Row], at: int, usual: int) -> bool:
    """Whether a row is as long as the table. A title that holds commas is seldom quite that."""
    return len(rows[at]) >= usual or (at + 1 < len(rows) and filled(rows[at + 1]) > 0)


def _labels_digits(header: Row, below: Sequence[Row]) -> bool:
    """Whether some column is figures, or codes with digits, under a name that is not."""
    for at, name in enumerate(header):
        cells = [row[at] for row in below if len(row) > at and row[at].strip()]
        pattern = _FIGURE.fullmatch if re.search(r"\d", name) else re.compile(r"\d").search
        if name.strip() and 2 * sum(1 for cell in cells if pattern(cell)) > len(cells):
            return True
    return False


def frame_table(top: Sequence[Row], body: pl.DataFrame, settings: ReadSettings) -> Framed:
    """The table of a header, which is the last of `top`, and the rows of text under it."""
    notes = []
    header = top[-1] if top else ()
    if titles := [" ".join(" ".join(row).split()) for row in top[:-1] if filled(row)]:
        notes.append(f"left out above the header: {listed([quote(t) for t in titles], 3)}")

    columns = body.get_columns()
    used = [
        at
        for at, (name, cells) in enumerate(zip_longest(header, columns))
        if (name or "").strip() or (cells is not None and (cells != "").any())
    ]
    if not used:
        raise ScrubgymError("it is empty")
    span = range(used[0], used[-1] + 1)
    limits.check_shape(len(body), len(span))
    if (margins := len(header) - len(span)) > 0:
        notes.append(f"left out {counted(margins, 'empty, unnamed column')} at the edge")

    rows = _table_rows(body, len(span) == 1)
    if settings.footer_rows:
        rows, footer = rows[: -settings.footer_rows], rows[-settings.footer_rows :]
        notes.append(f"left out as the footer: row {listed(footer + len(top) + 1)}")
    empty = np.setdiff1d(np.arange(rows.max(initial=0)), rows, assume_unique=True)
    if len(empty):
        notes.append(f"left out as empty: row {listed(empty + len(top) + 1)}")

    headers = tuple(header[at] if at < len(header) else "" for at in span)
    nothing = pl.Series([None], dtype=pl.String).new_from_index(0, len(body))
    named = {}
    for name, at in zip(column_names(headers), span, strict=True):
        cells = columns[at] if at < len(columns) else nothing
        named[name] = text_column(name, cells if len(rows) == len(body) else cells.gather(rows))
    table, places = Table.of(named), rows + len(top) + 1
    asides = []
    for positions, what in find_asides(table):
        asides += positions
        notes.append(f"row {listed(places[positions])} holds {what}, and is not repaired")
    if all(map(_FIGURE.fullmatch, headers)):
        notes.append("the header is all figures; if it is a row of data, give --header-row 0")
    return Framed(Document(table, headers, places, settings, tuple(notes), tuple(asides)), span)


def _table_rows(body: pl.DataFrame, one_column: bool) -> Indices:
    """The rows that hold something. In a lone column, an empty row is an empty cell, and stays."""
    holds = np.zeros(len(body), dtype=bool)
    for cells in body:
        if not holds.all():
            holds |= (cells.str.strip_chars() != "").fill_null(False).to_numpy()
    rows = np.flatnonzero(holds)
    return np.arange(rows.max(initial=-1) + 1) if one_column else rows
