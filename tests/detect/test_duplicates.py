import numpy as np
import pytest

from refit.invented import day, word
from scrubgym.table import Rules, Table
from tests.detect.planted import found, put, repaired, sure

ROWS = 60


def twice(ids):
    """A table whose last two rows repeat earlier ones, and the same table without them."""
    clean = Table.of(
        {
            "id": [ids(row) for row in range(ROWS)],
            "who": [word(row % 17) for row in range(ROWS)],
            "day": [day(row % 23) for row in range(ROWS)],
            "size": [str(row % 7) for row in range(ROWS)],
        }
    )
    return clean.take(np.array([*range(ROWS), 4, 31])), clean


@pytest.mark.parametrize(
    "ids",
    [
        lambda row: str(row + 1),
        lambda row: f"{row + 1}.0",
        lambda row: str(100_000 + 7919 * row),
        lambda row: f"SO-{7 * row}",
        lambda row: f"{row * 2654435761:012x}",
        lambda row: f"{word(row)}@example.org",
        lambda row: f"{day(row)} 10:{row % 60:02}:{row * 7 % 60:02}",
    ],
)
def test_a_repeat_of_a_named_row_is_dropped(ids):
    dirty, clean = twice(ids)
    assert repaired(dirty) == clean


@pytest.mark.parametrize(
    "ids", [lambda row: f"{row * 3.17:.2f}", lambda row: f"SO-{row // 2}", day, word]
)
def test_a_repeat_that_may_be_real_is_only_offered(ids):
    (finding,) = found(twice(ids)[0])
    assert list(finding.rows) == [ROWS, ROWS + 1]
    assert finding.confidence < 0.5 and not finding.lossless


def test_case_and_spacing_do_not_hide_a_repeat():
    dirty, clean = twice(lambda row: f"SO-{row}")
    assert repaired(put(dirty, "who", {ROWS: f" {dirty['who'][4].upper()}"})) == clean


def test_only_a_declared_key_makes_dropping_lossless():
    dirty, _ = twice(lambda row: f"SO-{row}")
    assert [f.lossless for f in sure(dirty)] == [False]
    assert [f.lossless for f in sure(dirty, Rules(keys=(("id",),)))] == [True]


def test_rows_that_share_a_declared_key_go_only_if_they_add_nothing():
    dirty, _ = twice(lambda row: f"SO-{row}")
    dirty = put(dirty, "size", {ROWS: None, ROWS + 1: "99"})
    assert list(repaired(dirty, Rules(keys=(("id",),))).ids[ROWS:]) == [ROWS + 1]


def test_rows_that_are_equal_as_often_as_chance_has_it_are_not_offered():
    assert found(Table.of({"answer": ["yes", "no", "yes", "yes", "no"]})) == []
