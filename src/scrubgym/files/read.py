"""From a file to a table."""

import os

from scrubgym.files.settings import ReadSettings
from scrubgym.table import Table


def read_table(
    path: str | os.PathLike[str], settings: ReadSettings | None = None
) -> tuple[Table, ReadSettings]:
    """The file's table, and the settings that read it, with what was found filled in."""
    from scrubgym.files.formats import read_document  # Late, since it loads Polars.

    document = read_document(path, settings)
    return document.table, document.settings
