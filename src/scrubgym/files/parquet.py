"""Parquet."""

import io
from pathlib import Path

import polars as pl

from scrubgym.errors import ScrubgymError
from scrubgym.files import limits
from scrubgym.files.document import Document
from scrubgym.files.typed import from_polars, to_polars
from scrubgym.table import Table


def read_parquet(content: bytes) -> Document:
    try:
        scan = pl.scan_parquet(io.BytesIO(content))
        limits.check_shape(scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
        frame = scan.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise ScrubgymError("it is not a whole Parquet file; it may be cut short") from None
    if not frame.width:
        raise ScrubgymError("it is empty")
    return from_polars(frame)


def write_parquet(document: Document, table: Table, path: Path) -> list[str]:
    frame, notes = to_polars(document, table)
    with path.open("wb") as file:
        frame.write_parquet(file)
    return notes
