"""Excel output for Excel input is the same workbook, but for what changed."""

import datetime as dt
import re

import pytest

from scrubgym.errors import ScrubgymError
from scrubgym.files.excel.references import LAST_COLUMN, LAST_ROW, Axis, Shift
from tests.files.making import opened, parts, values, workbook, zipped

EURO, DAY = '#,##0.00 "€"', "dd.mm.yyyy"
SHEET = "xl/worksheets/sheet1.xml"
RESHAPING = {
    "remove": [1],
    "drop": ["mail"],
    "rename": {"qty": "count"},
    "insert": {"unit": ("qty", ["kg", "g", "l"])},
}


@pytest.fixture(scope="module")
def rich():
    """Orders in rows 4 to 7 of a sheet, with all that a workbook may attach to them."""

    def build(book, sheet, summary):
        sheet.merge_range("A1:F1", "March orders", book.add_format({"bold": True}))
        names = ["mail", "item", "qty", "price", "day", "total"]
        columns = [{"header": name} for name in names]
        sheet.add_table("A3:F7", {"name": "Orders", "columns": columns})
        for row, total in zip(range(4, 8), (10, 10, 0, 20), strict=True):
            sheet.write_url(f"A{row}", f"mailto:person{row}@example.org")
            sheet.write_formula(f"F{row}", f"=C{row}*D{row}", None, total)
        sheet.write("D6", "2,50", book.add_format({"bg_color": "yellow"}))
        sheet.write_comment("B5", "twice?")
        sheet.write_comment("B7", "urgent")
        sheet.set_row(6, options={"hidden": True})
        sheet.set_column("D:D", 30)
        sheet.data_validation("C4:C7", {"validate": "integer", "criteria": ">", "value": 0})
        rule = {"type": "formula", "criteria": "=$C4>3", "format": book.add_format({"italic": 1})}
        sheet.conditional_format("D4:D7", rule)
        chart = book.add_chart({"type": "column"})
        chart.add_series({"values": "='Q1 data'!$F$4:$F$7"})
        sheet.insert_chart("H10", chart)
        book.define_name("Prices", "='Q1 data'!$D$4:$D$7")
        formulas = ["=SUM('Q1 data'!F4:F7)", "=A1*2", "=SUM(Orders[qty])", "=SUM(Prices)"]
        formulas += ["='Q1 data'!B5", '="B5"&LOG10(10)']
        for row, pair in enumerate(zip(formulas, (40, 80, 11, 15, "Desk", "B51"), strict=True)):
            summary.write_formula(row, 0, pair[0], None, pair[1])

    rows = [[], [], []]
    rows += [[None, "Desk", 2, (5, EURO), (45000, DAY)]] * 2
    rows += [[None, "Lamp ", 3, None, "17 March 2023"], [None, "Sofa", 4, (5, EURO), (45003, DAY)]]
    return workbook(build, **{"Q1 data": rows, "summary": []})


REPAIRS = ("item", 2, "Lamp"), ("price", 2, "2.50"), ("day", 2, "2023-03-17")


def test_only_the_repaired_cells_change(read, write, rich):
    written = write(read(rich, "in.xlsx"), "out.xlsx", *REPAIRS)
    before, after = opened(rich)["Q1 data"], opened(written)["Q1 data"]
    changed = {
        new.coordinate: (new.value, new.number_format)
        for old, new in zip(sum(before, ()), sum(after, ()), strict=True)
        if (old.value, old.number_format) != (new.value, new.number_format)
    }
    assert changed == {
        "B6": ("Lamp", "General"),
        "D6": (2.5, EURO),
        "E6": (dt.datetime(2023, 3, 17), DAY),
    }
    assert after["D6"].fill.fgColor.rgb == "FFFFFF00" and after.row_dimensions[7].hidden
    old, new = parts(rich), parts(written)
    assert list(old) == list(new)
    assert all(old[name] == new[name] for name in old if re.search("chart|comment|vml|draw", name))
    assert old[SHEET].partition(b"</sheetData>")[2] == new[SHEET].partition(b"</sheetData>")[2]


def test_only_the_results_that_depend_on_a_repair_are_taken_out(read, write, rich):
    written = write(read(rich, "in.xlsx"), "out.xlsx", *REPAIRS)
    assert [row[5] for row in values(written, data_only=True)[3:]] == [10, 10, None, 20]
    assert values(written, 1, data_only=True) == [[None], [None], [11], [None], ["Desk"], ["B51"]]
    assert (
        len(write.notes) == 1 and 'F6, "summary"!A1, "summary"!A2, "summary"!A4' in write.notes[0]
    )
    assert "F6 have no saved result" in read(written, "out.xlsx").notes[-1]


