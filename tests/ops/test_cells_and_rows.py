import pytest

from scrubgym.errors import Mistake
from scrubgym.ops import load_op
from scrubgym.table import Table

TABLE = Table.of({"name": ["Ann", "ann ", "Ann", None], "age": ["3", "3", "3", ""]})


def after(name, **parameters):
    return TABLE.apply(load_op({"op": name, **parameters}).run(TABLE).patch)


def test_replace_changes_whole_values_once():
    mapping = {"Ann": "ann ", "ann ": None, "An": "x"}
    cells = after("replace", column="name", mapping=mapping)["name"].cells()
    assert cells == ["ann ", None, "ann ", None]


def test_set_changes_cells_by_row():
    assert after("set", column="age", cells={1: "4"})["age"].cells() == ["3", "4", "3", ""]


def test_fill_reaches_null_and_empty_cells_only():
    assert after("fill", column="age", value="0")["age"].cells() == ["3", "3", "3", "0"]
    assert after("fill", column="name", value="?")["name"].cells() == ["Ann", "ann ", "Ann", "?"]


def test_duplicates_go_by_the_named_columns_and_the_first_stays():
    assert after("drop_duplicates").ids.tolist() == [0, 1, 3]
    assert after("drop_duplicates", normalise=True).ids.tolist() == [0, 3]
    assert after("drop_duplicates", columns=["age"]).ids.tolist() == [0, 3]


def test_rows_are_dropped_by_id_and_added_with_new_ids():
    assert after("drop_rows", rows=[0, 3]).ids.tolist() == [1, 2]
    longer = after("add_rows", rows=[["Bo", None]])
    assert (longer.ids[-1], longer.row(4)) == (4, {"name": "Bo", "age": None})


def test_an_unknown_row_or_a_short_one_is_a_mistake():
    with pytest.raises(Mistake, match="unknown row 9"):
        after("drop_rows", rows=[9])
    with pytest.raises(Mistake, match="needs 2 cells"):
        after("add_rows", rows=[["Bo"]])
