"""Each kind of incident: that its own SQL takes it back, and where it must find no place."""

import random
from datetime import date, timedelta
from functools import cache

import pytest

from scrubgym.seeds import Draw
from scrubgym.sql import run_sql
from scrubgym.table import Table
from scrubgym.truth.corruptions import INCIDENTS
from scrubgym.truth.grading.incidents import score_incidents
from scrubgym.truth.mining import (
    Inequality,
    MinedDependency,
    MinedEquation,
    PowerLaw,
    is_word,
    mine,
)
from scrubgym.truth.posing import SqlLevel, best_attempt, pose

ROWS = 300
TOWNS = [
    ("Montréal East", "QC", "Quebec"),
    ("Gatineau Hills", "QC", "Quebec"),
    ("Thunder Bay", "ON", "Ontario"),
    ("Kingston Mills", "ON", "Ontario"),
    ("Medicine Hat", "AB", "Alberta"),
    ("Grande Prairie", "AB", "Alberta"),
]


def columns():
    rng = random.Random(0)
    towns = rng.choices(TOWNS, k=ROWS)
    adults, children = ([rng.randint(100, 3000) for _ in range(ROWS)] for _ in range(2))
    starts = [rng.uniform(1, 90) for _ in range(ROWS)]
    acres = [10 ** rng.uniform(0, 6) for _ in range(ROWS)]
    return {
        "permit": [f"{number:05}" for number in rng.sample(range(12_000), ROWS)],
        "day": [str(date(2021, 3, 1) + timedelta(row // 3)) for row in range(ROWS)],
        'the "town"': [town for town, _, _ in towns],
        "code": [code for _, code, _ in towns],
        "province": [province for _, _, province in towns],
        "adults": list(map(str, adults)),
        "children": list(map(str, children)),
        "people": [str(a + b) for a, b in zip(adults, children, strict=True)],
        "share": [f"{100 * a / (a + b):.1f}" for a, b in zip(adults, children, strict=True)],
        "start": [f"{start:.2f}" for start in starts],
        "end": [f"{start + rng.uniform(1, 9):.2f}" for start in starts],
        "acres": [f"{size:.14g}" for size in acres],
        "area": [f"{size * 4046.86 * rng.uniform(0.98, 1.02):.14g}" for size in acres],
        "select": [rng.choice([None, "checked"]) for _ in range(ROWS)],
    }


@cache
def mined(*names):
    return mine(Table.of({n: cells for n, cells in columns().items() if n in names or not names}))


def instance(kinds, table, seed=0, incidents=1, hidden=False):
    counts, weights = (incidents, incidents), dict.fromkeys(kinds, 1.0)
    level = SqlLevel(400, (1, 20), counts, weights, steps=12, clean=0, hidden=hidden)
    state = best_attempt(table, level, random.Random(seed), 12).state
    return state and pose(state, level, Draw("test", 1, "train", seed), "permits")


def repaired(table, truth):
    statements = [sql for each in truth.incidents[::-1] for sql in (each.evidence, each.repair)]
    return run_sql(table, ";".join(statements)).table


def test_mining_finds_each_type_of_relation():
    assert set(mined().relations) >= {
        MinedDependency('the "town"', "code"),
        MinedEquation("people", "+", ("adults", "children")),
        MinedEquation("share", "/", ("adults", "people"), 100),
        PowerLaw("area", "acres", 1),
        Inequality("start", "end"),
    }
    assert mined().dates == {"day": "%Y-%m-%d"}
    assert "permit" not in mined().quantities and "people" in mined().quantities


def test_mining_finds_nothing_in_independent_columns():
    rng = random.Random(1)
    shuffled = {name: rng.sample(cells, ROWS) for name, cells in columns().items()}
    assert not mine(Table.of(shuffled)).relations


def test_a_tables_own_exceptions_are_left_out_of_its_instances():
    cells = {name: columns()[name] for name in ("permit", "adults", "children", "people")}
    cells["people"][7] = "1"
    cells["permit"][9] = "417"
    for seed in range(3):
        _, truth = instance(["transposed_digits"], mine(Table.of(cells)), seed)
        assert len(truth.clean) > 260
        assert "1" not in truth.clean["people"].index and "417" not in truth.clean["permit"].index


def test_rows_that_break_an_approximate_dependency_are_left_out_too():
    cells = {name: columns()[name] for name in ("permit", "code", "province", "adults")}
    renamed = [at for at, code in enumerate(cells["code"]) if code == "AB"][-15:]
    for at in renamed:
        cells["province"][at] = "Assiniboia"
    table = mine(Table.of(cells))
    assert table.approximate[MinedDependency("code", "province")].tolist() == renamed
    assert "Assiniboia" not in instance(["sign"], table)[1].clean["province"].index


@pytest.mark.parametrize("kind", INCIDENTS)
def test_an_incident_is_shown_by_its_query_and_taken_back_by_its_repair(kind):
    task, truth = instance([kind], mined())
    assert [incident.kind for incident in truth.incidents] == [kind]
    (incident,) = truth.incidents
    shown = {cell for row in run_sql(task.table, incident.evidence).results[0].rows for cell in row}
    assert shown and (not incident.columns or not incident.signs or shown & set(incident.signs))
    assert score_incidents(task.table, truth, task.table).improvement == 0
    assert score_incidents(task.table, truth, repaired(task.table, truth)).improvement == 1


@pytest.mark.parametrize("seed", range(4))
def test_stacked_incidents_are_taken_back_in_both_deliveries(seed):
    task, truth = instance(INCIDENTS, mined(), seed, incidents=7, hidden=True)
    hit = [name for incident in truth.incidents for name in incident.columns]
    assert len(set(hit)) < len(hit)
    assert not set(task.table.ids.tolist()) & set(truth.delivery.ids.tolist())
    score = score_incidents(truth.delivery, truth, repaired(truth.delivery, truth))
    assert [each.share for each in score.restored] == [1] * 7 and not score.damaged
    assert repaired(task.table, truth)["permit"].cells() == truth.clean["permit"].cells()


def test_a_measurement_in_another_unit_is_written_like_the_others():
    task, truth = instance(["other_unit"], mined("permit", "acres", "area"))
    (edit,) = truth.clean.diff(task.table).edits
    assert all(13 <= len(text) <= 16 and text[-1] != "0" for text in edit.new.values)
    assert score_incidents(task.table, truth, repaired(task.table, truth)).improvement == 1


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("shifted_column", ("permit", "code", "province")),  # Either column may have slid.
        ("exchanged_codes", ("permit", "code", "province")),  # Either may have been exchanged.
        ("offset", ("adults", "children", "people")),  # Any term of the sum may be off.
        ("stale_value", ("permit", "code", "adults")),
        ("transposed_digits", ("permit", "adults", "people")),
        ("repeated_load", ("code", "select")),  # Equal rows are natural.
    ],
)
def test_an_incident_is_not_injected_where_the_evidence_leaves_doubt(kind, names):
    assert instance([kind], mined(*names)) is None


def test_a_stale_value_is_right_in_more_rows_than_it_is_wrong():
    cells = {"permit": columns()["permit"], "region": [f"r{row % 30}" for row in range(ROWS)]}
    cells["manager"] = [f"m{row % 30}" for row in range(ROWS)]
    assert instance(["stale_value"], mine(Table.of(cells))) is None
    cells["manager"] = [f"m{row % 3}" for row in range(ROWS)]
    assert instance(["stale_value"], mine(Table.of(cells))) is not None


def test_dates_are_not_displaced_in_an_unsorted_column():
    cells = {name: columns()[name] for name in ("permit", "day")}
    random.Random(0).shuffle(cells["day"])
    assert instance(["day_month", "year_off"], mine(Table.of(cells))) is None


def test_typos_are_non_words_and_spare_a_column_that_has_its_own():
    cells = {name: columns()[name] for name in ("permit", "province")}
    task, truth = instance(["misspellings"], mine(Table.of(cells)))
    assert not any(map(is_word, truth.clean.diff(task.table).edits[0].new.values))
    cells["province"][::15] = ["Ontaroi"] * (ROWS // 15)
    assert instance(["misspellings", "misspelt_label"], mine(Table.of(cells))) is None
