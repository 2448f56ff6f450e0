import datetime as dt
import json
import re
import tomllib
from pathlib import Path

import polars as pl
import pytest

from scrubgym.cleaner import Cleaning, RulesBroken
from scrubgym.errors import ScrubgymError
from scrubgym.table import Rules
from tests.files.making import opened, workbook


def cleaned(columns, rules, level="safe", **options):
    cleaning = Cleaning(pl.DataFrame(columns), rules=rules, **options)
    cleaning.repair(level)
    return cleaning


def under(rule, cells, level="safe"):
    """One column's cells after its rule, and the values that are reported."""
    cleaning = cleaned({"id": range(len(cells)), "x": cells}, {"columns": {"x": rule}}, level)
    return cleaning.frame()["x"].to_list(), [v for p in cleaning.problems for v in p.values]


@pytest.mark.parametrize(
    ("rule", "cells", "expected"),
    [
        ({"format": "%Y-%m-%d"}, ["25/03/2025", "4/3/2025"], ["2025-03-25", "2025-03-04"]),
        ({"format": "%Y-%m-%d"}, ["March 4, 2025", "39690"], ["2025-03-04", "2008-08-30"]),
        ({"format": "%d/%m/%Y"}, ["03/25/2025", "03/04/2025"], ["25/03/2025", "04/03/2025"]),
        ({"format": "%d/%m/%Y"}, ["3/4/2025", "2025-05-06"], ["03/04/2025", "06/05/2025"]),
        ({"format": "%d.%m.%Y"}, ["Tuesday, 4 March 2025"], ["04.03.2025"]),
        ({"format": "%Y-%m-%d"}, ["2014/03/20 00:00:00+00"], ["2014-03-20"]),
        ({"format": "%b %Y"}, ["Mar 2025", "2025-04-09"], ["Mar 2025", "Apr 2025"]),
        ({"format": "%y/%m/%d"}, ["25/03/04", "2025-04-09"], ["25/03/04", "25/04/09"]),
        ({"format": "%a %-d %B", "date_order": "month_first"}, ["03/04/2025"], ["Tue 4 March"]),
        ({"type": "date"}, ["25.03.2008", "39690"], ["25.03.2008", "30.08.2008"]),
        ({"type": "date"}, ["39690", "39690.5"], ["2008-08-30", "2008-08-30 12:00:00"]),
        ({"format": "0.00"}, ["$1,250", "(3.5)", "1e3"], ["1250.00", "-3.50", "1000.00"]),
        ({"format": "%.1f"}, ["1,25", "1,250", "-0,04"], ["1.3", "1.3", "0.0"]),
        ({"format": "#.##0,00 €", "max": 2000}, ["1234.5", "7"], ["1.234,50 €", "7,00 €"]),
        ({"format": "$#,##0.##"}, ["1234.5", "-$7"], ["$1,234.5", "-$7"]),
        ({"format": "0.0", "decimal": ","}, ["1.250"], ["1250.0"]),
        ({"format": "00000"}, ["2108", "80202"], ["02108", "80202"]),
        ({"format": "%d"}, ["1,250.0", "7"], ["1250", "7"]),
        ({"format": "%05d"}, ["2108"], ["02108"]),
        ({"format": "%F %T"}, ["March 4, 2025"], ["2025-03-04 00:00:00"]),
        ({"missing": -1, "min": 0}, ["-1", " -1.0", "(1)", "5"], [None, None, None, "5"]),
        ({"map": {"a": "b", "b": "a", "c": ""}}, ["a", "b ", "c"], ["b", "a", None]),
        ({"map": {"NYC": "York"}, "allowed": ["York"], "on_error": "fail"}, ["NYC"], ["York"]),
    ],
)
@pytest.mark.parametrize("level", ["safe", "thorough"])
def test_a_rule_is_applied_at_either_level(rule, cells, expected, level):
    assert under(rule, cells, level) == (expected, [])


@pytest.mark.parametrize(
    ("rule", "good", "bad"),
    [
        ({"allowed": ["Open"]}, "Open", "Escalated"),
        ({"pattern": r"[A-Z]\d+"}, "A12", "A12 and more"),
        ({"min": dt.date(2020, 1, 1)}, "2020-01-01", "2019-12-31"),
        ({"max": "2020-01-31", "format": "%d.%m.%Y"}, "31.01.2020", "01.02.2020"),
        ({"type": "date"}, "2020-01-01", "soon"),
        ({"type": "integer"}, "3", "3.5"),
        ({"type": "boolean"}, "yes", "perhaps"),
        ({"max_length": 2}, "NY", "Texas"),
    ],
)
def test_on_error_says_what_becomes_of_a_value_that_fails(rule, good, bad):
    kept, blanked = ([good, bad], [bad]), ([good, None], [])
    assert under(rule, [good, bad]) == kept
    assert under(rule, [good, bad], "thorough") == blanked
    assert under(rule | {"on_error": "report"}, [good, bad], "thorough") == kept
    assert under(rule | {"on_error": "blank"}, [good, bad]) == blanked
    with pytest.raises(RulesBroken, match=f'"{re.escape(bad)}" in row 2'):
        under(rule | {"on_error": "fail"}, [good, bad], "thorough")


