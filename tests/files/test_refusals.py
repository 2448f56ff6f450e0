import io
import random
import zipfile

import polars as pl
import pytest

from scrubgym.errors import ScrubgymError
from scrubgym.files import limits, read_table
from scrubgym.files.atomic import atomic_path
from scrubgym.files.formats import read_document


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "empty"),
        ("a.csv", b"\n ,\n", "empty"),
        ("a.csv", b"\xef\xbb\xbf", "empty"),
        ("a.csv", random.Random(0).randbytes(3000), "not a text file"),
        ("a.csv", b"a,b\n1,2\n3,x\0\n", "line 3 holds a NUL"),
        ("a.xlsb", b"anything", "use .xlsx or .csv"),
        ("a.xls", b"<html><table>", "web page"),
        ("a.csv.gz", b"anything", "not a whole .gz file"),
        ("a.json", b'[{"a": 1}, {"a"', "cut short"),
        ("a.json", b"[1, 2]", "record 1 is not"),
        ("a.json", b'{"rows": [{"a": 1}]}', 'under "rows"'),
        ("a.jsonl", b'{"a": 1, "a": 2}', "twice"),
        ("a.json", b"[" * 100_000, "levels of nesting"),
        ("a.json", b'{"a":' * 150 + b"1" + b"}" * 150, "levels of nesting"),
        ("a.csv", b"a," * 2000 + b"a\n", "2,000 columns"),
        ("a.csv", b"," * 5_000_000, "2,000 columns|empty"),
        ("a.csv", b"a,b\n1," + b"x" * 100_001, "100,000 characters"),
        ("a.csv", b"a,b\n1," + b"x" * 200_000, "100,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_in_one_line(read, name, content, cause):
    with pytest.raises(ScrubgymError, match=f"^cannot read .*{name}: .*({cause}).*$"):
        read(content, name)


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_truncated_binary_file_is_refused(read, write, name):
    whole = write(read("a,b\n1,2\n"), name)
    with pytest.raises(ScrubgymError, match="cut short"):
        read(whole[: len(whole) // 2], name)


@pytest.mark.parametrize("last", ["Zoë", "5€", "東京", "ok🧽", "Köln 東"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_that_is_cut_inside_its_last_character_is_refused(read, last, encoding):
    whole, before = (f"id,name\n1,{text}".encode(encoding) for text in (last, last[:-1]))
    for size in range(len(before) + 1, len(whole)):
        for named in (None, encoding):
            with pytest.raises(ScrubgymError, match=r"^cannot read .*may be cut short.*$"):
                read(whole[:size], encoding=named)


def test_windows_text_that_ends_in_an_accent_is_not_taken_for_cut(read):
    assert read("id,name\n1,café".encode("cp1252")).table["name"][0] == "café"
    assert read("id,name\n1,IRMÃ".encode("cp1252"), encoding="cp1252").table["name"][0] == "IRMÃ"


def test_a_codec_that_is_not_for_text_is_unknown(read):
    with pytest.raises(ValueError, match="hex is unknown"):
        read("a,b\n1,2\n", encoding="hex")


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as sparse:
        sparse.truncate(limits.FILE_BYTES.most + 1)
    with pytest.raises(ScrubgymError, match="1,000,000,000 bytes"):
        read_document(tmp_path / "big.csv")


def test_a_small_file_that_unpacks_past_a_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.UNPACKED_BYTES._replace(most=10_000))
    monkeypatch.setattr(limits, "CELLS", limits.CELLS._replace(most=10_000))
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 10_001)
    with pytest.raises(ScrubgymError, match="unpacked workbook"):
        read(packed.getvalue(), "a.xlsx")
    pl.DataFrame({"a": [0] * 10_001}).write_parquet(packed := io.BytesIO())
    with pytest.raises(ScrubgymError, match="10,000 cells"):
        read(packed.getvalue(), "a.parquet")


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_path(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_warning_about_a_tasks_file_is_safe_on_a_terminal(tmp_path, caplog):
    (path := tmp_path / "a\x1b[2J.csv").write_text("Title\x9b\n\nid,n\n1,2\n3,4\n")
    read_table(path)
    [warning] = caplog.messages
    assert "2J" in warning and "Title" in warning and warning.isprintable()
