import numpy as np
import pytest

from scrubgym.errors import ScrubgymError
from scrubgym.table import Column, Table
from scrubgym.truth.labelled.encoding import as_feature
from scrubgym.truth.labelled.own_table import OwnTable

ROWS = 90
SIZES = [f"{1000 + row * row * 1.25:.2f}" for row in range(ROWS)]


def table(**columns):
    kinds = ["cat", "dog", "eel"] * (ROWS // 3)
    return Table.of({"size": SIZES, "coat": ["red", "tan"] * (ROWS // 2), "kind": kinds} | columns)


def rows_of(sample):
    return {tuple(row) for row in sample.columns.T.tolist()}


def test_the_three_sets_share_no_row_even_if_the_file_repeats_its_rows():
    twice = table().take(np.tile(np.arange(ROWS), 2))
    _, *sets = OwnTable.of(twice, "kind")(np.random.default_rng(0), None)
    assert len(set.union(*map(rows_of, sets))) == sum(map(len, sets)) == ROWS


def test_held_out_sets_are_balanced_and_differ_by_seed():
    source = OwnTable.of(table(kind=["cat"] * 70 + ["dog"] * 20), "kind")
    first, second = (source(np.random.default_rng(seed), None) for seed in (0, 1))
    assert first.validation.counts().tolist() == first.test.counts().tolist() == [6, 6]
    assert rows_of(first.test) != rows_of(second.test)


def test_columns_that_cannot_carry_over_to_new_rows_are_left_out():
    extra = {
        "id": [str(row + 7) for row in range(ROWS)],
        "name": [f"pet {row}" for row in range(ROWS)],
        "site": ["north"] * ROWS,
        "chip": [None] * 60 + SIZES[60:],
    }
    features = OwnTable.of(table(**extra), "kind").encoder.features
    assert [(f.name, f.levels) for f in features] == [("size", ()), ("coat", ("red", "tan"))]


def test_a_table_as_people_type_it_gives_the_same_rows_as_a_tidy_one():
    typed = table(
        size=[f"€{float(size):,.2f}".translate(str.maketrans(",.", ".,")) for size in SIZES],
        coat=["Red ", "TAN"] + ["red", "tan"] * (ROWS // 2 - 1),
        kind=[" Cat", "dog", "EEL"] + ["cat", "dog", "eel"] * (ROWS // 3 - 1),
    )
    ours, tidy = OwnTable.of(typed, " KIND"), OwnTable.of(table(), "kind")
    assert ours.encoder == tidy.encoder
    assert (ours.sample.columns == tidy.sample.columns).all()


def test_rows_without_a_label_or_with_a_gap_are_left_out():
    kinds = ["NA", None, "n/a"] + ["cat", "dog", "eel"] * (ROWS // 3 - 1)
    source = OwnTable.of(table(kind=kinds, size=[*SIZES[:-2], "?", "heavy"]), "kind")
    assert (source.encoder.classes, len(source.sample)) == (("cat", "dog", "eel"), ROWS - 5)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [(["None", "mild", "bad"], ("bad", "mild", "None")), (["10", "2", "-1"], ("-1", "2", "10"))],
)
def test_a_class_may_look_like_a_gap_or_a_number(labels, classes):
    assert OwnTable.of(table(kind=labels * (ROWS // 3)), "kind").encoder.classes == classes


@pytest.mark.parametrize("form", ["{}e-9", "-{}.5E3", "0.000{}", "{}000000000000"])
def test_numbers_of_any_size_survive_being_written_and_read(form):
    cells = [form.format(number) for number in (11, 23, 47, 95)]
    feature, values = as_feature("x", Column.of(cells))
    assert feature.read(Column.of(feature.write(values))) == pytest.approx(
        list(map(float, cells)), rel=1e-9, abs=0
    )


@pytest.mark.parametrize(
    ("columns", "target", "cause"),
    [
        ({}, "breed", 'unknown column "breed"; the columns are "size", "coat", "kind"'),
        ({"kind": ["cat", "Cat "] * 45}, "kind", '"kind" is constant: always "cat"'),
        ({"kind": [None] * ROWS}, "kind", '"kind" is empty'),
        ({}, "size", "has 90 distinct values; it must name classes"),
        ({"kind": ["cat"] * 86 + ["dog"] * 4}, "kind", '"dog" of "kind" is too small .* has 4'),
        ({"size": ["1"] * ROWS, "coat": [None] * ROWS}, "kind", 'no column can predict "kind"'),
        ({f"x{at}": SIZES for at in range(99)}, "kind", "101 features; the limit is 100"),
    ],
)
def test_a_table_that_cannot_pose_a_task_is_refused_with_the_cause(columns, target, cause):
    with pytest.raises(ScrubgymError, match=cause):
        OwnTable.of(table(**columns), target)