@pytest.mark.parametrize(
    ("rule", "cells"),
    [
        ({"format": "%Y-%m-%d"}, ["2025-01-01", "03/04/2025"]),
        ({"format": "%Y-%m-%d", "date_order": "day_first"}, ["2025-01-01", "03/25/2025"]),
        ({"format": "0"}, ["4", "6", "5k"]),
        ({"format": "$0"}, ["$4", "$6", "£5"]),
        ({"format": "0.0%"}, ["0.5"]),
    ],
)
def test_a_value_that_cannot_be_converted_without_a_guess_is_reported_and_kept(rule, cells):
    assert under(rule | {"on_error": "blank"}, cells) == (cells, cells[-1:])


def test_what_a_format_has_no_place_for_is_warned_of():
    rules = {"columns": {"day": {"format": "%Y-%m-%d"}, "price": {"format": "0.00"}}}
    cleaning = cleaned({"day": ["2025-03-04 10:30"], "price": ["1.0051"]}, rules)
    assert cleaning.frame().row(0) == ("2025-03-04", "1.01")
    assert [note.split()[4] for note in cleaning.notes] == ["cut", "rounded"]


def test_a_typed_number_keeps_its_value_in_a_format_with_a_decimal_comma():
    assert under({"format": "#.##0"}, [1200.0, 3400.0]) == ([1200, 3400], [])


def test_no_finding_undoes_a_map():
    cells = ["new york"] * 20 + ["boston"] * 20 + ["NYC"]
    assert under({"map": {"NYC": "New York"}}, cells, "thorough")[0][-1] == "New York"


def test_columns_are_split_dropped_and_renamed_by_their_names_in_the_input():
    rules = {
        "keys": [["n"]],
        "columns": {
            "name": {"split": {"by": ",", "into": ["last", "first"]}, "drop": True},
            "first": {"required": True, "map": {"Al": "Albert"}},
            "place": {"split": {"pattern": r"(\d+) (.*)", "into": ["number", "place"]}},
            "n": {"rename": "name"},
        },
    }
    table = {"name": ["Bo, Al", "Cy"], "place": ["12 High St", "The Barn"], "n": ["1", "1"]}
    cleaning = cleaned(table, rules)
    assert cleaning.frame().to_dict(as_series=False) == {
        "last": ["Bo", "Cy"],
        "first": ["Albert", None],
        "place": ["High St", "The Barn"],
        "number": ["12", None],
        "name": ["1", "1"],
    }
    assert [(p.column, p.rows) for p in cleaning.problems] == [
        (name, (2,)) for name in ("first", "place", "n")
    ]
    whole = cleaning.changes().filter(pl.col("row").is_null())
    assert whole.select("old", "new").rows()[-2:] == [("name", None), ("n", "name")]


def test_the_table_has_markers_duplicates_and_sql_before_its_checks():
    rules = {
        "missing": ["?"],
        "drop_duplicates": True,
        "on_error": "fail",
        "sql": [
            "DELETE FROM t WHERE qty = 'all'",
            "ALTER TABLE t ADD COLUMN twice TEXT",
            "UPDATE t SET twice = 2 * qty::INT, day = '9.1.2025'",
        ],
        "columns": {
            "qty": {"type": "integer", "rename": "count"},
            "twice": {"format": "0.0"},
            "day": {"format": "%d.%m.%Y"},
        },
    }
    table = {"qty": ["2", "2", "?", "all"], "day": ["01/25/2025"] * 4}
    cleaning = cleaned(table, rules)
    assert cleaning.frame().rows() == [("2", "09.01.2025", "4.0"), (None, "09.01.2025", None)]
    assert cleaning.rows_removed == 2
    with pytest.raises(ScrubgymError, match="SQL step 1 failed"):
        cleaned(table, {"sql": "UPDATE t SET nothing = 1"}).frame()


def test_a_number_that_sql_computes_is_read_with_a_point_and_one_that_it_copies_is_left():
    rules = {"columns": {name: {"format": "#.##0,000"} for name in "xy"}}
    rules["sql"] = "UPDATE t SET y = x, x = 9 / 8"
    assert cleaned({"x": ["2.5"], "y": ["1"]}, rules).frame().row(0) == ("1,125", "2,500")


