"""From a file to a table."""

import os

from scrubgym.files.settings import ReadSettings
from scrubgym.table import Table


def read_table(
    path: str | os.PathLike[str], settings: ReadSettings | None = None
) -> tuple[Table, ReadSettings]:
    import polars as pl

    from scrubgym.table.frames import from_frame

    frame = pl.read_csv(os.fspath(path), infer_schema=False, null_values="", glob=False)
    return from_frame(frame), ReadSettings(encoding="utf-8", separator=",", header_row=1)
