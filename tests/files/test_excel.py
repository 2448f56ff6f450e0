"""Reading workbooks, and writing new ones."""

import datetime as dt
import io

import openpyxl
import pytest

from scrubgym.errors import ScrubgymError
from tests.files.making import opened, parts, values, workbook, zipped

DAY, YES_NO = "yyyy-mm-dd", '"TRUE";"TRUE";"FALSE"'


def tricky(options=None):
    def build(book, cover, sheet):
        sheet.write_formula("D2", "=1/0", None, "#DIV/0!")

    rows = [
        ["zip", "First_x0020_Name", "day", "ratio", "ok", "n"],
        [(2108, "00000"), " Zoë  Lee", (45000, DAY), None, (True, YES_NO), 1e-12],
        [
            (10001, "00000"),
            "a\nb",
            (45000.5, f"{DAY} hh:mm"),
            0.25,
            (False, YES_NO),
            (0.5, "hh:mm"),
        ],
    ]
    return workbook(build, options, cover=[["Export"], ["March"]], data=rows)


TRICKY = {
    "zip": ["02108", "10001"],
    "First_x0020_Name": [" Zoë  Lee", "a\nb"],
    "day": ["2023-03-15", "2023-03-15 12:00:00"],
    "ratio": ["#DIV/0!", "0.25"],
    "ok": ["true", "false"],
    "n": ["0.000000000001", "12:00:00"],
}


def test_a_cell_is_read_as_it_is_meant(read, write):
    document = read(tricky(), "in.xlsx")
    assert document.table.to_dict() == TRICKY
    assert b"\n02108," in write(document, "out.csv")


@pytest.mark.parametrize("ending", ["xls", "ods"])
def test_other_workbooks_are_read_alike_and_written_as_xlsx(read, write, libreoffice, ending):
    books = libreoffice(ending, new=tricky(), old=tricky({"date_1904": True}))
    document = read(books["new"], f"in.{ending}")
    assert document.table.to_dict() == TRICKY
    written = write(document, "out.xlsx")
    assert '"cover"' in write.notes[0] and "save the workbook as .xlsx" in write.notes[-1]
    assert read(written, "out.xlsx").table.to_dict() == TRICKY
    row = opened(written, data_only=True)["data"][2]
    assert (row[0].value, row[0].number_format, row[3].data_type) == (2108, "00000", "e")
    old = read(books["old"], f"in.{ending}")
    assert (old.epoch, old.table["day"][0]) == (dt.date(1904, 1, 1), "2027-03-16")
    with pytest.raises(ScrubgymError, match="cut short"):
        read(books["new"][:2000], f"in.{ending}")


@pytest.mark.parametrize(
    ("number", "code", "text"),
    [
        (21081234, r"00000\-0000", "02108-1234"),
        (123456, "[$-409]000", "123456"),
        (791234, r"\0#####", "0791234"),
        (5, '"A"0', "5"),
        (2108.5, "00000", "2108.5"),
        (1250, "#,##0", "1250"),
        (0.25, "0%", "0.25"),
        (1, DAY, "1900-01-01"),
        (1e10, DAY, "10000000000"),
        (1.5, "[h]:mm", "1 day, 12:00:00"),
    ],
)
def test_only_padding_and_dates_of_a_format_reach_the_text(read, number, code, text):
    assert read(workbook(s=[["a"], [(number, code)]]), "in.xlsx").table["a"][0] == text


def test_the_first_day_of_1900_is_serial_1(read, write):
    document = read(workbook(s=[["a"], [(1, DAY)], [(5, DAY)], [(6, DAY)]]), "in.xlsx")
    edits = ("a", 1, "1900-01-01"), ("a", 2, "1899-12-31")
    first = [dt.datetime(1900, 1, 1)]
    assert values(write(document, "out.xlsx", *edits))[1:] == [first, first, ["1899-12-31"]]
    assert values(write(read(write(document, "o.parquet"), "o.parquet"), "o.xlsx"))[1] == first


def test_the_sheet_is_chosen_and_a_conversion_names_what_it_lacks(read, write):
    content = workbook(
        cover=[["Export"], ["March"]], sums=[["a", "b"], [1, "=A2*2"]], more=[["c"], [5]]
    )
    document = read(content, "in.xlsx")
    assert 'read the sheet "sums"' in document.notes[0]
    write(document, "out.csv")
    assert '"cover", "more"' in write.notes[0] and "B2" in write.notes[1]
    for sheet in ("more", "3"):
        assert read(content, "in.xlsx", sheet=sheet).table.to_dict() == {"c": ["5"]}
    with pytest.raises(ScrubgymError, match='its sheets are "cover", "sums", "more"'):
        read(content, "in.xlsx", sheet="none")


def test_text_stays_text_in_a_sheet(read, write):
    texts = ["=1+1", "{=A1}", "http://localhost/x", "<r>&</r>", "007", "9007199254740993", "#N/A"]
    new = write(read("\n".join(["=h", *texts])), "out.xlsx")
    edits = [("=h", at, text) for at, text in enumerate(texts)]
    copy = write(read(write(read("=h" + "\nx" * 7), "in.xlsx"), "in.xlsx"), "out.xlsx", *edits)
    for written in (new, copy):
        cells = [(cell.value, cell.data_type) for [cell] in opened(written).active]
        assert cells == [(text, "s") for text in ["=h", *texts]]


def test_a_sheet_with_prefixes_and_no_addresses_is_read_and_edited(read, write):
    members = parts(workbook(s=[]))
    cell = '<x:c t="inlineStr"><x:is><x:t>{}</x:t></x:is></x:c>'.format
    members["xl/worksheets/sheet1.xml"] = (
        '<x:worksheet xmlns:x="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
        f"<x:sheetData><x:row>{cell('a')}{cell('b')}</x:row>"
        f"<x:row><x:c><x:v>1</x:v></x:c>{cell('x ')}</x:row></x:sheetData></x:worksheet>"
    )
    document = read(zipped(members), "in.xlsx")
    assert values(write(document, "out.xlsx", ("b", 0, "x"))) == [["a", "b"], [1, "x"]]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xlsx", b"a,b\n1,2\n", "name it .csv"),
        ("a.xlsx", zipped({"a.csv": "a,b"}), "name it .zip"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        (
            "a.ods",
            zipped({"content.xml": "", "META-INF/manifest.xml": "encryption-data"}),
            "password",
        ),
    ],
    ids=["text", "archive", "locked", "locked ods"],
)
def test_what_is_no_readable_workbook_is_called_what_it_is(read, name, content, cause):
    with pytest.raises(ScrubgymError, match=cause):
        read(content, name)


def test_text_that_looks_like_an_escape_stays_whichever_program_saved_it(read):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["First_x0020_Name"])  # Unlike Excel, openpyxl stores it as it is.
    book.save(content)
    for saved in (content.getvalue(), workbook(s=[["First_x0020_Name"]])):
        assert read(saved, "in.xlsx").headers == ("First_x0020_Name",)