def test_a_kept_column_is_checked_but_not_changed():
    rules = {"missing": ["?"], "columns": {"x": {"format": "0.0", "max": 1, "drop": True}}}
    cleaning = cleaned({"x": ["2", "?"], "y": ["?", "a"]}, rules, "thorough", keep=["x"])
    assert cleaning.frame().rows() == [("2", None), ("?", "a")]
    assert sorted(problem.values for problem in cleaning.problems) == [("2",), ("?",)]


def test_a_rule_that_says_fail_exits_1_and_writes_nothing(orders, run):
    Path("r.toml").write_text('[columns.qty]\nmax = 5\non_error = "fail"')
    result = run("clean orders.csv --rules r.toml")
    assert result.exit_code == 1 and 'above 5: "6" in row 16, 18' in result.stderr
    assert not list(Path().glob("*.clean*"))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("r.toml", "", "it is empty"),
        ("r.toml", "columns = [", "not valid TOML"),
        ("r.toml", "epoch = 2020-01-01", 'unknown entry "epoch"; use columns, keys, missing'),
        ("r.toml", "[columns.qty]\nformt = '0'", 'columns.qty: unknown entry "formt"; use type'),
        ("r.toml", "[columns.qty]\nsplit = ','", "write it as split = "),
        ("r.toml", "[columns.qty]\nmap = { 1.5 = 'x' }", "a key with a dot needs quotes"),
        ("r.json", '{"columns": {"qty": {"min": NaN}}}', "finite"),
        ("r.json", '{"columns": {"qty": {"min": 5, "max": 1}}}', "in that order"),
        ("r.json", '{"columns": {"qty": {"maximum": 1}}}', 'unknown entry "maximum"'),
        ("r.json", '{"keys": [["id"]]}', 'unknown column "id"'),
        ("r.toml", 'keys = ["order"]', "a key is a list of columns"),
        ("r.toml", 'columns.date.format = "YYYY-MM-DD"', "such as %Y-%m-%d"),
        ("r.toml", 'columns.date.format = "%Y-%Q"', "no value for %Q"),
        ("r.toml", 'columns.date.min = "01/02/2020"', "a date such as"),
        ("r.toml", "columns.zip.pattern = '(?=a)'", "look-around"),
        ("r.toml", 'columns.zip.split = { pattern = "(a)", into = ["a", "b"] }', "one group for"),
        ("r.toml", 'columns.zip.split = { by = " ", into = ["city"] }', 'named "city"'),
        ("r.toml", 'columns.zip.rename = "city"', 'named "city"'),
        ("r.json", '{"fields": [{"type": "string"}]}', "fields.0.name"),
    ],
)
def test_bad_rules_are_refused(orders, name, text, cause):
    Path(name).write_text(text)
    with pytest.raises(ScrubgymError, match=cause):
        Cleaning(orders, rules=name)


def test_a_frictionless_table_schema_is_taken_as_rules(tmp_path):
    schema = {
        "fields": [
            {"name": "id", "type": "integer", "title": "Number"},
            {
                "name": "day",
                "type": "date",
                "format": "%d/%m/%Y",
                "constraints": {"minimum": "02/01/2025"},
            },
            {"name": "size", "type": "string", "constraints": {"enum": ["S"], "unique": True}},
            {"name": "at", "type": "geopoint"},
        ],
        "primaryKey": "id",
        "missingValues": ["", "?"],
    }
    (path := tmp_path / "schema.json").write_text(json.dumps({"resources": [{"schema": schema}]}))
    days = ["2025-01-02", "01/01/2025", "?"]
    table = {"id": ["1", "1", "2"], "day": days, "size": ["?", "?", "Huge"], "at": [*"abc"]}
    cleaning = cleaned(table, path)
    assert cleaning.frame()["day"].to_list() == ["02/01/2025", "01/01/2025", None]
    assert [(p.column, p.rows) for p in cleaning.problems] == [
        ("day", (2,)),
        ("size", (3,)),
        ("id", (2,)),
    ]
    assert 'geopoint of "at"' in cleaning.notes[0]


@pytest.mark.parametrize(("group", "too_large"), [(".", [(1,)]), (",", [])])
def test_a_schemas_grouping_mark_settles_how_a_number_is_read(group, too_large):
    field = {"name": "n", "type": "number", "groupChar": group, "bareNumber": False}
    schema = {"fields": [field | {"constraints": {"maximum": 100}}]}
    cleaning = cleaned({"n": ["1.250", "7", "12"]}, schema)
    assert [problem.rows for problem in cleaning.problems] == too_large
    assert 'bareNumber of "n"' in cleaning.notes[0]


