import shutil
import subprocess

import pytest

from scrubgym.files import ReadSettings
from scrubgym.files.formats import read_document, write_document
from scrubgym.files.revision import Revision
from tests.files.making import revised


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
    """The bytes that a document is written as after `revised`. The notes go to `write.notes`."""

    def write(document, name="out.csv", *edits, types=None, **changes):
        table, origins = revised(document, *edits, **changes)
        write.notes = write_document(Revision(document, table, origins, types), folder / name)
        return (folder / name).read_bytes()

    return write


@pytest.fixture(scope="session")
def libreoffice(tmp_path_factory):
    """Opens workbooks, given by name, in LibreOffice, and returns each as saved with an ending."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice (soffice) is not on the path")
    profile = tmp_path_factory.mktemp("profile")

    def convert(ending, **books):
        folder = tmp_path_factory.mktemp("books")
        for name, content in books.items():
            (folder / f"{name}.xlsx").write_bytes(content)
        command = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless"]
        command += ["--convert-to", ending, "--outdir", folder / "out", *folder.glob("*.xlsx")]
        subprocess.run(command, check=True, capture_output=True, timeout=300)
        return {name: (folder / "out" / f"{name}.{ending}").read_bytes() for name in books}

    return convert
