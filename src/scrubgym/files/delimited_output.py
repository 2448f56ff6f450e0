"""Writing CSV, TSV and their kin, in the manner of the file that was read."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from scrubgym.files.document import Document
from scrubgym.files.quoting import as_fields
from scrubgym.table import Table
from scrubgym.wording import listed, quote

# A spreadsheet runs a cell that begins with one of these. A signed figure is harmless.
_FORMULA = r"^\s*(?:[=@].|[+-].*[A-Za-z(!|])"
_FIGURE = r"^\s*[+-][0-9.,]+(?:[eE][+-]?[0-9]+|\s?[A-Za-z%°]{1,4})\s*$"


def write_delimited(document: Document, table: Table, path: Path, separator: str) -> list[str]:
    """Always as UTF-8, which can hold whatever a repair has written. Returns notes."""
    quoting, lone = document.quoting, len(table.names) == 1
    headers = pl.Series(document.headers * (document.settings.header_row != 0), dtype=pl.String)
    notes, fields = list(_formula_notes(headers, "in the header")), {}
    for at, (name, column) in enumerate(table.columns.items()):
        texts = pl.Series([*column.values, ""], dtype=pl.String)
        bare = quoting.columns.get(at)
        # A lone empty cell is quoted, or its row would be a blank line.
        also = (texts == "") & lone | (bare is not None and ~texts.is_in(list(bare)))
        fields[str(at)] = as_fields(texts, separator, also).gather(column.codes)
        if len(suspects := texts.gather(formula_like(texts))):
            rows = document.row_numbers[table.ids[column.holds(suspects.to_list())]]
            notes += _formula_notes(suspects, f"column {quote(name)}, row {listed(rows)}")
    names = as_fields(headers, separator, headers.is_in(list(quoting.headers)))
    first_line = separator.join(names) + document.line_end if len(names) else ""
    with path.open("wb") as file:
        file.write(first_line.encode("utf-8-sig" if document.has_bom else "utf-8"))
        file.flush()
        pl.DataFrame(fields).write_csv(
            file,
            include_header=False,
            separator=separator,
            line_terminator=document.line_end,
            quote_style="never",
        )
    return notes


def formula_like(cells: pl.Series) -> pl.Series:
    """The positions of the cells that a spreadsheet may run when it opens a CSV file."""
    suspects = cells.str.contains(_FORMULA).arg_true()
    return suspects.filter(~cells.gather(suspects).str.contains(_FIGURE))


def _formula_notes(texts: pl.Series, where: str) -> Iterator[str]:
    for at in formula_like(texts)[:1]:
        yield f"a spreadsheet may run {quote(texts[at])} as a formula, and it is kept ({where})"
