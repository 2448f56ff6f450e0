import pytest

from scrubgym.table import Column
from scrubgym.table.nulls import is_null, is_sentinel, may_be_null, missing


@pytest.mark.parametrize("cell", [None, "", " ", "N/A", " n/a ", "#N/A", "NULL", "NaN", "\\N"])
def test_some_tokens_mean_missing_in_any_column(cell):
    assert is_null(cell)
    assert may_be_null(cell)


@pytest.mark.parametrize("cell", ["NA", "None", "-", "?", "unknown"])
def test_others_do_only_in_some_columns(cell):
    assert may_be_null(cell)
    assert not is_null(cell)


@pytest.mark.parametrize("cell", ["Nan", "0", "no", "-1", "Nullarbor"])
def test_a_value_is_not_missing(cell):
    assert not may_be_null(cell)


def test_sentinels_are_runs_of_nines_and_the_ends_of_time():
    texts = ["-999", "9999.0", "9999-12-31", "99", "-998", "0"]
    assert list(filter(is_sentinel, texts)) == texts[:3]


def test_a_column_knows_its_missing_cells():
    assert missing(Column.of(["a", None, "N/A", "NA"])).tolist() == [False, True, True, False]
