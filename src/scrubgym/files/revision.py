"""A later state of a document's table, as every writer needs to see it."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from scrubgym.files.document import Document
from scrubgym.files.values import as_text, read_as
from scrubgym.table import Table
from scrubgym.table.column import Indices, Mask
from scrubgym.table.rules import CellType
from scrubgym.wording import listed, quote

NEW_ROW = -1


class Revision:
    """Tells which cells, rows and columns of a table came from a document, and which are new.

    `origins` gives, for each column that came from the document, its name there; by default
    columns are matched by name. `types` gives the columns that are to be written in a type,
    and `formatted` those whose texts are in a declared format, which a workbook is to show.
    """

    def __init__(
        self,
        document: Document,
        table: Table,
        origins: Mapping[str, str] | None = None,
        types: Mapping[str, CellType] | None = None,
        formatted: Mapping[str, CellType] | None = None,
    ) -> None:
        self.document, self.table = document, table
        if origins is None:
            origins = {name: name for name in table.names if name in document.table.columns}
        self.origins = {name: origins[name] for name in table.names if name in origins}
        indices = {name: at for at, name in enumerate(document.table.names)}
        self.source_columns = {name: indices[origin] for name, origin in self.origins.items()}
        """For each column that came from the document, its position there."""
        self.source_rows: Indices = np.where(table.ids < len(document.table), table.ids, NEW_ROW)
        """For each row, its position in the document's table, or `NEW_ROW`."""
        self.types = {
            name: cell_type
            for name, cell_type in (types or {}).items()
            if name in table.columns and self.origins.get(name) not in document.opaque
        }
        self.formatted = formatted or {}
        self._converted: dict[str, list[Any]] = {}

    def source(self, name: str) -> Any:
        """The column's values in a typed source, or None."""
        return self.document.typed.get(self.origins[name]) if name in self.origins else None

    def changed(self, name: str) -> Indices:
        """The positions whose cell is new, or has another text than in the document."""
        after = self.table[name]
        if name not in self.origins or not len(self.document.table):
            return np.arange(len(after))
        before = self.document.table[self.origins[name]]
        if before is after:
            return np.empty(0, dtype=np.int64)
        differs = before.take(self.source_rows).differs(after)
        return np.flatnonzero(differs | (self.source_rows == NEW_ROW))

    def keeps_name(self, name: str) -> bool:
        return self.origins.get(name) == name

    def header(self, name: str) -> str:
        """The column's header on one line: the file's own, unless it is renamed or new."""
        return self.document.headers[self.source_columns[name]] if self.keeps_name(name) else name

    def distinct_headers(self) -> list[str]:
        """The headers for a format in which none may be empty or repeated."""
        headers = [self.header(name) or name for name in self.table.names]
        return headers if len(set(headers)) == len(headers) else list(self.table.names)

    def header_rows(self) -> list[list[str]]:
        """The rows of the header, of which there are as many as the document had."""
        if self.document.settings.header_row == 0:
            return []
        if not self.document.header_rows:
            return [[self.header(name) for name in self.table.names]]
        rows = []
        for cells in self.document.header_rows:
            row, previous = [], ""
            for name in self.table.names:
                text, label = cells[self.source_columns[name]] if name in self.origins else ("", "")
                # A group whose first column is gone keeps its label.
                row.append(text or (label if label != previous else ""))
                previous = label
            rows.append(row)
        for at, name in enumerate(self.table.names):
            if not self.keeps_name(name):
                next((row for row in reversed(rows) if row[at]), rows[-1])[at] = name
        return rows

    def converted(self, name: str) -> list[Any]:
        """Each distinct text of a column of `types` in that type, or as it is if it is none."""
        if name not in self._converted:
            cell_type, source = self.types[name], self.source(name)
            # The text of a stored number has a point, whatever the cells beside it have.
            stored = () if source is None or cell_type.decimal == "." else source
            numbers = {as_text(value) for value in stored if type(value) is not str}
            pointed = cell_type._replace(decimal=".")
            self._converted[name] = [
                read_as(text, pointed if text in numbers else cell_type)
                for text in self.table[name].values
            ]
        return self._converted[name]

    def type_notes(self) -> Iterator[str]:
        """A line for each column in which `converted` met a text that is not of the type."""
        for name, values in self._converted.items():
            wanted = self.types[name].type
            texts = [quote(value) for value in values if type(value) is str]
            if texts and wanted != "text":
                yield f"column {quote(name)} holds text that is no {wanted}: {listed(texts, 3)}"

    def row_numbers(self, rows: Mask) -> list[object]:
        """The numbers that these rows had in the file, for a message."""
        sources = self.source_rows[rows]
        numbers = self.document.row_numbers[sources[sources != NEW_ROW]].tolist()
        return [*numbers, *["new"] * int((sources == NEW_ROW).any())]
