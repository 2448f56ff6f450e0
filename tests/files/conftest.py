import numpy as np
import pytest

from scrubgym.files import ReadSettings
from scrubgym.files.formats import read_document, write_document
from scrubgym.table import Patch


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


@pytest.fixture(scope="session")
def read(folder):
    """The document in a file of this content."""

    def read(content, name="in.csv", **settings):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_document(folder / name, ReadSettings(**settings))

    return read


@pytest.fixture(scope="session")
def write(folder):
    """The bytes that a document is written as, after `(column, position, text)` edits."""

    def write(document, name="out.csv", *edits):
        table = document.table
        for column, position, text in edits:
            table = table.apply(Patch.of(table.edit(column, np.array([position]), [text])))
        write_document(document, table, folder / name)
        return (folder / name).read_bytes()

    return write
