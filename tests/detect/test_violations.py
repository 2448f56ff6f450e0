from hypothesis import given
from hypothesis import strategies as st

from scrubgym.detect.violations import Validator, by_cell, repaired_value
from scrubgym.table import Table
from scrubgym.table.rules import FieldRule, Schema


def findings(cells, **rule):
    return Validator(Schema(columns={"a": FieldRule(**rule)})).findings(Table.of({"a": cells}))


def violations(cells, **rule):
    return {cells[row]: finding.kind for row, finding in by_cell(findings(cells, **rule))}


def test_a_finding_carries_the_repair_that_the_rule_prescribes():
    cells = ["2", None, "99", "2"]
    found = by_cell(findings(cells, type="integer", max=9, unique=True))
    table = Table.of({"a": cells})
    assert [repaired_value(table, finding, row) for row, finding in found] == ["34", "9", "100"]


def test_a_cell_has_only_the_first_violation_that_applies():
    cells = ["1", None, "", "x", "99.5", "99", "-1"]
    assert violations(cells, type="integer", min=0, max=9) == {
        None: "missing",
        "": "missing",
        "x": "type",
        "99.5": "type",
        "99": "range",
        "-1": "range",
    }


def test_an_optional_cell_may_be_null_and_a_default_is_always_allowed():
    rule = {"optional": True, "format": "lower", "allowed": ("en",), "default": "Other"}
    assert violations(["en", None, "Other", "EN", "xx"], **rule) == {"EN": "format", "xx": "range"}


@given(st.lists(st.tuples(*[st.sampled_from([None, "a", "A", "b", "c"])] * 2), max_size=8))
def test_a_duplicate_is_a_row_that_equals_an_earlier_one(rows):
    table = Table.of({"x": [x for x, _ in rows], "y": [y for _, y in rows]})
    expected = {at: rows.index(row) for at, row in enumerate(rows) if rows.index(row) < at}
    assert Validator(Schema(keys=(("x", "y"),))).duplicates(table) == expected
