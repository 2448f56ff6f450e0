"""Typed sources keep their types, and columns are written in the types that are asked for."""

import datetime as dt
import io
import json
from decimal import Decimal

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import scrubgym
from scrubgym.files import ReadSettings
from scrubgym.files.formats import frame_like, open_source
from scrubgym.files.revision import Revision
from scrubgym.table.rules import CellType
from tests.files.making import opened, revised, values

TEXT = (
    "zip;n;price;day;at;ok;big\n"
    "02108;1.250;1.234,50 €;03/04/2025;2025-01-02 10:30;yes;0,12345678901234567891\n"
    "10001;;2,00 €;25/04/2025;2025-01-03;no;1\n"
)
TYPES = {
    "zip": CellType("text"),
    "n": CellType("integer", decimal=","),
    "price": CellType("number", decimal=","),
    "day": CellType("date", "day_first"),
    "at": CellType("date"),
    "ok": CellType("boolean"),
    "big": CellType("number", decimal=","),
}
RESHAPING = {
    "remove": [0],
    "append": ["9", "z", "1.5"],
    "drop": ["b"],
    "rename": {"a": "first"},
    "insert": {"new": ("a", ["p", "q"])},
}


def cleaned(frame, *edits, types=None, **changes):
    document = open_source(frame, ReadSettings())
    table, origins = revised(document, *edits, **changes)
    return frame_like(frame, Revision(document, table, origins, types))


def test_asked_types_reach_parquet_and_frames(read, write):
    expected = pl.DataFrame(
        {
            "zip": ["02108", "10001"],
            "n": [1250, None],
            "price": [1234.5, 2.0],
            "day": [dt.date(2025, 4, 3), dt.date(2025, 4, 25)],
            "at": [dt.datetime(2025, 1, 2, 10, 30), dt.datetime(2025, 1, 3)],
            "ok": [True, False],
            "big": [Decimal("0.12345678901234567891"), Decimal(1)],
        }
    )
    document = read(TEXT)
    assert_frame_equal(pl.read_parquet(write(document, "o.parquet", types=TYPES)), expected)
    as_text = read(write(document, "o.parquet"), "in.parquet")
    assert_frame_equal(pl.read_parquet(write(as_text, "o.parquet", types=TYPES)), expected)
    frame = pl.DataFrame(document.table.to_dict())
    assert_frame_equal(cleaned(frame, types=TYPES)[0], expected)
    from_pandas, notes = cleaned(frame.to_pandas(), types=TYPES)
    assert [dtype.kind for dtype in from_pandas.dtypes] == list("OifMMbO") and not notes
    assert from_pandas["n"].tolist() == [1250, pd.NA]


def test_asked_types_reach_json_and_excel_with_their_look(read, write):
    document = read(TEXT)
    record = json.loads(write(document, "o.json", types=TYPES))[0]
    assert list(record.values())[:6] == [
        "02108",
        1250,
        1234.5,
        "2025-04-03",
        "2025-01-02 10:30:00",
        True,
    ]
    as_text = read(write(document, "o.xlsx", types={"n": TYPES["zip"]}), "in.xlsx")
    for source in (document, as_text):
        written = write(source, "o.xlsx", types=TYPES)
        day, at = dt.datetime(2025, 4, 3), dt.datetime(2025, 1, 2, 10, 30)
        assert values(written)[1] == [
            "02108",
            1250,
            1234.5,
            day,
            at,
            True,
            "0,12345678901234567891",
        ]
        formats = [cell.number_format for cell in opened(written).active[2]]
        assert formats[1:4] == ["#,##0", '#,##0.00" €"', r"dd\/mm\/yyyy"]


def test_a_text_that_is_not_of_the_type_is_kept_and_told(read, write):
    document, types = read("n,m\n1,a\n12 kg,b\n"), {"n": CellType("integer")}
    assert pl.read_parquet(write(document, "o.parquet", types=types))["n"].to_list() == [
        "1",
        "12 kg",
    ]
    assert write.notes == ['column "n" holds text that is no integer: "12 kg"']
    assert values(write(document, "o.xlsx", types=types))[1:] == [[1, "a"], ["12 kg", "b"]]
    assert "12 kg" in write.notes[0]


def test_a_stored_number_is_not_read_with_the_mark_of_the_texts_beside_it(read, write):
    document = read('{"n": 1.234}\n{"n": "1.500"}\n{"n": "2,5"}', "in.jsonl")
    written = write(document, "o.parquet", types={"n": CellType("number", decimal=",")})
    assert pl.read_parquet(written)["n"].to_list() == [1.234, 1500, 2.5]


