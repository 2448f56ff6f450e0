import numpy as np
import pytest

from scrubgym.errors import ScrubgymError
from scrubgym.table import Column, Table
from scrubgym.truth.grading.pairs import score_pair
from scrubgym.truth.pairs import load_pair

CLEAN = Table.of({"a": ["x", "y", "z", "w"], "b": ["1", "2", None, "4"]})
DIRTY = Table.of({"a": ["xx", "yy", "zz", "w"], "b": ["1.0", " 2", "N/A", "40"]})


def write(folder, dirty, clean):
    (folder / "dirty.csv").write_text(dirty)
    (folder / "clean.csv").write_text(clean)
    return folder


def test_precision_and_recall_follow_the_protocol():
    # One repair, one wrong repair, one damaged cell, and two changes of form that do not count.
    after = Table.of({"a": ["x", "q", "zz", "v"], "b": ["1", "2", "?", "40"]})
    result = score_pair(DIRTY, CLEAN, after)
    assert (result.wrong_before, result.wrong_after, result.damaged) == (4, 4, 1)
    assert (result.precision, result.recall, result.f1) == pytest.approx((1 / 3, 1 / 4, 2 / 7))


def test_doing_nothing_scores_zero():
    result = score_pair(DIRTY, CLEAN, DIRTY)
    assert (result.precision, result.f1, result.improvement, result.success) == (0, 0, 0, False)


def test_each_cell_of_a_dropped_row_is_a_wrong_change():
    result = score_pair(DIRTY, CLEAN, DIRTY.apply(DIRTY.removal(np.array([0]))))
    assert (result.changed, result.repaired, result.damaged, result.wrong_after) == (2, 0, 1, 5)


def test_each_cell_of_an_added_row_is_a_wrong_change():
    result = score_pair(DIRTY, CLEAN, DIRTY.apply(DIRTY.addition([Column.of("x"), Column.of("1")])))
    assert (result.changed, result.repaired, result.wrong_after) == (2, 0, 6)


def test_columns_align_by_position_where_their_counts_match(tmp_path):
    _, clean = load_pair(write(tmp_path, "city,zip\nLyn,69001\n", "zip,Town\nLyon,69001\n"))
    assert clean.to_dict() == {"city": ["Lyon"], "zip": ["69001"]}


def test_the_same_headers_in_another_order_align_by_name(tmp_path):
    _, clean = load_pair(write(tmp_path, "city,zip\nLyn,69\n", "zip,city\n69,Lyon\n"))
    assert clean.to_dict() == {"city": ["Lyon"], "zip": ["69"]}


def test_columns_otherwise_align_by_name(tmp_path):
    dirty, clean = load_pair(write(tmp_path, "id,city,zip\n7,Lyn,69\n", "zip,city\n69,Lyon\n"))
    assert clean.to_dict() == {"city": ["Lyon"], "zip": ["69"]}
    assert score_pair(dirty, clean, dirty).wrong_before == 1


@pytest.mark.parametrize(
    ("clean", "shape"),
    [("a,b\n1,2\n", "1 rows x 2 columns"), ("a,c,d\n1,2,3\n4,5,6\n", "2 rows x 3 columns")],
)
def test_disagreeing_shapes_are_both_named(tmp_path, clean, shape):
    both = f"dirty.csv has 2 rows x 2 columns, clean.csv has {shape}"
    with pytest.raises(ScrubgymError, match=both):
        load_pair(write(tmp_path, "a,b\n1,2\n3,4\n", clean))


def test_a_missing_file_is_named(tmp_path):
    (tmp_path / "dirty.csv").write_text("a\n1\n")
    with pytest.raises(ScrubgymError, match=r"has no clean\.csv"):
        load_pair(tmp_path)


@pytest.mark.parametrize(("name", "wrong"), [("hospital", 509), ("flights", 4920), ("beers", 3357)])
def test_a_real_pair_has_its_known_count_of_wrong_cells(pairs, name, wrong):
    dirty, clean = load_pair(pairs / name)
    assert score_pair(dirty, clean, dirty).wrong_before == wrong
