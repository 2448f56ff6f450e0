"""Every expected figure is counted by hand from the tables below."""

import numpy as np
import pytest

from scrubgym.ops.cells import SetCells
from scrubgym.ops.rows import DropRows
from scrubgym.table import Column, Table
from scrubgym.truth.grading.cells import CellScore, WrongCells, reading, score_cells
from scrubgym.truth.instance import Fault, Truth

CLEAN = Table.of(
    {
        "city": ["Lisbon", "Porto", "Lyon"],
        "age": ["41", "35", "58"],
        "zip": ["00501", "10115", "69001"],
    }
)
DIRTY = Table.of(
    {
        "city": ["Lisbno", "Porto", "Lyon", "Lyon"],
        "age": ["41", "412", "58", "58"],
        "zip": ["00501", "10115", "69001", "69001"],
    }
)
TRUTH = Truth(
    CLEAN,
    (
        Fault("typo", 0, "city"),
        Fault("impossible", 1, "age", recoverable=False),
        Fault("duplicate", 3, None, original=2),
    ),
)


def put(row, column, cell):
    return SetCells(column=column, cells={row: cell})


def drop(*rows):
    return DropRows(rows=rows)


def scored(*ops, flags=()):
    table = DIRTY
    for op in ops:
        table = table.apply(op.run(table).patch)
    return score_cells(DIRTY, TRUTH, table, flags)


@pytest.mark.parametrize(
    ("ops", "wrong"),
    [
        pytest.param([], 3, id="untouched"),
        pytest.param([put(0, "city", "Lisbon")], 2, id="a repair"),
        pytest.param([put(0, "city", "Porto")], 3, id="a wrong repair"),
        pytest.param([put(0, "city", None)], 3, id="null where the value can be recovered"),
        pytest.param([put(1, "age", None)], 2, id="null where it cannot"),
        pytest.param([put(1, "age", "44")], 3, id="an invented value"),
        pytest.param([put(1, "city", "Oporto")], 4, id="a damaged cell"),
        pytest.param([put(0, "age", "41.0")], 3, id="the same number"),
        pytest.param([put(0, "zip", "501")], 4, id="a code without its zeros"),
        pytest.param([drop(3)], 2, id="the copy dropped"),
        pytest.param([drop(2)], 2, id="the original dropped in its place"),
        pytest.param([drop(2), put(3, "age", "1")], 3, id="the kept copy damaged"),
        pytest.param([drop(2, 3)], 5, id="both dropped"),
        pytest.param([drop(1)], 5, id="a row dropped for its one bad cell"),
        pytest.param([drop(0, 1, 2, 3)], 9, id="everything dropped"),
    ],
)
def test_wrong_cells_are_counted(ops, wrong):
    result = scored(*ops)
    assert (result.wrong_before, result.wrong_after) == (3, wrong)
    repaired, missed, damaged, _ = result.breakdown()
    assert (len(repaired) + len(missed), len(missed) + len(damaged)) == (3, wrong)


@pytest.mark.parametrize(
    ("flag", "wrong"),
    [
        pytest.param((1, "age"), 2, id="beyond recovery"),
        pytest.param((0, "city"), 3, id="recoverable"),
        pytest.param((0, "age"), 4, id="no fault"),
    ],
)
def test_a_flag_pays_only_where_nothing_can_be_recovered(flag, wrong):
    assert scored(flags={flag}).wrong_after == wrong


def test_a_flag_does_not_excuse_dropping_its_row():
    assert scored(drop(1), flags={(1, "age")}).wrong_after == 5


def test_an_added_row_is_wrong_even_in_place_of_a_dropped_one():
    porto = [Column.of([cell]) for cell in CLEAN.row(1).values()]
    added = DIRTY.apply(DIRTY.addition(porto))
    assert score_cells(DIRTY, TRUTH, added).wrong_after == 4
    assert score_cells(DIRTY, TRUTH, added.apply(added.removal(np.array([1])))).wrong_after == 6


@pytest.mark.parametrize(
    ("before", "after", "improvement", "success"),
    [
        (10, 0, 1.0, True),
        (10, 1, 0.9, True),
        (10, 2, 0.8, False),
        (10, 10, 0.0, False),
        (10, 15, -0.5, False),
        (10, 99, -1.0, False),
        (0, 0, 0.0, True),
        (0, 1, -1.0, False),
    ],
)
def test_improvement_is_the_net_share_repaired(before, after, improvement, success):
    result = CellScore(WrongCells({}, np.arange(before)), WrongCells({}, np.arange(after)), ())
    assert (result.improvement, result.success) == (pytest.approx(improvement), success)


@pytest.mark.parametrize(("one", "other"), [("2.50", "2.5"), ("", None), ("-3", "-3.0")])
def test_cells_that_say_the_same_are_equal(one, other):
    assert reading(one) == reading(other)


@pytest.mark.parametrize(
    ("one", "other"), [("+44", "44"), (" 2", "2"), ("N/A", None), ("a", "A"), ("1,5", "1.5")]
)
def test_no_fault_reads_as_its_repair(one, other):
    assert reading(one) != reading(other)
