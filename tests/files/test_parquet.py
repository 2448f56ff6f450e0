import datetime as dt
import io
import uuid
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from scrubgym.errors import ScrubgymError
from tests.files.making import parquet

INDIA = dt.timezone(dt.timedelta(hours=5, minutes=30))
INDEXES = {
    "default": pd.RangeIndex(3),
    "named range": pd.RangeIndex(2020, 2023, name="year"),
    "unnamed range": pd.RangeIndex(10, 40, 10),
    "days": pd.DatetimeIndex(["2025-01-01", "2025-01-05", "2025-01-06"], name="day"),
    "levels": pd.MultiIndex.from_arrays([["a", "a", "b"], [1, 2, 1]], names=["k", None]),
}


def frame(index):
    columns = {
        "n": pd.array([1, None, 3], dtype="Int16"),
        "size": pd.Categorical(["low", "high ", "high"], ["low", "mid", "high", "high "], True),
        "month": pd.period_range("2024-01", periods=3, freq="M"),
        "band": pd.interval_range(0, 3),
        "at": pd.date_range("2024-03-01 09:30", periods=3, tz=INDIA),
        "name": pd.array(["a", None, "c"], dtype="string"),
    }
    made = pd.DataFrame(columns).set_axis(index)
    made.attrs["source"] = "ledger"
    return made


@pytest.mark.parametrize("index", INDEXES.values(), ids=INDEXES)
def test_pandas_gets_its_frame_back(read, write, index):
    source = frame(index)
    document = read(source.to_parquet(), "in.parquet")
    assert document.table["month"][0] == "2024-01"
    assert document.table["at"][0] == "2024-03-01 09:30:00+05:30"
    edits = ("n", 1, "2"), ("size", 1, "high"), ("at", 2, "2024-03-01 09:30:00+05:30")
    expected = source.copy()
    expected.iloc[1, :2], expected.iloc[2, 4] = [2, "high"], source.iloc[0, 4]
    written = write(document, "out.parquet", *edits)
    pd.testing.assert_frame_equal(result := pd.read_parquet(io.BytesIO(written)), expected)
    assert result.attrs == source.attrs and not write.notes
    assert pq.read_schema(io.BytesIO(written)) == pq.read_schema(io.BytesIO(source.to_parquet()))

    written = write(document, "out.parquet", *edits, remove=[0], rename={"n": "m"}, drop=["band"])
    expected = expected.iloc[1:].rename(columns={"n": "m"}).drop(columns="band")
    if index is INDEXES["default"]:
        expected = expected.reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(written)), expected)


def test_a_type_that_gives_way_is_told_and_still_opens(read, write):
    document = read(frame(INDEXES["default"]).to_parquet(), "in.parquet")
    written = write(document, "out.parquet", ("n", 1, "many"), ("size", 0, "tiny"))
    result = pd.read_parquet(io.BytesIO(written))
    assert result["n"].tolist() == ["1", "many", "3"]
    assert result["size"].cat.ordered and result["size"].cat.categories[-1] == "tiny"
    assert "no longer fits int16" in write.notes[0] and "come last" in write.notes[1]


def test_arrow_types_and_metadata_stay(read, write):
    fields = [
        pa.field("wide", pa.decimal256(50, 2), metadata={"unit": "EUR"}),
        pa.field("json", pa.json_()),
        pa.field("id", pa.uuid()),
        pa.field("map", pa.map_(pa.string(), pa.int8())),
        pa.field("inner", pa.list_(pa.timestamp("ms", "+05:30"))),
        pa.field("bytes", pa.binary()),
        pa.field("view", pa.string_view()),
        pa.field("key", pa.string(), nullable=False),
    ]
    cells = [
        Decimal("1" * 45),
        '{"a": 1}',
        uuid.UUID(int=7).bytes,
        [("k", 1)],
        [0],
        b"\xff",
        "v",
        "k",
    ]
    schema = pa.schema(fields, {"owner": "finance"})
    table = pa.table(
        [pa.array([c] * 2, f.type) for c, f in zip(cells, fields, strict=True)], schema=schema
    )
    content = parquet(table, compression="gzip")
    document = read(content, "in.parquet")
    assert document.opaque == {"json", "id", "map", "inner", "bytes"}
    assert document.table["json"][0] == '{"a": 1}'
    written = pq.ParquetFile(io.BytesIO(write(document, "out.parquet")))
    assert written.read().equals(pq.read_table(io.BytesIO(content)), check_metadata=True)
    assert written.metadata.row_group(0).column(0).compression == "GZIP"
    result = pq.read_table(
        io.BytesIO(write(document, "o.pq", ("wide", 0, "2.5"), ("key", 0, None)))
    )
    assert result["wide"].type == fields[0].type and result["wide"][0].as_py() == Decimal("2.50")
    assert result["key"].to_pylist() == [None, "k"]
    for name in ("out.csv", "out.json", "out.xlsx"):
        assert read(write(document, name), name).table["id"][0] == str(uuid.UUID(int=7))


def test_other_encodings_and_an_empty_table_are_read(read, write):
    far = dt.datetime(9999, 12, 31)
    table = pa.table({"a": ["x", None, "x"], "end": [far, None, dt.datetime(2024, 1, 1)]})
    options = {"use_dictionary": False, "column_encoding": {"a": "DELTA_BYTE_ARRAY"}}
    content = parquet(table, use_deprecated_int96_timestamps=True, store_schema=False, **options)
    document = read(content, "in.parquet")
    assert pq.read_table(io.BytesIO(write(document, "out.parquet"))).equals(table)
    document = read(parquet(table[:0]), "in.parquet")
    assert pq.read_table(io.BytesIO(write(document, "out.parquet"))).equals(table[:0])


def test_damage_inside_is_not_called_cut_short(read):
    content = parquet(pa.table({"a": list(range(1000))}))
    with pytest.raises(ScrubgymError, match="Parquet data is damaged"):
        read(content[:4] + b"\xff" * 200 + content[204:], "in.parquet")


def test_a_date_of_infinity_is_passed_through(read, write):
    table = pa.table({"until": pa.array([2**31 - 1, 0], pa.date32()), "n": [1, 2]})
    document = read(parquet(table), "in.parquet")
    assert pq.read_table(io.BytesIO(write(document, "out.parquet"))).equals(table)
    assert write(document, "out.jsonl").startswith(b'{"until": "infinity", "n": 1}')


def test_labels_of_several_levels_may_be_renamed(read, write):
    document = read(pd.DataFrame({("a", "x"): [1], ("a", "y"): [2]}).to_parquet(), "in.parquet")
    written = write(document, "out.parquet", rename={"('a', 'x')": "z"})
    assert pd.read_parquet(io.BytesIO(written))["z"].tolist() == [1]