def test_typed_output_has_the_declared_and_the_evident_types(orders, run):
    Path("r.toml").write_text('columns.date.format = "%d/%m/%Y"\ncolumns.order.type = "text"')
    run("clean orders.csv --rules r.toml --typed -o out.parquet")
    frame = pl.read_parquet("out.parquet")
    assert frame.row(3) == ("1004", dt.date(2025, 3, 5), "Boston", "02108", "Chair", 89.0, 1, 89.0)
    assert frame.schema["qty"] == pl.Int64
    Path("next.csv").write_text(
        "order,date,city,zip,item,price,qty,total\n1,2025-04-01,Denver,80202,Desk,5,1,5\n"
    )
    run("replay out.recipe.json next.csv -o next.parquet")
    assert pl.read_parquet("next.parquet").schema == frame.schema


def test_a_draft_holds_as_it_is_and_each_suggestion_can_be_switched_on(orders, run):
    orders.write_text(orders.read_text().replace("item", '"it\x9bem ""a"""'))
    draft = run("rules orders.csv").stdout
    columns = tomllib.loads(draft)["columns"]
    assert columns["date"]["type"] == "date" and columns["zip"] == {"type": "text"}
    assert "\x9b" not in draft and '# map = { Portlnad = "Portland" }' in draft
    everything = tomllib.loads(re.sub(r"(?m)^# (?=\w+ = )", "", draft))
    assert everything["keys"] == [["order"]]
    for rules in (tomllib.loads(draft), everything):
        cleaning = Cleaning(orders, rules=rules)
        cleaning.repair()
        assert cleaning.problems == []


def test_a_draft_does_not_replace_edited_rules(orders, run):
    run("rules orders.csv -o r.toml")
    assert run("rules orders.csv -o r.toml").exit_code == 0
    Path("r.toml").write_text("drop_duplicates = true")
    with pytest.raises(ScrubgymError, match="it exists"):
        run("rules orders.csv -o r.toml")


def test_a_repeated_row_with_a_value_that_is_blanked_is_still_dropped():
    rules = {"drop_duplicates": True, "columns": {"n": {"max": 5}}}
    cleaning = cleaned({"name": ["Al", "Bo", "Bo"], "n": ["1", "9", "9"]}, rules, "thorough")
    assert cleaning.frame().rows() == [("Al", "1"), ("Bo", None)] and not cleaning.problems


def test_a_replay_drops_the_currency_that_the_format_dropped_and_no_other():
    cleaning = cleaned({"x": ["1.5", "2.25", "$3"]}, {"columns": {"x": {"format": "0.00"}}})
    later = Cleaning.replayed(
        cleaning.recipe, pl.DataFrame({"x": ["1.5", "2.5", "3.5", "$4", "£5"]})
    )
    assert later.frame()["x"].to_list()[-2:] == ["4.00", "£5"]


def test_a_sql_step_that_is_only_a_query_is_warned_of():
    cleaning = cleaned({"x": ["a", "b"]}, {"sql": "SELECT * FROM t WHERE x = 'a'"})
    assert len(cleaning.frame()) == 2 and "is a query" in cleaning.notes[0]


def test_a_users_rules_are_rules_and_come_back_as_they_were_declared():
    declared = {"columns": {"x": {"min": "2020-01-01"}, "n": {"max": 5.0}}}
    rules = cleaned({"x": ["2021-01-01"], "n": ["1"]}, declared).rules
    assert isinstance(rules, Rules) and rules.of("x").min is None
    assert rules.model_dump(mode="json", exclude_defaults=True) == declared


def test_a_workbook_shows_a_format_in_every_cell_and_keeps_its_formulas_results(tmp_path):
    day = (dt.datetime(2025, 1, 3), "dd/mm/yy")
    rows = [["day", "n"], [day, 1.25], ["March 24, 2025", 2.5], [day, 3]]
    path = tmp_path / "in.xlsx"
    path.write_bytes(workbook(lambda _, __, b: b.write("A1", "=a!B3", None, 2.5), a=rows, b=[]))
    rules = {"columns": {"day": {"format": "%Y-%m-%d"}, "n": {"format": "0.00"}}}
    sheet, other = opened(
        Cleaning(path, rules=rules).save(tmp_path / "out.xlsx")[0].read_bytes(), data_only=True
    )
    assert [cell.value for cell in sheet[3]] == [dt.datetime(2025, 3, 24), 2.5]
    shown = {cell.number_format.replace("\\", "") for row in sheet[2:4] for cell in row}
    assert shown == {"yyyy-mm-dd", "0.00"} and other["A1"].value == 2.5
