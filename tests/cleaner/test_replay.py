import json
import os
import sys
from pathlib import Path

import polars as pl
import pytest

from scrubgym.cleaner import Cleaning, Recipe
from scrubgym.errors import ScrubgymError
from scrubgym.ops.cells import SetCells
from scrubgym.ops.sql import Sql

HEADER = "order,date,city,zip,item,price,qty,total\n"


@pytest.fixture
def replay(orders, run):
    """Replays the example's recipe on a file of this text, and gives the output and the result."""
    run("clean orders.csv -o march.csv")

    def replay(text, flags=""):
        Path("april.csv").write_text(text)
        result = run(f"replay march.recipe.json april.csv {flags}")
        return Path("april.clean.csv").read_text(), result

    return replay


@pytest.mark.parametrize("level", ["safe", "thorough"])
def test_a_recipe_gives_the_same_output_again(orders, run, level):
    run(f"clean orders.csv -o first.csv --level {level}")
    run("replay first.recipe.json orders.csv -o again.csv")
    assert Path("again.csv").read_bytes() == Path("first.csv").read_bytes()


def test_next_months_file_is_repaired_with_this_months_decisions(replay):
    text, _ = replay(HEADER + '2001,02/04/2025,DENVER ,80202,Desk,"2,300.00",1,N/A\n')
    assert text == HEADER + "2001,2025-04-02,Denver,80202,Desk,2300.00,1,\n"


@pytest.mark.parametrize(
    ("header", "date", "column", "fault"),
    [
        (HEADER.replace("city", "town"), "2025-04-02", "city", "is missing"),
        (HEADER.replace("city", "City"), "2025-04-02", "city", 'is now spelt "City"'),
        (HEADER, "45749", "date", "held dates and now holds numbers"),
        (HEADER, "04/25/2025", "date", "had dates day first and now has them month first"),
    ],
)
def test_a_column_that_no_longer_fits_is_named(replay, header, date, column, fault):
    text = f"{header}2001,{date},Denver,80202,Desk,10.00,1,10.00\n"
    with pytest.raises(ScrubgymError, match=f'column "{column}" {fault}'):
        replay(text)
    assert not list(Path().glob("april.clean*"))
    assert replay(text, f"--keep {column}")[0] == text


def test_a_value_that_an_op_cannot_read_stays_and_is_reported(replay):
    rows = "".join(f"1,{day},Denver,80202,Desk,1,1,1\n" for day in ["2025-04-02"] * 5 + ["soon"])
    text, result = replay(HEADER + rows)
    assert text == HEADER + rows
    assert 'did not understand "soon" in column "date"' in result.stderr


def test_a_repair_of_one_row_is_not_carried_to_another_file(orders):
    cleaning = Cleaning(orders)
    cleaning.bench.run(SetCells(column="item", cells={0: "Sofa"}))
    recipe = Recipe.load(cleaning.save("out.csv")[1])
    assert Cleaning.replayed(recipe, orders).table["item"][0] == "Sofa"
    orders.write_text(orders.read_text().replace("1001", "2001"))
    replayed = Cleaning.replayed(recipe, orders)
    assert replayed.table["item"][0] == "Lamp" and "single rows" in replayed.notes[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 3}, "has recipe version 3"),
        ({"format": "other"}, "is not a recipe"),
        ({"ops": [{"op": "melt"}]}, 'unknown op "melt"'),
    ],
)
def test_a_bad_recipe_is_refused(orders, change, cause):
    Path("r.json").write_text(json.dumps(json.loads(Cleaning(orders).recipe.to_json()) | change))
    with pytest.raises(ScrubgymError, match=cause):
        Recipe.load("r.json")


def table(**columns):
    height = len(next(iter(columns.values())))
    return pl.DataFrame({"id": [f"r{at}" for at in range(height)], **columns})


def recipe_of(source, level="safe", **options):
    cleaning = Cleaning(source, **options)
    cleaning.repair(level)
    return Recipe.model_validate_json(cleaning.recipe.to_json())


