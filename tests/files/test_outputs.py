"""Compressed files, permissions, and a disk that fills."""

import bz2
import gzip
import lzma
import os
from pathlib import Path

import pyarrow as pa
import pytest

from scrubgym.errors import ScrubgymError
from scrubgym.files.atomic import atomic_path
from scrubgym.files.formats import output_suffix, split_name, write_document
from scrubgym.files.revision import Revision
from tests.files.making import parts, zipped

TEXT = "a;b\r\n1;Zoë\r\n".encode()
PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda content: pa.compress(content, "zstd", asbytes=True),
    "zip": lambda content: zipped({"data/t.csv": content, "__MACOSX/._t.csv": b"\0"}),
}


@pytest.mark.parametrize("ending", PACKERS)
def test_a_compressed_file_is_read_and_written(read, write, ending):
    packed, name = PACKERS[ending](TEXT), f"t.csv.{ending}"
    written = write(read(packed, name), name)
    assert written[:2] == packed[:2] and write(read(written, name)) == TEXT
    with pytest.raises(ScrubgymError, match="cut short"):
        read(packed[:-9], name)


def test_the_format_is_that_of_what_is_packed(read, write):
    assert read(gzip.compress(b'{"a": 1}'), "t.jsonl.gz").table.names == ("a",)
    assert read(gzip.compress(TEXT), "t.csv").table.names == ("a", "b")
    document = read(zipped({"x.tsv": "a,b\tc\n1\t2\n"}), "t.zip")
    assert parts(write(document, "o.zip")) == {"t.tsv": b"a,b\tc\n1\t2\n"}
    with pytest.raises(ScrubgymError, match=r'archive of "a.csv", "b.csv"'):
        read(zipped({"a.csv": TEXT, "b.csv": TEXT}), "t.zip")


def test_names_are_split_before_the_whole_ending():
    assert split_name(Path("q1.v2.CSV.gz")) == ("q1.v2", ".CSV.gz")
    assert split_name(Path("q1.v2.zip")) == ("q1.v2", ".zip")
    assert [output_suffix(Path(name)) for name in ("a.ods", "a.tsv.xz")] == [".xlsx", ".tsv.xz"]


@pytest.mark.parametrize(
    ("source", "old", "expected"),
    [(0o600, None, 0o600), (0o440, None, 0o640), (0o600, 0o666, 0o600), (0o644, 0o600, 0o600)],
)
def test_an_output_is_no_more_readable_than_its_input(tmp_path, source, old, expected):
    (given := tmp_path / "in.csv").touch()
    given.chmod(source)
    if old:
        (tmp_path / "out.csv").touch()
        (tmp_path / "out.csv").chmod(old)
    with atomic_path(tmp_path / "out.csv", [given, None]) as draft:
        assert draft.stat().st_mode & 0o777 == expected
    assert (tmp_path / "out.csv").stat().st_mode & 0o777 == expected


def test_another_group_gets_no_more_than_others(tmp_path):
    (given := tmp_path / "in.csv").touch(0o640)
    try:
        os.chown(given, -1, given.stat().st_gid + 1)
    except PermissionError:
        pytest.skip("this user cannot give a file to another group")
    with atomic_path(tmp_path / "out.csv", [given]) as draft:
        assert draft.stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("ending", ["csv", "json", "parquet", "xlsx", *PACKERS])
@pytest.mark.parametrize("rows", [1, 5000])
def test_a_full_disk_is_one_line(read, tmp_path, capfd, ending, rows):
    document = read("a,b\n" + "".join(f"{row**5},x\n" for row in range(rows)))
    with (
        pytest.raises(ScrubgymError, match=r"^cannot write .*: No space left on device$"),
        atomic_path(tmp_path / f"out.{ending}") as draft,
    ):
        draft.unlink()
        draft.symlink_to("/dev/full")
        write_document(Revision(document, document.table), draft)
    assert not list(tmp_path.iterdir()) and capfd.readouterr() == ("", "")
