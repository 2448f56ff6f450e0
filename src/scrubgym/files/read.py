"""From a file to a table, for tasks that are made from a user's file."""

import logging
import os

from scrubgym.errors import ScrubgymError
from scrubgym.files.settings import ReadSettings
from scrubgym.table import Table


def read_table(
    path: str | os.PathLike[str], settings: ReadSettings | None = None, *, asides: bool = False
) -> tuple[Table, ReadSettings]:
    """The file's table, and the settings that read it, with what was found filled in.

    A row of units or totals is in the table only with `asides`. The reader's notes are logged.
    """
    from scrubgym.files.formats import read_document  # Late, since it loads Polars.

    try:
        document = read_document(path, settings)
    except ScrubgymError as error:
        if settings or " --" not in str(error):
            raise
        raise ScrubgymError(f"{error} to `scrubgym clean`, and use the file it writes") from None
    for note in document.notes:
        logging.getLogger("scrubgym").warning("warning: %s: %s", path, note)
    if asides or not document.non_data_rows:
        return document.table, document.settings
    return Table.of(document.body.columns), document.settings
