"""Reading and writing tables as people save them. Polars is loaded only when a file is read."""

import logging
import os

from scrubgym.errors import ScrubgymError
from scrubgym.files.settings import ReadSettings
from scrubgym.table import Table
from scrubgym.wording import printable

__all__ = ["ReadSettings", "read_table"]


def read_table(
    path: str | os.PathLike[str],
    settings: ReadSettings | None = None,
    *,
    non_data_rows: bool = False,
) -> tuple[Table, ReadSettings]:
    """Returns the file's table, and the settings that read it, with what was found filled in.

    A row of units or totals is in the table only with `non_data_rows`. The reader's notes are
    logged. This is how a task is made from a user's file.
    """
    from scrubgym.files.formats import read_document  # Late, since it loads Polars.

    try:
        document = read_document(path, settings)
    except ScrubgymError as error:
        if settings or " --" not in str(error):
            raise
        raise ScrubgymError(f"{error} to `scrubgym clean`, and use the file it writes") from None
    for note in document.notes:
        logging.getLogger("scrubgym").warning("%s", printable(f"warning: {path}: {note}"))
    if non_data_rows or not document.non_data_rows:
        return document.table, document.settings
    return Table.of(document.body.columns), document.settings
