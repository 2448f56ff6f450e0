"""A table together with all that is needed to write it back as it came."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from scrubgym.files import limits
from scrubgym.files.quoting import Quoting
from scrubgym.files.settings import ReadSettings
from scrubgym.table import Column, Patch, Table
from scrubgym.table.column import Indices
from scrubgym.table.frames import from_series, to_series
from scrubgym.wording import quote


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
    typed: Mapping[str, pl.Series | Sequence[Any]] = field(default_factory=dict)
    """The columns as a typed source holds them. An unchanged cell is written from here."""
    opaque: frozenset[str] = frozenset()
    """Columns, such as lists, whose text only stands for their values. They cannot be repaired."""
    number_formats: Mapping[str, Sequence[str]] = field(default_factory=dict)
    record_keys: Sequence[Sequence[str]] = ()
    """The keys of each JSON record, in its own order."""
    line_end: str = "\n"
    has_bom: bool = False
    """Whether text output begins with a byte-order mark."""
    quoting: Quoting = field(default_factory=Quoting)
    suffix: str = ""

    @cached_property
    def body(self) -> Table:
        """The table without its non-data rows."""
        return self.table.apply(self._without_non_data_rows)

    def with_non_data_rows(self, table: Table) -> Table:
        """A later state of `body` as a later state of the whole table."""
        return table.apply(self._without_non_data_rows.inverse())

    @cached_property
    def _without_non_data_rows(self) -> Patch:
        return self.table.removal(np.array(self.non_data_rows)) if self.non_data_rows else Patch()

    # Former names, until their last users have moved.
    places = property(lambda self: self.row_numbers)
    asides = property(lambda self: self.non_data_rows)
    marked = property(lambda self: self.has_bom)
    with_asides = with_non_data_rows

    def changed(self, table: Table, name: str) -> Indices:
        """The positions at which a later state of the table has another text in this column."""
        before, after = self.table[name], table[name]
        if before is after:
            return np.empty(0, dtype=np.int64)
        differs = to_series(name, before).gather(table.ids).ne_missing(to_series(name, after))
        return np.flatnonzero(differs.to_numpy())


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


def text_column(name: str, cells: pl.Series) -> Column:
    """The column of these texts, with null for an empty one."""
    if (cells.str.len_bytes() > limits.CELL_LENGTH.most).any():
        longest = cells.str.len_chars().sort(descending=True, nulls_last=True)[0]
        limits.CELL_LENGTH.check(longest, f"column {quote(name)}")
    return from_series(cells.replace("", None) if (cells == "").any() else cells)
