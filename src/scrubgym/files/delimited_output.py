"""Writing CSV, TSV and their kin, in the manner of the file that was read."""

import io
from collections.abc import Iterator
from typing import IO

import numpy as np
import polars as pl

from scrubgym.files.dialect import special_characters
from scrubgym.files.revision import Revision
from scrubgym.wording import listed, quote

_BATCH_CHARACTERS = 2**24
# A spreadsheet runs a cell that begins with one of these. A signed figure is harmless.
_FORMULA = r"^\s*(?:[=@].|[+-].*[A-Za-z(!|])"
_FIGURE = r"^\s*[+-][0-9.,]+(?:[eE][+-]?[0-9]+|\s?[A-Za-z%°]{1,4})\s*$"


def write_delimited(revision: Revision, file: IO[bytes], separator: str) -> list[str]:
    """Always as UTF-8, which can hold whatever a repair has written. Returns notes."""
    document, table = revision.document, revision.table
    quoting, lone = document.quoting, len(table.names) == 1
    notes: list[str] = []
    lines = ""
    for row in revision.header_rows():
        names = pl.Series(row, dtype=pl.String)
        notes += _formula_notes(names, "in the header")
        quoted = _as_fields(names, separator, names.is_in(list(quoting.headers)))
        lines += separator.join(quoted) + document.line_end
    file.write(lines.encode("utf-8-sig" if document.has_bom else "utf-8"))

    fields, longest_row = {}, 1
    for at, (name, column) in enumerate(table.columns.items()):
        texts = pl.Series([*column.values, ""], dtype=pl.String)
        bare = quoting.columns.get(revision.source_columns.get(name, -1))
        # A lone empty cell is quoted, or its row would be a blank line.
        also = (texts == "") & lone | (bare is not None and ~texts.is_in(list(bare)))
        fields[str(at)] = _as_fields(texts, separator, also).gather(column.codes)
        longest_row += int(np.max(texts.str.len_bytes().to_numpy())) + 1
        if len(suspects := texts.gather(formula_like(texts))):
            rows = revision.row_numbers(column.holds(suspects.to_list()))
            notes += _formula_notes(suspects, f"column {quote(name)}, row {listed(rows)}")
    # In batches, since the text may be far larger than the table, which holds each value once.
    for batch in pl.DataFrame(fields).iter_slices(_BATCH_CHARACTERS // longest_row + 1):
        batch.write_csv(
            encoded := io.BytesIO(),
            include_header=False,
            separator=separator,
            line_terminator=document.line_end,
            quote_style="never",
        )
        file.write(encoded.getvalue())
    return notes


def _as_fields(texts: pl.Series, separator: str, also: pl.Series) -> pl.Series:
    """The texts as CSV fields: quoted where they need it, and `also` where that says."""
    wanted = (texts.str.contains_any(special_characters(separator)) | also).arg_true()
    if not len(wanted):
        return texts
    quoted = '"' + texts.gather(wanted).str.replace_all('"', '""', literal=True) + '"'
    return texts.clone().scatter(wanted, quoted)


def formula_like(cells: pl.Series) -> pl.Series:
    """The positions of the cells that a spreadsheet may run when it opens a CSV file."""
    suspects = cells.str.contains(_FORMULA).arg_true()
    return suspects.filter(~cells.gather(suspects).str.contains(_FIGURE))


def _formula_notes(texts: pl.Series, where: str) -> Iterator[str]:
    for at in formula_like(texts)[:1]:
        yield f"a spreadsheet may run {quote(texts[at])} as a formula, and it is kept ({where})"