def reported(cleaning):
    return [(problem.kind, problem.column, *problem.values) for problem in cleaning.problems]


@pytest.mark.parametrize("january", ["Closed", "Closed ", " Closed"])
def test_padding_is_trimmed_whether_or_not_the_first_file_had_any(january):
    recipe = recipe_of(table(status=["Open", "Closed"] * 10 + [january]))
    february = Cleaning.replayed(recipe, table(status=["Open ", "Closed"]))
    assert february.table["status"].cells() == ["Open", "Closed"] and not february.problems


def test_a_repair_of_a_spelling_or_a_marker_reaches_any_letter_case(replay):
    text, _ = replay(HEADER + "2001,2025-04-02,boston,02108,Desk,1.00,1,n/a\n")
    assert text == HEADER + "2001,2025-04-02,Boston,02108,Desk,1.00,1,\n"


def test_new_values_and_broken_keys_are_reported_and_blanked_only_if_asked():
    january = table(status=["Open", "Closed"] * 10 + ["Void"], qty=["1", "2", "900"] * 7)
    rules = {"keys": [["id"]], "columns": {"status": {"allowed": ["Open", "Closed"]}}}
    rules["columns"]["qty"] = {"max": 100}
    recipe = recipe_of(january, "thorough", rules=rules)
    assert Cleaning.replayed(recipe, january).table["status"][-1] is None
    february = pl.DataFrame({"id": ["a", "a"], "status": ["Void", "open"], "qty": ["900", "1"]})
    replayed = Cleaning.replayed(recipe, february)
    assert replayed.frame().rows() == [("a", "Void", "900"), ("a", "Open", "1")]
    broken = [("rule", "status", "Void"), ("rule", "qty", "900"), ("key", "id", "a")]
    assert reported(replayed) == broken
    asked = Cleaning.replayed(recipe, february, rules=rules | {"on_error": "blank"})
    assert asked.frame().rows() == [("a", None, None), ("a", "Open", "1")]


PRICES = [f"{price}.50" for price in (12, 7, 30, 9, 21, 14, 8, 25, 11, 16)] * 2


@pytest.mark.parametrize(
    ("january", "february", "sign"),
    [
        (["Open", "Closed"] * 10, ["Open", "Late"], 'new value: "Late" in row 2'),
        (PRICES, [*PRICES, "free"], 'new value: "free"'),
        (PRICES, [*PRICES, "€3.50"], 'in a new form: "€3.50"'),
        (PRICES, [price.replace(".", "") for price in PRICES], "median size is 1350"),
        (PRICES, [None] * 12 + PRICES[:8], "60% of the cells are empty, where 0% were"),
        ([f"${p}" for p in PRICES], [f"£{p}" for p in PRICES], "was in $ and is now in £"),
        (["2025-01-20"] * 9, ["2025-02-20"] * 8 + ["Feb 3, 2025"], "in a new form"),
        (
            ["25/01/2025"] * 9,
            ["02/25/2025"] * 9,
            "had dates day first and now has them month first",
        ),
        ([f"T-{at}" for at in range(10, 20)], ["T-21", "T-21"], "repeats that of another row"),
        (PRICES, ["Open"] * 5, "held numbers and now holds text"),
    ],
)
def test_drift_is_reported_and_changes_no_cell(january, february, sign):
    recipe = recipe_of(table(x=january))
    assert not Cleaning.replayed(recipe, table(x=january[1:])).problems
    replayed = Cleaning.replayed(recipe, table(x=february))
    assert sign in replayed.problems[0].message and replayed.cells_changed == 0


def test_a_column_of_names_may_bring_new_ones():
    recipe = recipe_of(table(name=["Ann", "Ann", "Bo", "Cy", "Di", "Ann"]))
    assert not Cleaning.replayed(recipe, table(name=["Ed", "Flo"])).problems


