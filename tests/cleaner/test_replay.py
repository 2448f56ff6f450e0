import json
from pathlib import Path

import pytest

from scrubgym.cleaner import Cleaning, Recipe
from scrubgym.errors import ScrubgymError
from scrubgym.ops.cells import SetCells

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