def test_a_formula_is_never_overwritten(read, write, rich):
    written = write(read(rich, "in.xlsx"), "out.xlsx", ("total", 0, "11"))
    assert values(written) == values(rich) and "F4 are kept" in write.notes[0]


def test_all_that_is_attached_follows_its_cells(read, write, rich):
    written = write(read(rich, "in.xlsx"), "out.xlsx", *REPAIRS, **RESHAPING)
    book = opened(written)
    sheet = book["Q1 data"]
    assert [cell.value for cell in sheet[3]] == ["item", "count", "unit", "price", "day", "total"]
    assert [cell.value for cell in sheet[6]][:4] == ["Sofa", 4, "l", 5] and sheet.max_row == 6
    assert (sheet["A1"].value, str(sheet.merged_cells)) == ("March orders", "A1:F1")
    assert sheet["F6"].value == "=B6*D6" and sheet.row_dimensions[6].hidden
    assert {c.coordinate: c.comment.text for c in sum(sheet, ()) if c.comment} == {"A6": "urgent"}
    assert str(sheet.data_validations.dataValidation[0].sqref) == "B4:B6"
    [formatting] = sheet.conditional_formatting
    assert (str(formatting.sqref), formatting.rules[0].formula) == ("D4:D6", ["$B4>3"])
    table = sheet.tables["Orders"]
    assert table.ref == table.autoFilter.ref == "A3:F6"
    assert table.column_names == [cell.value for cell in sheet[3]]
    assert book.defined_names["Prices"].value == "'Q1 data'!$D$4:$D$6"
    assert b"$F$4:$F$6" in parts(written)["xl/charts/chart1.xml"]
    assert [cell for [cell] in values(written, 1)] == [
        *("=SUM('Q1 data'!F4:F6)", "=A1*2", "=SUM(Orders[count])", "=SUM(Prices)"),
        *("Desk", '="B5"&LOG10(10)'),
    ]
    told = " ".join(write.notes)
    assert "comments in B5" in told and "links in A4" in told and '"summary"!A5 referred' in told
    assert not any(b"example.org" in part for part in parts(written).values())


def test_libreoffice_opens_the_copy_and_works_out_the_formulas(read, write, rich, libreoffice):
    first = libreoffice("xlsx", rich=rich)["rich"]
    books = {}
    for name, content in (("ours", rich), ("theirs", first)):
        document = read(content, "in.xlsx")
        books[f"{name}_repaired"] = write(document, "out.xlsx", *REPAIRS)
        books[f"{name}_reshaped"] = write(document, "out.xlsx", *REPAIRS, **RESHAPING)
    for name, content in libreoffice("xlsx", **books).items():
        results = [47.5, 95, 11, 17.5] if "repaired" in name else [37.5, 75, 9, 12.5]
        assert [cell for [cell] in values(content, 1, data_only=True)] == [*results, "Desk", "B51"]
        sheet = opened(content)["Q1 data"]
        cell = sheet["B7" if "repaired" in name else "A6"]
        assert (cell.value, cell.comment.text) == ("Sofa", "urgent")
        assert sheet.row_dimensions[cell.row].hidden and str(sheet.merged_cells) == "A1:F1"
        assert any(name.startswith("xl/charts/") for name in parts(content))


def test_shared_formulas_and_new_rows_keep_their_meaning(read, write):
    rows = [["k", "n", "double"], ["a", 1, "=B2*2"], ["b", 2, "=B3*2"], ["c", 3, "=B4*2"]]
    members = parts(workbook(s=[*rows, ["Total", 6]]))
    shared = re.sub(rb"<f>B[34]\*2</f>", b'<f t="shared" si="0"/>', members[SHEET])
    members[SHEET] = shared.replace(b"<f>", b'<f t="shared" ref="C2:C4" si="0">')
    written = write(read(zipped(members), "in.xlsx"), "o.xlsx", remove=[0], append=["d", "4", None])
    assert values(written)[1:] == [
        ["b", 2, "=B2*2"],
        ["c", 3, "=B3*2"],
        ["d", 4, None],
        ["Total", 6, None],
    ]


