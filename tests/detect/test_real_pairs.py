"""Floors for repair on the smaller real pairs, with one configuration for all."""

import pytest

from scrubgym.cleaner.cleaning import Cleaning
from scrubgym.table.nulls import may_be_null
from scrubgym.truth.grading.pairs import score_pair
from scrubgym.truth.pairs import load_pair

FLOORS = {
    "hospital": (0.95, 0.97),
    "flights": (0.8, 0.9),
    "beers": (0.95, 0.97),
    "dgov_mrsa": (0.75, 0.9),
    "dgov_traffic": (0.7, 0.9),
    "dgov_covid": (0.65, 0.9),
}


def scored(folder):
    cleaning = Cleaning(folder / "dirty.csv")
    cleaning.repair("thorough")
    return score_pair(*load_pair(folder), cleaning.table)


@pytest.mark.parametrize("name", FLOORS)
def test_thorough_repair_reaches_its_floors(pairs, name):
    score, (f1, precision) = scored(pairs / name), FLOORS[name]
    assert score.f1 >= f1
    assert score.precision >= precision


def test_gaps_beyond_recovery_stay_gaps(pairs):
    score = scored(pairs / "restaurant")
    assert score.changed - score.repaired <= 5


@pytest.mark.parametrize("name", [*FLOORS, "restaurant"])
def test_the_safe_level_leaves_a_clean_table_alone(pairs, name):
    cleaning = Cleaning(pairs / name / "clean.csv")
    before = cleaning.table
    cleaning.repair("safe")
    changed = [
        change
        for change in before.diff(cleaning.table).changes()
        if change.new != change.old.strip() and not (change.new is None and may_be_null(change.old))
    ]
    assert len(cleaning.table) == len(before)
    assert len(changed) <= 0.001 * len(before) * len(before.names)
