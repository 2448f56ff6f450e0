"""The ops that rewrite each value of a column."""

import pytest

from scrubgym.errors import Mistake
from scrubgym.ops import load_op
from scrubgym.table import Table

LEFT = object()
"""Stays as it is, and is reported."""

CASES = [
    ("trim", {}, {" a  b ": "a  b", "\ufeffa\u00a0": "a", " ": None}),
    ("trim", {"inner": True}, {"a \t b": "a b", "a\nb": "a\nb"}),
    ("change_case", {"case": "title"}, {"87TH ST": "87th St", "CHILDREN'S": "Children's"}),
    ("change_case", {"case": "sentence"}, {"DESK LAMP": "Desk lamp"}),
    ("decode", {}, {"ZÃ¼rich": "Zürich", "SÃO PAULO": "SÃO PAULO"}),
    ("add_scheme", {}, {"a.example": "https://a.example", "HTTP://a.example": "HTTP://a.example"}),
    ("truncate", {}, {"-2.9": "-2", "007": "007", "two": LEFT}),
    (
        "clip",
        {"min": 0, "max": 9.5, "decimals": 0},
        {"-1": "0", "12": "9", "3.3": "3.3", "x": LEFT},
    ),
    ("null_outside", {"max": 120}, {"412": None, "120": "120", "x": LEFT}),
    ("rescale", {"factor": 0.001, "min": 100, "decimals": 2}, {"1100": "1.10", "2.5": "2.5"}),
    (
        "format_numbers",
        {},
        {"($1,204.75)": "-1204.75", "1.204,75": "1204.75", "007": "007", "2,3,5": LEFT},
    ),
    ("format_numbers", {"units": ["oz"]}, {"12 oz": "12", "12 ml": LEFT}),
    (
        "format_numbers",
        {"prefix": "$", "thousands": ","},
        {"1204.5": "$1,204.5", "$-3": "$-3", "($3)": "-$3", "$1,20,000": "$1,20,000"},
    ),
    ("format_numbers", {"suffix": " days"}, {"3days": "3 days", "1 day": "1 day"}),
    ("format_dates", {}, {"25/03/2021": "2021-03-25", "04/03/2021": "2021-03-04", "soon": LEFT}),
    ("format_dates", {}, {"04/03/2021": LEFT, "2021-03-04 10:30": LEFT}),
    ("format_dates", {"form": "%d/%m/%y"}, {"2021-03-04": "04/03/21", "1921-03-04": LEFT}),
    ("cast", {"to": "integer"}, {"1,200": "1200", "3.0": "3", "N/A": None, "3.5": LEFT}),
    ("cast", {"to": "number"}, {"1,5": "1.5", "1.200,25": "1200.25"}),
    ("cast", {"to": "boolean"}, {"Y": "true", "0": "false", "maybe": LEFT}),
    ("cast", {"to": "date", "order": "month_first"}, {"04/03/2021": "2021-04-03"}),
    ("cast", {"to": "number", "failures": "replace", "fallback": "0"}, {"many": "0"}),
]


@pytest.mark.parametrize(("name", "parameters", "outcomes"), CASES)
def test_an_op_rewrites_what_it_can_and_reports_the_rest(name, parameters, outcomes):
    table = Table.of({"a": [*outcomes, None]})
    effect = load_op({"op": name, "column": "a", **parameters}).run(table)
    after = table.apply(effect.patch)
    expected = [old if new is LEFT else new for old, new in outcomes.items()]
    assert after["a"].cells() == [*expected, None]
    left = [row for row, new in enumerate(outcomes.values()) if new is LEFT]
    assert list(effect.unhandled.get("a", [])) == left
    assert after.apply(effect.patch.inverse()) == table


def test_a_cast_tags_its_column():
    table = Table.of({"a": ["1"]})
    patch = load_op({"op": "cast", "column": "a", "to": "integer"}).run(table).patch
    assert table.apply(patch)["a"].tag == "integer"


@pytest.mark.parametrize("form", ["YYYY-MM-DD", "%Y-%Q"])
def test_a_date_form_must_be_made_of_known_fields(form):
    with pytest.raises(Mistake, match="format_dates"):
        load_op({"op": "format_dates", "column": "a", "form": form})
