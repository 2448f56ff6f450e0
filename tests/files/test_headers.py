import pytest

from scrubgym.errors import ScrubgymError
from tests.files.making import values, workbook

BODY = "North,1,2,3,4\nSouth,5,6,7,8\n"
QUARTERS = ["region", "2023 Q1", "2023 Q2", "2024 Q1", "2024 Q2"]
TWO_ROWS = {
    ",2023,,2024,\nregion,Q1,Q2,Q1,Q2\n": QUARTERS,
    "region,2023,,2024,\n,Q1,Q2,Q1,Q2\n": QUARTERS,
    "region,2023,2023,2024,2024\nregion,Q1,Q2,Q1,Q2\n": QUARTERS,
    "area,in,,out,\n,2023,2024,2023,2024\n": ["area", "in 2023", "in 2024", "out 2023", "out 2024"],
    ",in,,out,\narea,a,b,c,d\n": ["area", "in a", "in b", "out c", "out d"],
    "area,in,,out,\n,a,b,c,d\n": ["area", "in a", "in b", "out c", "out d"],
    ",x,,,\n,in,,out,\nk,a,b,a,b\n": ["k", "x in a", "x in b", "x out a", "x out b"],
}
TABLE = "id,name,amount\n1,Ann,5\n2,Bo,6\n"


@pytest.mark.parametrize(("header", "names"), TWO_ROWS.items())
def test_a_header_of_several_rows_is_read_whole_and_written_back(read, write, header, names):
    for title in ("", "Sales,,,,\n\n"):
        document = read(title + header + BODY)
        assert list(document.table.names) == names and len(document.table) == 2
        assert write(document).decode() == header + BODY
    assert list(read(write(document, "o.parquet"), "o.parquet").table.names) == names
    assert write(read(write(document, "o.xlsx"), "o.xlsx")).decode() == header + BODY


def test_the_flags_say_which_rows_are_the_header(read):
    content = ",2023,,2024,\nregion,Q1,Q2,Q1,Q2\n" + BODY
    for settings in ({"header_row": 2}, {"header_rows": 1}):
        assert read(content, **settings).table.names[3] == "Q1 (2)"
    assert read("T\nname,city\nNom,Ville\nAnn,Bern\n", header_rows=2).table.names[0] == "name Nom"


def test_a_group_keeps_its_label_when_its_columns_change(read, write):
    content = ",2023,,2024,\nregion,Q1,Q2,Q1,Q2\n" + BODY
    changes = {"drop": ["2023 Q1"], "rename": {"2024 Q2": "late"}}
    header = [[None, "2023", "2024", None], ["region", "Q2", "Q1", "late"]]
    assert write(read(content), **changes).startswith(b",2023,2024,\nregion,Q2,Q1,late\n")
    book = read(write(read(content), "in.xlsx"), "in.xlsx")
    assert values(write(book, "out.xlsx", **changes))[:2] == header


def test_a_merged_cell_says_how_far_a_label_reaches(read):
    def build(book, sheet):
        sheet.merge_range("A1:D1", "Staff")
        sheet.merge_range("B2:C2", "Contact")

    rows = [[], [], ["name", "phone", "mail", "age"], ["Ann", "031 22", "a@x", 3]]
    names = read(workbook(build, s=rows), "in.xlsx").table.names
    assert names == ("name", "Contact phone", "Contact mail", "age")


@pytest.mark.parametrize(
    "above",
    [
        "Exported,2024-01-01,\n\n",
        "Note: provisional, see annex, page 3\n\n",
        "Source: ONS,2024\nUnit: EUR,net\n,,\n",
        "Sales,,March\n,,\n",
        "# Exported in March\n",
        "Exported by:,Ann,\n,,\n",
    ],
)
def test_a_note_that_is_set_apart_is_not_the_header(read, above):
    assert read(above + TABLE).table == read(TABLE).table


@pytest.mark.parametrize(
    ("content", "row"),
    [
        ("Exported,2024-01-01,\n" + TABLE, 2),
        ("Provisional, see annex, and the notes\n" + TABLE, 2),
        ("Made by Ann, Bo, Cy, Di\n" + TABLE, 2),
        ("Source: ONS,2024\nname,age\nAnn,3\nBo,4\n", 2),
        ("Exported by:,Ann,\nname,city,land\nBo,Bern,CH\nCy,Graz,AT\n", 2),
        (",Staff list,\nname,city,land\nBo,Bern,CH\nCy,Graz,AT\n", 2),
        ("Sales,,\nland,2024-01,2024-02\nCH,1,2\n", 2),
        (",,Contact,\nid,name,phone,mail\n1,Ann,x,y\n", 2),
        ("who,scores,,\nname,math,art,music\nAnn,1,2,3\n", 2),
        ("Exported by Ann, for Bo\nname,age\nAnn,3\nBo,4\n", 2),
        ("Exported,3 March 2025\nname,age\nAnn,3\nBo,4\n", 2),
        ("Staff list\n\nage\n3\n4\n5\n", 3),
    ],
)
def test_a_header_in_doubt_is_refused_with_the_flag(read, content, row):
    with pytest.raises(ScrubgymError, match=f"give --header-row {row}"):
        read(content)
    assert read(content, header_row=row).row_numbers[0] == row + 1


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("Sales,,\nland,2019,2020\nCH,1,2\n", "land"),
        ("name,age\nAnn,unknown\nBo,3\nCy,4\n", "name"),
        ("name,age,size\nAnn,n/a,n/a\nBo,3,4\n", "name"),
        ("name,city,\nAnn,Bern,CH\nBo,Graz,AT\n", "name"),
        ("name,city\n\nAnn,Bern\nBo,Graz\n", "name"),
        (",value\nA,1\nB,2\n", "column 1"),
        ("q,q,r,r\nyes,no,yes,no\nyes,yes,no,no\n", "q"),
        ("t,x,y\ns,m,kg\n1,2,3\n4,5,6\n", "t"),
    ],
)
def test_an_odd_first_row_of_data_casts_no_doubt(read, content, first):
    document = read(content)
    assert document.table.names[0] == first and not document.header_rows


def test_a_file_without_a_header_is_doubted(read):
    assert "--header-row 0" in read("1,Ann,2.5\n2,Bo,3.5\n3,Cy,1\n").notes[0]


def test_a_note_that_passes_for_the_header_is_doubted(read):
    assert "--header-row 2" in read("Report,Sales\nname,age\nAnn,3\nBo,4\nCy,5\n").notes[0]
    assert not read("name,age\nAnn,unknown\nBo,4\nCy,5\n").notes