def test_a_repair_is_stored_as_its_column_stores_values(read, write):
    rows = [["zip", "day"], [(2108, "00000"), (43000, DAY)], [" 02109", 43001]]
    document = read(workbook(options={"date_1904": True}, s=rows), "in.xlsx")
    assert (document.epoch, document.table["day"][0]) == (dt.date(1904, 1, 1), "2021-09-23")
    written = write(document, "out.xlsx", ("zip", 1, "02109"), ("day", 1, "2021-09-24"))
    assert [(cell.value, cell.number_format) for cell in opened(written).active[3]] == [
        (2109, "00000"),
        (dt.datetime(2021, 9, 24), DAY),
    ]


def test_a_date_or_number_in_a_new_notation_keeps_its_value(read, write):
    rows = [["day", "n"], [(45000, DAY), 1250], ["3 April 2023", 7]]
    edits = ("day", 0, "15/03/2023"), ("day", 1, "03/04/2023"), ("n", 0, "1.250,00")
    sheet = opened(write(read(workbook(s=rows), "in.xlsx"), "out.xlsx", *edits)).active
    assert [(sheet[at].value, sheet[at].number_format) for at in ("A2", "A3", "B2")] == [
        (dt.datetime(2023, 3, 15), r"dd\/mm\/yyyy"),
        (dt.datetime(2023, 4, 3), r"dd\/mm\/yyyy"),
        (1250, "#,##0.00"),
    ]


@pytest.mark.parametrize("text", ["First_x0020_Name", "_x005F_x0041_", "a\x01b\r\n", " 🧽 "])
def test_any_text_survives_in_a_repaired_cell(read, write, text):
    document = read(workbook(s=[["a"], ["x"]]), "in.xlsx")
    assert read(write(document, "out.xlsx", ("a", 0, text)), "out.xlsx").table["a"][0] == text


def test_macros_stay_in_xlsm_and_their_loss_is_told(read, write, tmp_path):
    (project := tmp_path / "vbaProject.bin").write_bytes(b"macros")
    content = workbook(lambda book, _: book.add_vba_project(project), s=[["a"], ["x"]])
    document = read(content, "in.xlsm")
    kept = parts(write(document, "out.xlsm"))
    assert kept["xl/vbaProject.bin"] == b"macros" and b"macroEnabled" in kept["[Content_Types].xml"]
    plain = parts(write(document, "out.xlsx"))
    assert "xl/vbaProject.bin" not in plain and b"macroEnabled" not in plain["[Content_Types].xml"]
    assert ".xlsm to keep them" in write.notes[0]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("SUM($A$2:D9,5:6,C:D)", "SUM($A$2:C8,4:5,B:C)"),
        ("A3+B1+B2:B9", "#REF!+#REF!+#REF!"),
        ("SUM(A3:A4,A2:A3,A:A)", "SUM(A3:A3,A2:A2,A:A)"),
        ("other!D9+'it''s'!D9+[1]it!D9+'IT''S'!D9", "other!D9+'it''s'!C8+[1]it!D9+'IT''S'!C8"),
        ('"D9"&"""D9"&ATAN2(1E5,D9)&my.D9&ZZZ9', '"D9"&"""D9"&ATAN2(1E5,C8)&my.D9&ZZZ9'),
        ("T[[#This Row],[D9]]+T[a'#]+T[gone]", "T[[#This Row],[D9]]+T[b'[]+#REF!"),
    ],
)
def test_references_move_as_in_a_spreadsheet(old, new):
    names = {"t": {"a#": "b[", "gone": None}}
    move = Shift("it's", Axis([3], [], LAST_ROW), Axis([2], [], LAST_COLUMN), names)
    assert move.formula(old, "it's") == new


def test_an_untouched_workbook_has_the_same_parts(read, write, rich):
    assert parts(write(read(rich, "in.xlsx"), "out.xlsx")) == parts(rich) and not write.notes


def test_fonts_within_a_repaired_cell_are_told_to_be_lost(read, write):
    def build(book, sheet):
        sheet.write_rich_string("A2", "very ", book.add_format({"bold": True}), "late ")

    write(read(workbook(build, s=[["a"]]), "in.xlsx"), "out.xlsx", ("a", 0, "very late"))
    assert write.notes == ["the text in A2 had several fonts, and now has one"]


def test_damage_in_another_sheet_is_one_line(read, write, rich):
    document = read(zipped(parts(rich) | {"xl/worksheets/sheet2.xml": "<worksheet>"}), "in.xlsx")
    with pytest.raises(ScrubgymError, match="cannot be copied"):
        write(document, "out.xlsx")
