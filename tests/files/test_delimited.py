import pytest

from scrubgym.errors import ScrubgymError
from scrubgym.files import read_table
from scrubgym.files.formats import write_document
from scrubgym.files.revision import Revision

TIDY = 'id,name,amount\n01,Zoë,1204.75\n02,"Lee, Ann",\n03,Otto,-8.25\n'
CELLS = {
    "id": ["01", "02", "03"],
    "name": ["Zoë", "Lee, Ann", "Otto"],
    "amount": ["1204.75", None, "-8.25"],
}
PLAIN = "id|name|amount\n01|Zoë|1204.75\n02|Lee, Ann|\n03|Otto|-8.25\n"
SAVED = {
    "tidy": TIDY,
    "pipes": PLAIN,
    "semicolons": PLAIN.replace("|", ";"),
    "tabs": PLAIN.replace("|", "\t"),
    "declared separator": "sep=;\n" + PLAIN.replace("|", ";"),
    "utf-8 with a mark": TIDY.encode("utf-8-sig"),
    "utf-16": TIDY.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + TIDY).encode("utf-16-be"),
    "windows-1252": TIDY.encode("cp1252"),
    "windows line ends": TIDY.replace("\n", "\r\n"),
    "old mac line ends": TIDY.replace("\n", "\r"),
    "mixed line ends": TIDY.replace("\n", "\r\n", 2),
    "no last line end": TIDY.rstrip(),
    "dos end mark": TIDY + "\x1a",
    "empty rows": "\n" + TIDY.replace("\n02", "\n\n,,\n  \n02") + "\n,,\n",
    "title": "Sales, March\n\n" + TIDY,
    "title from a spreadsheet": "Sales,,\n,,\n" + TIDY,
    "title with no gap": "Sales\n" + TIDY,
    "trailing separator": TIDY.replace("\n", ",\n"),
    "trailing separator in the rows": TIDY.replace("\n", ",\n").replace(",\n", "\n", 1),
    "padded header": TIDY.replace("id,name,", " id,name ,"),
    "padded separators": 'id, name, amount\n01, Zoë, 1204.75\n02, "Lee, Ann", \n03, Otto, -8.25\n',
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_has_the_cells_of_the_tidy_one(read, content):
    assert read(content).table.to_dict() == CELLS


@pytest.mark.parametrize(
    ("content", "cause", "settings", "cells"),
    [
        (
            "a;b,c\n1;2,3\n",
            "--separator semicolon",
            {"separator": ";"},
            {"a": ["1"], "b,c": ["2,3"]},
        ),
        (
            "a,b\n1\n2,3\n",
            "line 2.*--ragged",
            {"ragged": True},
            {"a": ["1", "2"], "b": [None, "3"]},
        ),
        ("a,b\n1,2\n3", "cut short.*--footer-rows", {"footer_rows": 1}, {"a": ["1"], "b": ["2"]}),
        (
            'a,b\n1,"x\n',
            "never closed.*--no-quotes",
            {"no_quotes": True},
            {"a": ["1"], "b": ['"x']},
        ),
        (
            "a,b\n1,2\n3,4\n5,6\n\nSource: ONS\nProvisional\n",
            "--footer-rows 2",
            {"footer_rows": 2},
            {"a": ["1", "3", "5"], "b": ["2", "4", "6"]},
        ),
        ("x\n1,5\n2,5\n", "--separator tab", {"separator": "tab"}, {"x": ["1,5", "2,5"]}),
        ("# a, b\n# c\nx,y\n1,2\n", "--header-row", {"header_row": 3}, {"x": ["1"], "y": ["2"]}),
        ("a\nb,c\nd,e\n", "--header-row 2", {"header_row": 2}, {"b": ["d"], "c": ["e"]}),
        ("a\n1\n".encode("utf-16-le"), "--encoding", {"encoding": "utf-16-le"}, {"a": ["1"]}),
    ],
)
def test_an_ambiguous_file_names_the_flag_that_settles_it(read, content, cause, settings, cells):
    with pytest.raises(ScrubgymError, match=cause):
        read(content)
    assert read(content, **settings).table.to_dict() == cells


def test_a_row_with_a_field_too_many_is_never_shifted(read):
    for settings in ({}, {"ragged": True}):
        with pytest.raises(ScrubgymError, match='line 3, "2,Lee, Ann", has 3 fields'):
            read("id,name\n1,Otto\n2,Lee, Ann\n3,Zoë\n", **settings)


