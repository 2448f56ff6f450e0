import csv
import io
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from scrubgym.errors import ScrubgymError
from tests.files.making import revised

TEXTS = st.text(st.sampled_from("ab1 0.,;|\t\"'\r\n\\=#é家\ufeff\u2028"), max_size=5)
# The first column is a name, so that no row is empty and none looks like units or a total.
GRIDS = (
    st.integers(1, 4)
    .flatmap(
        lambda width: st.lists(
            st.lists(TEXTS, min_size=width, max_size=width), min_size=1, max_size=6
        )
    )
    .map(lambda rows: [["key", *"wxyz"[: len(rows[0])]], *(["name", *row] for row in rows)])
)
DIALECTS = st.fixed_dictionaries(
    {
        "delimiter": st.sampled_from(",;|\t"),
        "lineterminator": st.sampled_from(["\n", "\r\n", "\r"]),
        "quoting": st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    }
)


def saved(grid, lineterminator="\n", **dialect):
    lines = []
    for row in grid:
        # With this terminator, the writer quotes either line break.
        csv.writer(line := io.StringIO(), lineterminator="\r\n", **dialect).writerow(row)
        lines.append(line.getvalue()[:-2] + lineterminator)
    return "".join(lines)


def columns(grid):
    return {name: [cell or None for cell in cells] for name, *cells in zip(*grid, strict=True)}


@given(GRIDS, DIALECTS, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_table_is_read_cell_for_cell(read, grid, dialect, encoding):
    assert read(saved(grid, **dialect).encode(encoding)).table.to_dict() == columns(grid)


@given(GRIDS, DIALECTS, st.sampled_from(["utf-8", "utf-8-sig"]))
def test_an_untouched_file_comes_back_as_it_was(read, write, grid, dialect, encoding):
    content = saved(grid, **dialect).encode(encoding)
    assert write(read(content)) == content


@given(GRIDS, st.sampled_from(["o.tsv", "o.json", "o.jsonl", "o.parquet", "o.xlsx"]))
def test_every_format_holds_any_text(read, write, grid, name):
    assert read(write(read(saved(grid)), name), name).table.to_dict() == columns(grid)


@given(
    st.binary(max_size=40) | st.text(st.sampled_from('a1 ,;"\r\n{}[]:'), max_size=40),
    st.sampled_from(["a.csv", "a.json", "a.xlsx", "a.parquet"]),
)
def test_any_content_is_refused_or_else_read_and_written_without_loss(read, write, content, name):
    document = None
    with suppress(ScrubgymError):
        document = read(content, name)
    if document and len(document.table):
        again = read(write(document, "o.parquet"), "o.parquet")
        assert list(again.table.to_dict().values()) == list(document.table.to_dict().values())
        assert write(document)


@given(GRIDS, st.data())
def test_a_workbook_copy_holds_whatever_the_table_became(read, write, grid, data):
    document = read(write(read(saved(grid)), "in.xlsx"), "in.xlsx")
    names, rows = st.sampled_from(grid[0][1:]), st.integers(0, len(grid) - 2)
    edits = data.draw(st.lists(st.tuples(names, rows, TEXTS.map(lambda text: text or None))))
    remove = data.draw(st.lists(rows, unique=True))
    append = data.draw(st.sampled_from([(), ["name"] * len(grid[0])]))
    height = len(grid) - 1 - len(remove) + bool(append)
    changes = {
        "remove": remove,
        "append": append,
        "drop": data.draw(st.lists(names)),
        "rename": data.draw(st.dictionaries(names, st.just("renamed"), max_size=1)),
        "insert": {name: (data.draw(names), ["x"] * height) for name in ("new", "newer")},
    }
    written = read(write(document, "o.xlsx", *edits, **changes), "o.xlsx", header_row=1)
    assert written.table.to_dict() == revised(document, *edits, **changes)[0].to_dict()
