from dataclasses import replace

import pytest

from scrubgym.sql import run_sql
from scrubgym.table import Table
from scrubgym.truth.grading.incidents import score_incidents
from scrubgym.truth.instance import Fault, Incident, Truth

CLEAN = {
    "zip": ["06511", "06512", "06513", "06514", "06515"],
    "place": ["Iceland", "Iceland", "Ireland", "Icelnad", "Iceland"],
    "price": ["1.50", "2.50", "3.50", "4.50", "5.50"],
}
# Rows 0 and 1 have an affix, rows 1 and 2 another unit, and row 5 repeats row 4.
DIRTY = Table.of(
    {
        "zip": [*CLEAN["zip"], "06515"],
        "place": [*CLEAN["place"], "Iceland"],
        "price": ["$1.50", "$250", "350", "4.50", "5.50", "5.50"],
    }
)
TRUTH = Truth(
    Table.of(CLEAN),
    (
        *(Fault("other_unit", row, "price") for row in (1, 2)),
        *(Fault("affix", row, "price") for row in (0, 1)),
        Fault("repeated_load", 5, None, original=4),
    ),
    (
        Incident("other_unit", ("price",), "", "", ""),
        Incident("affix", ("price",), "", "", "", of_form=True),
        Incident("repeated_load", (), "", "", ""),
    ),
    frozenset({"price"}),
)


def graded(sql):
    return score_incidents(DIRTY, TRUTH, run_sql(DIRTY, sql).table)


@pytest.mark.parametrize(
    ("sql", "shares", "damaged"),
    [
        ("SELECT 1", [0, 0, 0], 0),
        ("UPDATE t SET price = ltrim(price, '$')", [0, 0.5, 0], 0),
        ("UPDATE t SET price = '2.5' WHERE _row = 1", [0.5, 0.5, 0], 0),
        ("UPDATE t SET price = '1.5' WHERE _row = 0", [0, 0, 0], 0),
        ("UPDATE t SET price = '3.5000000001' WHERE _row = 2", [0.5, 0, 0], 0),
        ("UPDATE t SET price = '3.5000001' WHERE _row = 2", [0, 0, 0], 0),
        ("UPDATE t SET price = '45e-1' WHERE _row = 3", [0, 0, 0], 0),
        ("UPDATE t SET price = NULL WHERE _row = 3", [0, 0, 0], 1),
        ("UPDATE t SET zip = '6511' WHERE _row = 0", [0, 0, 0], 1),
        ("UPDATE t SET place = 'Iceland' WHERE place = 'Icelnad'", [0, 0, 0], 0),
        ("UPDATE t SET place = 'Iceland' WHERE place = 'Ireland'", [0, 0, 0], 1),
        ("UPDATE t SET place = 'Icelnad' WHERE _row = 0", [0, 0, 0], 1),
        ("DELETE FROM t WHERE _row = 4", [0, 0, 1], 0),
        ("DELETE FROM t WHERE _row = 5", [0, 0, 1], 0),
        ("DELETE FROM t WHERE _row >= 4", [0, 0, 0], 3),
        ("DELETE FROM t WHERE _row = 0", [0, 0, 0], 3),
        ("DELETE FROM t", [0, 0, 0], 15),
        ("INSERT INTO t (zip) VALUES ('1')", [0, 0, 0], 3),
        ("ALTER TABLE t DROP price", [0, 0, 0], 5),
        ("ALTER TABLE t ADD note TEXT", [0, 0, 0], 6),
    ],
)
def test_shares_and_damage(sql, shares, damaged):
    score = graded(sql)
    assert [incident.share for incident in score.restored] == shares
    assert score.damaged == damaged
    assert score.improvement == pytest.approx(max(sum(shares) / 3 - damaged / 4, -1))
    assert not score.success


def test_a_whole_repair_succeeds_and_is_reported_by_kind():
    score = graded(
        "UPDATE t SET price = ltrim(price, '$'); DELETE FROM t WHERE _row = 4;"
        "UPDATE t SET price = price::DOUBLE / 100 WHERE price::DOUBLE > 100"
    )
    assert score.success and score.improvement == 1
    shares = {"share/other_unit": 1, "share/affix": 1, "share/repeated_load": 1}
    assert score.metrics == {"incidents": 3, "damaged": 0, **shares}


def test_a_table_with_no_incident_must_be_left_alone():
    truth = replace(TRUTH, faults=(), incidents=())
    untouched = score_incidents(truth.clean, truth, truth.clean)
    assert (untouched.improvement, untouched.success) == (0, True)
    changed = run_sql(truth.clean, "UPDATE t SET zip = '0' WHERE _row = 0").table
    damaged = score_incidents(truth.clean, truth, changed)
    assert (damaged.improvement, damaged.success) == (-1, False)