def test_a_spare_separator_is_harmless_unless_it_may_have_pushed_out_an_empty_cell(read):
    document = read("city,n\nBern,4\nGraz,7,\nPisa,2\n")
    assert document.table["n"].cells() == ["4", "7", "2"] and "line 3" in document.notes[0]
    with pytest.raises(ScrubgymError, match=r"line 2.*may be shifted"):
        read("city,n,note\nGraz,1,250,\nBern,4,\nPisa,2,late\n")


def test_all_that_is_left_out_or_assumed_is_told(read):
    document = read("Sales,,\n\nid,name,\n1,Zoë,\n\n2,Otto,\n".encode("cp1252"))
    told = " ".join(document.notes)
    assert all(part in told for part in ('"Sales"', "row 5", "unnamed column", "Windows-1252"))
    assert document.row_numbers.tolist() == [4, 6]


def test_a_header_of_figures_is_doubted(read):
    assert "--header-row 0" in read("1,2\n3,4\n").notes[0]
    assert not read("1,2\n3,4\n", header_row=0).notes and not read("land,2019\nA,4\n").notes


def test_rows_that_two_stray_quotes_swallow_are_reported(read):
    assert "--no-quotes" in read('id,size\n1,"big\n2,bolt\n3,5"\n4,nut\n').notes[0]


def test_an_accent_late_in_a_long_file_is_read(read):
    text = "city\n" + "Bern\n" * 50_000 + "Zürich\n"
    for encoding in ("utf-8", "cp1252"):
        assert read(text.encode(encoding)).table["city"][-1] == "Zürich"


@pytest.mark.parametrize(
    "content",
    [
        "a,a,,Net Pay,net_pay\n1,2,3,4,5\n",
        "name\nanna\nnina\n",
        "a;b\r\n1,5;x\r\n",
        "\ufeffa\tb\n1\t2\n",
        '"zip","n"\n"00501","1"\n"10001",""\n',
        '"zip","n"\n"00501",1\nNA,2\n"10001",NA\n',
        'zip,n\n"00501",1\n"10001",\n,3\n"02134",4\n',
        " a ,b\n1,2\n",
        "a,b\n",
    ],
)
def test_an_untouched_file_comes_back_byte_for_byte(read, write, content):
    assert write(read(content)) == content.encode()


def test_a_repaired_cell_is_quoted_as_its_column_is(read, write):
    document = read('"city",n\n"bern",1\n"Basel",2\n')
    assert write(document, "o.csv", ("city", 0, "Bern")) == b'"city",n\n"Bern",1\n"Basel",2\n'


def test_the_separator_changes_only_with_the_ending(read, write):
    assert write(read("a\tb\n1\t2\n", "in.tsv"), "out.csv") == b"a,b\n1,2\n"
    assert write(read("a;b\n1;2\n"), "out.tsv") == b"a\tb\n1\t2\n"
    assert write(read("a\tb\n1\t2\n"), "out.csv") == b"a\tb\n1\t2\n"


def test_a_formula_is_kept_and_reported_and_a_negative_number_is_not(read, folder):
    document = read("=a,n\nx,-8.25\n=SUM(A1:A2),-3 kg\n")
    header, cell = write_document(Revision(document, document.table), folder / "out.csv")
    assert '"=a"' in header
    assert '"=SUM(A1:A2)"' in cell and "row 3" in cell
    assert "\n=SUM(A1:A2),-3 kg\n" in (folder / "out.csv").read_text()


@pytest.mark.parametrize(
    ("first", "last", "set_aside"),
    [
        ("a,1,2", "Total,9,", (3,)),
        (",kg,(cm)", "d,1,2", (0,)),
        (",kg,", "Grand total:,9,12", (0, 3)),
        ("a,1,2", "Total,Paris,2", ()),
        ("Total,1,2", "Total,9,2", ()),
        ("a,kg,2", "d,1,2", ()),
        (",N/A,-", "d,1,2", ()),
        ("a,1,2", "name,weight,height", (3,)),
    ],
)
def test_rows_of_units_and_totals_are_set_aside(read, first, last, set_aside):
    document = read(f"name,weight,height\n{first}\nb,3,4\nc,5,6\n{last}\n")
    assert document.non_data_rows == set_aside
    assert len(document.notes) == len(set_aside)
    assert document.with_non_data_rows(document.body) == document.table


def test_a_task_is_made_from_the_data_rows_and_says_so(tmp_path, caplog):
    (path := tmp_path / "t.csv").write_text("name,n\na,1\nb,2\nTotal,3\n")
    assert read_table(path)[0].to_dict() == {"name": ["a", "b"], "n": ["1", "2"]}
    assert "row 4 holds totals" in caplog.text
    path.write_text("a;b,c\n1;2,3\n")
    with pytest.raises(ScrubgymError, match="--separator semicolon to `scrubgym clean`"):
        read_table(path)
