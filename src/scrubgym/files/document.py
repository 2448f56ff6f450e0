"""A table together with all that is needed to write it back as it came."""

import datetime as dt
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from scrubgym.files import limits
from scrubgym.files.settings import ReadSettings
from scrubgym.table import Column, Patch, Rows, Table
from scrubgym.table.column import NULL, Indices
from scrubgym.table.rules import EPOCH_1900
from scrubgym.wording import quote


class Quoting(NamedTuple):
    """Which fields a CSV file quotes without need. Some readers take a quoted `00501` for text."""

    headers: frozenset[str] = frozenset()
    columns: Mapping[int, frozenset[str]] = {}
    """The columns that are quoted throughout, each with the texts, such as `NA`, that are not."""


class HeaderCell(NamedTuple):
    text: str
    label: str
    """The text that stands over this column: its own, or that of a group which begins earlier."""


@dataclass(frozen=True, eq=False)
class Document:
    table: Table
    headers: tuple[str, ...]
    """As the file has them. The table's names differ where these are padded, empty or repeated."""
    row_numbers: Indices
    """For each row id, the row's number in the file, as a spreadsheet would show it."""
    settings: ReadSettings = field(default_factory=ReadSettings)
    notes: tuple[str, ...] = ()
    """What the reader left out or had to assume."""
    non_data_rows: tuple[int, ...] = ()
    """The ids of rows such as units and totals, which are written back but never repaired."""
    header_rows: Sequence[Sequence[HeaderCell]] = ()
    """A header of several rows. `headers` then holds the joined labels of each column."""
    typed: Mapping[str, pl.Series | Sequence[Any]] = field(default_factory=dict)
    """The columns as a typed source holds them. An unchanged cell is written from here."""
    opaque: frozenset[str] = frozenset()
    """Columns that are not repaired: an index, and those whose text only stands for a value."""
    original: object = None
    """The workbook or Parquet file, from which an output in the same format takes the rest."""
    conversion_notes: tuple[str, ...] = ()
    """What any other output lacks."""
    number_formats: Mapping[str, Sequence[str]] = field(default_factory=dict)
    epoch: dt.date = EPOCH_1900
    """The day from which a spreadsheet's serial numbers count."""
    record_keys: Sequence[Sequence[str]] = ()
    """The keys of each JSON record, in its own order."""
    line_end: str = "\n"
    has_bom: bool = False
    """Whether text output begins with a byte-order mark."""
    quoting: Quoting = field(default_factory=Quoting)
    suffix: str = ""
    """The ending that gave the format, such as `.csv` for `a.csv.gz`."""
    stem: str = "table"

    @cached_property
    def body(self) -> Table:
        """The table without its non-data rows."""
        if not self.non_data_rows:
            return self.table
        return self.table.apply(self.table.removal(np.array(self.non_data_rows)))

    def with_non_data_rows(self, table: Table, origins: Mapping[str, str] | None = None) -> Table:
        """Takes a later state of `body`, and returns it as a later state of the whole table.

        `origins` gives each column's name in this document; by default it is the same.
        """
        if not self.non_data_rows:
            return table
        ids, columns = np.unique(self.non_data_rows), []
        for name in table.names:
            origin = name if origins is None else origins.get(name)
            if origin is not None and origin in self.table.columns:
                columns.append(self.table[origin].take(ids))
            else:
                columns.append(Column.of([None] * len(ids)))
        return table.apply(Patch(added=Rows(ids, tuple(columns))))


def plain_name(text: str) -> str:
    """Without what a person cannot see: padding, and the way in which an accent is stored."""
    return unicodedata.normalize("NFC", text.strip())


def column_names(headers: Sequence[str]) -> list[str]:
    """A distinct name for each header. The first of a repeated header keeps it."""
    headers = [plain_name(header) for header in headers]
    taken, seen, names = set(headers), Counter[str](), []
    for number, header in enumerate(headers, 1):
        seen[header] += 1
        name = header
        if not header or seen[header] > 1:
            name = f"{header} ({seen[header]})" if header else f"column {number}"
            while name in taken:
                name += "'"
            taken.add(name)
        names.append(name)
    return names


def text_column(cells: pl.Series) -> Column:
    """The column of these texts, with null for an empty one."""
    cells = cells.replace("", None) if (cells == "").any() else cells
    distinct = cells.drop_nulls().unique(maintain_order=True)
    if len(distinct) == len(cells):  # A key, for which the encoding below is slowest.
        return Column(tuple(distinct.to_list()), np.arange(len(cells), dtype=np.int32))
    codes = cells.cast(pl.Enum(distinct)).to_physical().cast(pl.Int32).fill_null(NULL)
    return Column(tuple(distinct.to_list()), codes.to_numpy())


def to_series(name: str, column: Column) -> pl.Series:
    return pl.Series(name, [*column.values, None], dtype=pl.String).gather(column.codes)


def checked_table(columns: Mapping[str, Column], file_bytes: int | None = None) -> Table:
    """The table of these columns, unless a cell is too long or repeats make too much text."""
    characters = 0
    for name, column in columns.items():
        lengths = np.fromiter(map(len, column.values), np.int64, len(column.values))
        limits.CELL_LENGTH.check(lengths.max(initial=0), f"column {quote(name)}")
        if file_bytes is not None:
            characters += int(lengths @ column.counts)
            limits.TEXT_EXPANSION.check(characters, file_bytes, f"column {quote(name)}")
    return Table.of(columns)