def test_addresses_are_no_amounts_in_new_units():
    trees = ["Elm", "Oak", "Ash", "Fir", "Yew", "Lime", "Pine", "Plum"]
    january, february = (
        pl.DataFrame({"address": [f"{7 * at + 3} {tree} {way}" for at, tree in enumerate(trees)]})
        for way in ("Street", "Road")
    )
    assert not Cleaning.replayed(Cleaning(january).recipe, february).problems


def test_a_rejection_spares_its_kind_next_month(orders):
    cleaning = Cleaning(orders)
    [dates] = (finding for finding in cleaning.findings if finding.kind == "date_form")
    cleaning.reject(dates, only=["March 24, 2025"])
    cleaning.repair()
    recipe = Recipe.load(cleaning.save("march.csv")[1])
    days = ["April 24, 2025", "May 2, 2025", "25/04/2025"] + ["2025-04-01"] * 9
    rows = (f'{at},"{day}",Denver,80202,Desk,1,1,1\n' for at, day in enumerate(days))
    Path("april.csv").write_text(HEADER + "".join(rows))
    april = Cleaning.replayed(recipe, "april.csv")
    assert april.table["date"].cells()[:3] == ["April 24, 2025", "May 2, 2025", "2025-04-25"]
    assert "date" not in [f.columns[0] for f in april.findings if f.columns]
    assert "date" not in [problem.column for problem in april.problems]


def test_an_inference_about_rows_is_repeated_only_with_evidence():
    def sales(count, gap, offset=0):
        prices, counts = (
            [3 + at * 7 % 41 for at in range(count)],
            [1 + at % 6 for at in range(count)],
        )
        totals = [str(p * n + offset * n * n) for p, n in zip(prices, counts, strict=True)]
        totals[gap] = None
        return table(price=[*map(str, prices)], qty=[*map(str, counts)], total=totals)

    january = Cleaning(sales(60, 5))
    january.accept(next(finding for finding in january.findings if finding.kind == "derivable"))
    alike = Cleaning.replayed(january.recipe, sales(50, 1))
    assert alike.table["total"][1] == "20"
    with_fees = Cleaning.replayed(january.recipe, sales(50, 1, offset=3))
    assert with_fees.table["total"][1] is None and "no evidence" in with_fees.notes[0]


@pytest.mark.parametrize(("where", "repeated"), [("_row = 0", False), ("x = 'a'", True)])
def test_sql_is_repeated_unless_it_names_rows(where, repeated):
    cleaning = Cleaning(table(x=["a", "b"]))
    cleaning.run(Sql(statements=f"UPDATE t SET x = 'c' WHERE {where}"))
    replayed = Cleaning.replayed(cleaning.recipe, table(x=["a", "d"]))
    assert (replayed.table["x"][0] == "c") == repeated
    assert Cleaning.replayed(cleaning.recipe, table(x=["a", "d"]), keep=["x"]).cells_changed == 0


@pytest.mark.parametrize(
    ("prices", "totals", "separator"),
    [
        (["1,250", "3,50"], ["1", "2"], ";"),
        (["1,250", "3"], ["1,5", "2"], "\t"),
        (["1,250"], ["1"], ";"),
    ],
)
@pytest.mark.parametrize("rule", ["", 'columns.price = { format = "0.00", decimal = "." }'])
def test_a_comma_decimal_file_is_not_read_with_a_point(
    orders, run, prices, totals, separator, rule
):
    Path("r.toml").write_text(f"{rule}\ndrop_duplicates = false")
    run("clean orders.csv -o march.csv --rules r.toml")
    rows = (
        f"1 2025-04-02 Denver 80202 Desk {p} 1 {t}\n" for p, t in zip(prices, totals, strict=True)
    )
    Path("april.csv").write_text((HEADER.replace(",", " ") + "".join(rows)).replace(" ", separator))
    with pytest.raises(ScrubgymError, match='column "price" had a decimal point'):
        run("replay march.recipe.json april.csv")


