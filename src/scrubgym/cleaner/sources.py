"""What can be cleaned: a file, a Polars frame or a pandas frame."""

import os
import sys
from collections.abc import Mapping
from typing import Any

import polars as pl
from pydantic import ValidationError

from scrubgym.errors import ScrubgymError, invalid
from scrubgym.files import ReadSettings
from scrubgym.files.document import Document
from scrubgym.files.formats import read_document
from scrubgym.files.revision import Revision
from scrubgym.files.typed import from_polars, to_polars
from scrubgym.table import Table
from scrubgym.table.rules import CellType


def read_settings(given: Mapping[str, Any]) -> ReadSettings:
    try:
        return ReadSettings(**given)
    except ValidationError as error:
        raise invalid(error) from None


def open_source(source: Any, settings: ReadSettings) -> Document:
    if isinstance(source, str | os.PathLike):
        return read_document(source, settings)
    if isinstance(source, pl.DataFrame):
        return from_polars(source)
    if _is_pandas(source):
        from scrubgym.files.pandas_frames import from_pandas

        return from_pandas(source)
    kind = type(source).__name__
    raise ScrubgymError(f"cannot clean a {kind}: give a path, or a Polars or pandas DataFrame")


def frame_like(
    source: Any,
    document: Document,
    table: Table,
    *,
    origins: Mapping[str, str] | None = None,
    types: Mapping[str, CellType] | None = None,
) -> tuple[Any, list[str]]:
    """The table as a pandas frame if the source is one, else as a Polars frame; and notes.

    `origins` and `types` are those of a `Revision`.
    """
    revision = Revision(document, table, origins, types)
    if not _is_pandas(source):
        frame, notes = to_polars(revision)
        return frame, [*document.conversion_notes, *notes]
    from scrubgym.files.pandas_frames import to_pandas

    return to_pandas(source, revision)


def _is_pandas(source: object) -> bool:
    return "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame)
