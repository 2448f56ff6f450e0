"""CSV, TSV and their kin. A file is written in the manner of the one that was read."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import IO

import numpy as np
import polars as pl

from scrubgym.errors import ScrubgymError
from scrubgym.files import limits
from scrubgym.files.decode import decode
from scrubgym.files.dialect import (
    RowReader,
    declared_separator,
    find_quoting,
    find_separator,
    is_padded,
    sample,
    special_characters,
)
from scrubgym.files.document import Document, Quoting, text_column
from scrubgym.files.grid import Grid, frame_table
from scrubgym.files.header import SAMPLE_ROWS, TextRow, filled, find_header
from scrubgym.files.revision import Revision
from scrubgym.files.settings import ReadSettings
from scrubgym.wording import counted, listed, quote

_BATCH_CELLS = 500_000
_TITLE_LINES = 30
_LINE_END = re.compile(r"(?:\r\n?|\n)\Z")
_BATCH_CHARACTERS = 2**24
# A spreadsheet runs a cell that begins with one of these. A signed figure is harmless.
_FORMULA = r"^\s*(?:[=@].|[+-].*[A-Za-z(!|])"
_FIGURE = r"^\s*[+-][0-9.,]+(?:[eE][+-]?[0-9]+|\s?[A-Za-z%°]{1,4})\s*$"


def read_delimited(content: bytes, settings: ReadSettings, usual_separator: str = ",") -> Document:
    """Reads the table. `usual_separator` is the one to assume where no other is found."""
    text, encoding, has_bom, decoding_notes = decode(content, settings.encoding)
    text = text.removesuffix("\x1a")  # The end-of-file mark of DOS programs.
    declared = declared_separator(text)
    separator = settings.separator or declared or find_separator(text, settings, usual_separator)
    found = settings.model_copy(update={"encoding": encoding, "separator": separator})
    first_rows = sample(text, found) or list(islice(RowReader(text, found), 1))
    header = find_header(dict(list(enumerate(first_rows, 1))[bool(declared) :]), found, {})

    padded = is_padded(text, found, header)
    rows = RowReader(text, found, padded=padded)
    top = dict(enumerate(islice(rows, header.stop - 1), 1))
    if len(top) < header.stop - 1:
        raise ScrubgymError(f"it has no row {header[-1]} to take as the header")
    start, names = rows.offset, max((top[number] for number in header), key=len, default=[])
    first_rows = sample(text[start : start + 2**20], found, padded)
    width = _width(names, first_rows[: SAMPLE_ROWS // 2])
    limits.COLUMNS.check(width)
    body = None if padded else _read_regular(text[start:], found, width, len(content))
    notes = list(decoding_notes)
    if body is None:
        body = pl.concat(_batches(_even_rows(rows, found, width, len(content), notes), width))
    _check_named(names, body, len(top))

    grid = Grid(top, header, list(map(text_column, body)), header.stop + np.arange(len(body)), {})
    document, span = frame_table(grid, found)
    notes = [*document.notes, *_swallowed_rows(document, text, separator), *notes]
    if padded:
        notes.append("left out the space that follows each separator")
    line_end = _LINE_END.search(text[max(start - 2, 0) : start] if header else text[-2:])
    return replace(
        document,
        notes=tuple(notes),
        line_end=line_end[0] if line_end else "\n",
        # Excel takes UTF-8 without a mark for the local code page.
        has_bom=has_bom or encoding not in ("utf-8", "ascii"),
        quoting=Quoting() if padded or found.no_quotes else find_quoting(text, found, header, span),
    )


def _width(header: TextRow, rows: list[list[str]]) -> int:
    """How many fields a row has: as many as the header, give or take a trailing separator."""
    widths = [len(row) for row in rows if filled(row)]
    named = max((at for at, name in enumerate(header, 1) if name.strip()), default=0)
    usual = max(widths, key=widths.count, default=len(header))
    return usual if usual >= named and len(header) not in widths else len(header)


def _read_regular(
    text: str, settings: ReadSettings, width: int, file_bytes: int
) -> pl.DataFrame | None:
    """The rows as Polars reads them, if they are well-formed: it pads a short row in silence."""
    separator = re.escape(settings.separator or ",")
    field = f'[^"\\r\\n{separator}]*+'
    if '"' in text and not settings.no_quotes:
        field = f'(?:"[^"]*+(?:""[^"]*+)*+"|{field})'
    # Written out, a row of fields is matched twice as fast as with a counted repeat.
    row = separator.join([field] * width)
    if not (re.search(r"\S", text) and re.fullmatch(f"(?:{row}(?:\\r?\\n|\\Z)|\\r?\\n)*+", text)):
        return None
    if text[0] in "\ufeff\r\n":  # Polars would skip these.
        return None
    limits.check_shape(text.count("\n"), width, file_bytes)
    return pl.read_csv(
        text.encode(), has_header=False, separator=settings.separator or ",", schema=_schema(width)
    )


def _even_rows(
    rows: RowReader, settings: ReadSettings, width: int, file_bytes: int, notes: list[str]
) -> Iterator[list[str]]:
    """Each row at the table's width. One that does not have it may be shifted, so it is refused.

    A spare empty field is harmless if no row ends in an empty cell. Where one does, it may be such
    a cell, pushed out by a separator in an earlier one.
    """
    overlong, ends_empty = None, False
    for count, row in enumerate(rows):
        if len(row) == width:
            ends_empty = ends_empty or (not row[-1] and any(row))
            yield row
            continue
        limits.check_shape(count, width, file_bytes)
        spare = filled(row[width:])
        if filled(row) and (spare or not settings.ragged) and not _in_footer(rows, settings):
            if spare or len(row) < width:
                raise ScrubgymError(_uneven(rows, settings, len(row), width, spare > 0))
            if not overlong:
                overlong = _uneven(rows, settings, len(row), width, False)
                notes.append(f"left out spare separators at the end of rows, from line {rows.line}")
        yield [*row, *[""] * width][:width]
    if overlong and ends_empty:
        raise ScrubgymError(overlong)


def _in_footer(rows: RowReader, settings: ReadSettings) -> bool:
    later = (
        row for row in RowReader(rows.text, settings, rows.offset, strict=False) if filled(row)
    )
    return len(list(islice(later, settings.footer_rows))) < settings.footer_rows


def _uneven(rows: RowReader, settings: ReadSettings, fields: int, width: int, spare: bool) -> str:
    line = f"line {rows.line}, {quote(rows.record.strip(), 30)},"
    fault = f"{line} has {counted(fields, 'field')} where the table has {width}"
    lower = ", or --header-row if the header is further down" * (rows.line <= _TITLE_LINES)
    if spare:
        return f"{fault}; quote the cell that holds a separator, or give --separator{lower}"
    if fields < width and not _LINE_END.search(rows.record):  # It is the last, and unfinished.
        return (
            f"{fault}, so the file may be cut short; "
            "give --ragged to keep the row, or --footer-rows 1 to leave it out"
        )
    rest = list(islice(filter(filled, sample(rows.text[rows.offset :], settings)), _TITLE_LINES))
    if (
        len(rest) < _TITLE_LINES
        and all(2 * len(row) <= width for row in rest)
        and 2 * fields <= width
    ):
        return (
            f"{fault}, and no full row follows; give --footer-rows {len(rest) + 1} "
            "to leave out notes under the table, or --ragged if only empty last fields differ"
        )
    return (
        f"{fault}, so its cells may be shifted; "
        f"give --ragged if only empty last fields differ{lower}"
    )


def _batches(rows: Iterator[list[str]], width: int) -> Iterator[pl.DataFrame]:
    yield pl.DataFrame(schema=_schema(width))
    while batch := list(islice(rows, _BATCH_CELLS // max(width, 1))):
        columns = zip(_schema(width), zip(*batch, strict=True), strict=True)
        yield pl.DataFrame([pl.Series(name, cells, dtype=pl.String) for name, cells in columns])


def _schema(width: int) -> pl.Schema:
    return pl.Schema({str(at): pl.String() for at in range(width)})


def _check_named(header: TextRow, body: pl.DataFrame, above: int) -> None:
    for cells in body.get_columns()[len(header) :] if header else ():
        if len(rows := (cells.str.strip_chars() != "").arg_true()):
            raise ScrubgymError(
                f"row {rows[0] + above + 1} has {body.width} fields where the header has "
                f"{len(header)}; add the missing name, or give --header-row or --separator"
            )


def _swallowed_rows(document: Document, text: str, separator: str) -> Iterator[str]:
    """Two stray quotes make one cell of all the rows between them, and that is valid CSV."""
    table = document.table
    if len(table.names) > 1 and text.count("\n") > len(table) + 1 and '"' in text:
        for column in table.columns.values():
            suspects = [
                value
                for value in column.values
                if "\n" in value and value.count(separator) >= len(table.names) - 1
            ]
            if suspects:
                rows = document.row_numbers[column.holds(suspects)]
                yield (
                    f"a quoted cell in row {listed(rows)} spans lines that look like rows; "
                    "if they are, give --no-quotes"
                )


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

    fields = {}
    for at, (name, column) in enumerate(table.columns.items()):
        texts = pl.Series([*column.values, ""], dtype=pl.String)
        bare = quoting.columns.get(revision.source_columns.get(name, -1))
        # A lone empty cell is quoted, or its row would be a blank line.
        also = (texts == "") & lone | (bare is not None and ~texts.is_in(list(bare)))
        fields[str(at)] = _as_fields(texts, separator, also).gather(column.codes)
        if len(suspects := texts.gather(formula_like(texts))):
            rows = revision.row_numbers(column.holds(suspects.to_list()))
            notes += _formula_notes(suspects, f"column {quote(name)}, row {listed(rows)}")
    for batch in in_batches(pl.DataFrame(fields)):
        batch.write_csv(
            encoded := io.BytesIO(),
            include_header=False,
            separator=separator,
            line_terminator=document.line_end,
            quote_style="never",
        )
        file.write(encoded.getvalue())
    return notes


def in_batches(frame: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Slices to write out, since the text may be far larger than a frame that repeats a value."""
    longest = frame.select(pl.col(pl.String).str.len_bytes().max().fill_null(0) + 1).row(0)
    return frame.iter_slices(_BATCH_CHARACTERS // sum(longest) + 1)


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