def test_a_format_reads_with_the_new_files_own_mark_or_else_the_recipes():
    rules = {"columns": {"x": {"format": "0.00"}}}
    recipe = recipe_of(table(x=["3,5", "4,25"], y=["1", "2"]), rules=rules)
    assert Cleaning.replayed(recipe, table(x=["1,250"], y=["1"])).table["x"][0] == "1.25"
    changed = Cleaning.replayed(recipe, table(x=["1,250", "3.5"], y=["1", "2"]))
    assert changed.table["x"][0] == "1250.00" and reported(changed) == [("drift", "x")]
    with pytest.raises(ScrubgymError, match="the other columns now have a point"):
        Cleaning.replayed(recipe, table(x=["1,250"], y=["1.5"]))


def test_a_doubtful_date_with_a_new_separator_is_left(replay):
    rows = "".join(f"1,{day},Denver,80202,Desk,1,1,1\n" for day in ["02/04/2025", "02.04.2025"])
    text, result = replay(HEADER + rows, "--strict")
    assert "2025-04-02" in text and "02.04.2025" in text and result.exit_code == 1


def test_a_renamed_column_is_mapped_and_gets_its_name_back(replay):
    row = "2001,2025-04-02,DENVER,80202,Desk,10.00,1,10.00\n"
    for flag in ("to=wn=city", "city=to=wn"):
        text, result = replay(HEADER.replace("city", "to=wn") + row, f"--strict --rename {flag}")
        assert text == HEADER + row.replace("DENVER", "Denver") and result.exit_code == 0


def test_several_files_go_in_one_call_and_a_bad_one_stops_no_other(orders, run):
    run("clean orders.csv -o march.csv")
    Path("bad.csv").write_text("a,b\n1,2\n")
    Path("new.csv").write_text(orders.read_text().replace("Shelf", "Sofa"))
    result = run("replay march.recipe.json bad.csv new.csv orders.csv -o out --json")
    bad, new, same = json.loads(result.stdout)
    assert [entry["status"] for entry in (bad, new, same)] == ["failed", "problems", "ok"]
    assert result.exit_code == 2 and new["problems"][0]["values"] == ["Sofa"]
    assert Path(same["written"][0]).read_text() == Path("march.csv").read_text()
    assert run("replay march.recipe.json new.csv orders.csv -o out").exit_code == 0
    assert run("replay march.recipe.json new.csv orders.csv -o out --strict").exit_code == 1
    run("replay march.recipe.json new.csv -o april/")
    assert Path("april/new.clean.csv").exists()
    Path("out/new.csv").touch()
    with pytest.raises(ScrubgymError, match="two of the files"):
        run("replay march.recipe.json new.csv out/new.csv -o out")


PLUG_IN = """
from scrubgym.ops import ValueOp

class Shout(ValueOp):
    name = "shout"

    def rewrite(self, value):
        return value + "!"

def detect(table, rules):
    return []
"""


def test_a_plug_ins_op_is_found_when_a_recipe_names_it(orders, cli):
    Path("shout.py").write_text(PLUG_IN)
    Path("shout-1.dist-info").mkdir()
    Path("shout-1.dist-info/METADATA").write_text("Name: shout\nVersion: 1\n")
    Path("shout-1.dist-info/entry_points.txt").write_text("[scrubgym.detectors]\ns = shout:detect")
    stored = json.loads(Cleaning(orders).recipe.to_json())
    Path("r.json").write_text(json.dumps(stored | {"ops": [{"op": "shout", "column": "item"}]}))
    path = os.pathsep.join([".", *sys.path])
    assert cli("replay", "r.json", orders, env={"PYTHONPATH": path}).returncode == 0
    assert "Lamp!" in Path("orders.clean.csv").read_text()


def test_a_recipe_of_version_1_runs_its_ops_and_nothing_else():
    ops = [{"op": "null_outside", "column": "n", "max": 5}]
    stored = {"version": 1, "read": {}, "table": "", "columns": {"n": "numbers"}, "ops": ops}
    replayed = Cleaning.replayed(Recipe(**stored), table(n=["9", "1"], x=[" a", "b"]))
    assert replayed.frame().rows() == [("r0", None, " a"), ("r1", "1", "b")]
