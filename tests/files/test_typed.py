import datetime as dt
import io
from decimal import Decimal

import openpyxl
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from scrubgym.errors import ScrubgymError


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def cells(content):
    return list(openpyxl.load_workbook(io.BytesIO(content)).active.iter_rows())


def test_a_sheet_keeps_the_type_of_each_cell(read, write):
    rows = [
        ("zip", "n", "day", "ok"),
        ("00501", 1234.5678, dt.datetime(2024, 3, 1), True),
        (10001, "seven", "2 March 2024", False),
        ("02134", 3, dt.datetime(2024, 3, 3), None),
    ]
    document = read(workbook(data=[["Report"], [], *rows]), "in.xlsx")
    assert document.table["n"].cells() == ["1234.5678", "seven", "3"]
    written = write(document, "out.xlsx", ("n", 1, "7"), ("day", 1, "2024-03-02"))
    rows[2] = (10001, 7, dt.datetime(2024, 3, 2), False)
    assert [tuple(cell.value for cell in row) for row in cells(written)] == rows


def test_a_warning_names_the_sheets_and_formulas_that_the_output_lacks(read):
    content = workbook(
        cover=[["Export"], ["March"]], sums=[["a", "b"], [1, "=A2*2"]], more=[["c"], [5]]
    )
    sheets, formulas = read(content, "in.xlsx").notes
    assert 'read the sheet "sums"' in sheets and '"more"' in sheets
    assert "B2" in formulas
    for sheet in ("more", "3"):
        assert read(content, "in.xlsx", sheet=sheet).table.to_dict() == {"c": ["5"]}
    with pytest.raises(ScrubgymError, match='its sheets are "cover", "sums", "more"'):
        read(content, "in.xlsx", sheet="none")


def test_text_stays_text_in_a_sheet(read, write):
    texts = ["=1+1", "{=A1}", "http://localhost/x", "<r>&</r>", "007", "9007199254740993"]
    written = cells(write(read("\n".join(["=h", *texts])), "out.xlsx"))
    assert [(cell.value, cell.data_type) for [cell] in written] == [
        (t, "s") for t in ["=h", *texts]
    ]


def test_parquet_keeps_its_types_around_a_repair(read, write):
    frame = pl.DataFrame(
        {
            "id": [9007199254740993, None],
            "ratio": pl.Series([0.1, float("nan")], dtype=pl.Float32),
            "price": [Decimal("2.40"), Decimal("3.10")],
            "at": [dt.datetime(2024, 3, 1, 9, 30, tzinfo=dt.UTC), None],
            "tags": [["a"], []],
            "city": pl.Series(["bern", "Bern"], dtype=pl.Categorical),
        }
    )
    frame.write_parquet(saved := io.BytesIO())
    document = read(saved.getvalue(), "in.parquet")
    written = write(document, "out.parquet", ("id", 1, "5"), ("city", 0, "Bern"))
    expected = frame.with_columns(pl.col("id").fill_null(5), city=pl.col("city").last())
    assert_frame_equal(pl.read_parquet(written), expected)
    assert document.opaque == {"tags"}


def test_json_keeps_digits_key_order_and_absent_keys(read, write):
    lines = '{"id": 9007199254740993, "x": 2.40, "tags": [1]}\n{"x": "3,5", "id": null}\n'
    written = write(read(lines, "in.jsonl"), "out.jsonl", ("x", 1, "3.5"))
    assert written.decode() == lines.replace('"3,5"', "3.5")