def test_a_source_that_has_the_type_keeps_its_width(read, write):
    frame = pl.DataFrame({"a": pl.Series([1], dtype=pl.Int8), "b": [Decimal("2.40")], "c": [7]})
    types = {"a": CellType("integer"), "b": CellType("number"), "c": CellType("text")}
    assert_frame_equal(cleaned(frame, types=types)[0], frame.with_columns(c=pl.lit("7")))


def test_json_keeps_digits_key_order_and_absent_keys(read, write):
    lines = '{"id": 9007199254740993, "x": 2.40, "tags": [1]}\n{"x": "3,5", "id": null}\n'
    written = write(read(lines, "in.jsonl"), "out.jsonl", ("x", 1, "3.5"))
    assert written.decode() == lines.replace('"3,5"', "3.5")


@pytest.mark.parametrize("source", ["csv", "jsonl", "parquet", "xlsx"])
@pytest.mark.parametrize("output", ["csv", "json", "parquet", "xlsx"])
def test_every_writer_follows_new_rows_and_columns(read, write, source, output):
    records = read('{"a": 1, "b": "x", "c": 0.5}\n{"a": 2, "b": "y", "c": null}', "in.jsonl")
    document = read(write(records, f"in.{source}"), f"in.{source}")
    table = read(write(document, f"o.{output}", **RESHAPING), f"o.{output}").table
    assert table.to_dict() == {"first": ["2", "9"], "new": ["p", "q"], "c": [None, "1.5"]}


def test_frames_follow_new_rows_and_columns():
    frame = pl.DataFrame({"a": [1, 2], "b": ["x", "y"], "c": [0.5, None]})
    expected = pl.DataFrame({"first": [2, 9], "new": ["p", "q"], "c": [None, 1.5]})
    assert_frame_equal(cleaned(frame, **RESHAPING)[0], expected)
    result = cleaned(frame.to_pandas(), **RESHAPING)[0]
    pd.testing.assert_frame_equal(result, expected.to_pandas().set_axis([1, 2]))


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2025-01-01", periods=40, name="day"),
        pd.RangeIndex(1985, 2025),
        pd.MultiIndex.from_product([["a", "b"], range(20)]),
    ],
    ids=["days", "years", "levels"],
)
def test_a_pandas_index_counts_when_rows_are_compared(index, tmp_path):
    serials = [f"S{1000 + at}" for at in (*range(39), 38)]
    frame = pd.DataFrame({"serial": serials, "city": ["Bern", "Basel"] * 19 + ["Bern"] * 2})
    assert len(scrubgym.clean(frame, "thorough", rules={"drop_duplicates": True})) == 39
    frame.index = index
    pd.testing.assert_frame_equal(
        scrubgym.clean(frame, "thorough", rules={"drop_duplicates": True}), frame, check_freq=False
    )
    frame.to_parquet(path := tmp_path / "in.parquet")
    assert len(scrubgym.clean(path, "thorough", rules={"drop_duplicates": True})) == 40
    repeated = frame.iloc[[*range(39), 38]]
    assert scrubgym.clean(repeated, "thorough", rules={"drop_duplicates": True}).index.equals(
        index[:39]
    )


def test_a_polars_frame_in_parquet_keeps_its_types_around_a_repair(read, write):
    frame = pl.DataFrame(
        {
            "id": [9007199254740993, None],
            "ratio": pl.Series([0.1, float("nan")], dtype=pl.Float32),
            "price": [Decimal("2.40"), Decimal("3.10")],
            "at": [dt.datetime(2024, 3, 1, 9, 30, tzinfo=dt.UTC), None],
            "tags": [["a"], []],
            "city": pl.Series(["bern", "Bern"], dtype=pl.Categorical),
            "size": pl.Series(["L", "S"], dtype=pl.Enum(["S", "M", "L"])),
            "note": ["", "x "],
            "none": [None, None],
        }
    )
    frame.write_parquet(saved := io.BytesIO())
    document = read(saved.getvalue(), "in.parquet")
    assert document.opaque == {"tags"}
    assert_frame_equal(frame_like("in.parquet", Revision(document, document.table))[0], frame)
    edits = ("id", 1, "5"), ("city", 0, "Bern"), ("size", 1, "M"), ("note", 1, "x")
    expected = frame.with_columns(
        pl.col("id").fill_null(5),
        pl.col("size").replace("S", "M"),
        pl.col("note").str.strip_chars(),
        city=pl.col("city").last(),
    )
    assert_frame_equal(pl.read_parquet(write(document, "out.parquet", *edits)), expected)
    assert pl.read_parquet(write(document, "out.parquet", ("size", 1, "XL")))["size"][1] == "XL"
