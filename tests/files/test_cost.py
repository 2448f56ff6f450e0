"""Memory follows what a file holds, not the area over which it is spread nor its repeats."""

import gzip
import json
import re
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest

from scrubgym.errors import ScrubgymError
from tests.files.making import parquet, parts, workbook, zipped

ROWS = [["id", "city", "n"], *([at, "Bern" if at else "Bern ", at % 7] for at in range(7000))]
LONG = "word " * 19_999 + "x"
# The peak of a new process counts from its parent's, unless it is read from here.
CLEAN_ALL = """
import sys
from pathlib import Path
from scrubgym.cleaner import Cleaning
from scrubgym.errors import ScrubgymError

for path in map(Path, sys.argv[1:]):
    try:
        cleaning = Cleaning(path)
        cleaning.repair()
        cleaning.save(path.with_stem(f"{path.stem}-out"))
        print(len(cleaning.table))
    except ScrubgymError as error:
        print("refused" if "past the limit" in str(error) else error)
print(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
"""


def repeated(text, rows):
    return pa.DictionaryArray.from_arrays(np.zeros(rows, "int32"), [text])


def with_coloured_cells():
    """An empty cell with a style in the last column of each row. XlsxWriter is slow at that."""
    members = parts(workbook(s=[[("id", "0"), "city", "n"], *ROWS[1:]]))
    name = "xl/worksheets/sheet1.xml"
    members[name] = re.sub(
        rb'(<row r="(\d+)".*?)</row>', rb'\1<c r="XFD\2" s="1"/></row>', members[name]
    )
    return zipped(members)


@pytest.mark.skipif(sys.platform != "linux", reason="the peak is read from /proc")
def test_small_files_that_spread_or_repeat_are_cleaned_or_refused_in_500_mb(tmp_path):
    lists = pa.ListArray.from_arrays(np.arange(42_001), repeated(LONG, 42_000))
    records = (json.dumps({"id": at, f"key {at % 1900}": "v"}) for at in range(20_000))
    cases = {
        "last_row.xlsx": (workbook(lambda _, s: s.write("A1048576", "x"), s=ROWS[:21]), "21"),
        "last_cell.xlsx": (workbook(lambda _, s: s.write("XFD1048576", "x"), s=ROWS[:21]), "21"),
        "coloured.xlsx": (with_coloured_cells(), "7000"),
        "keys.jsonl": ("\n".join(records).encode(), "refused"),
    }
    for name, column, outcome in (
        ("600_mb", repeated(LONG, 6000), "6000"),
        ("padded", repeated(f"{LONG} ", 1500), "1500"),
        ("4_gb", repeated(LONG, 42_000), "refused"),
        ("lists", lists, "refused"),
    ):
        table = pa.table({"id": np.arange(len(column)), "text": column})
        cases[f"{name}.parquet"] = parquet(table, store_schema=False), outcome
    for name, (content, _) in cases.items():
        (tmp_path / name).write_bytes(content)
    command = [sys.executable, "-c", CLEAN_ALL, *cases]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    *outcomes, kilobytes = run.stdout.splitlines()
    assert outcomes == [outcome for _, outcome in cases.values()]
    assert int(kilobytes) < 500_000


def test_what_would_expand_without_bound_is_refused(read):
    wide = ",".join(map("c{}".format, range(1900))) + "\n" + "x," * 1899 + "x" + "\n" * 50_000
    for name, content, limit in (
        ("a.csv.gz", gzip.compress(b"x" * 11_000_000, 9), "10,000,000 unpacked bytes"),
        ("a.csv.gz", gzip.compress(b"1\n" * 1_600_000), "1,500,000 rows"),
        ("a.parquet", parquet(pa.table({"a": repeated("x", 1_600_000)})), "1,500,000 rows"),
        ("a.csv", wide, "3,000,000 cells"),
    ):
        with pytest.raises(ScrubgymError, match=f"past the limit of {limit}"):
            read(content, name)
