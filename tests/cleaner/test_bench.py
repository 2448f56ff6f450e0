import numpy as np
import polars as pl
import pytest

from scrubgym import plugins
from scrubgym.cleaner import Cleaning
from scrubgym.detect import Finding
from scrubgym.errors import Mistake, ScrubgymError
from scrubgym.ops.cells import Replace, SetCells
from scrubgym.ops.columns import RenameColumns


def finding_in(cleaning, column):
    return next(finding for finding in cleaning.findings if finding.columns == (column,))


def test_a_finding_keeps_its_identity_until_it_is_decided(orders):
    first, second = Cleaning(orders), Cleaning(orders)
    identity = first.identity(finding_in(first, "date"))
    second.accept(finding_in(second, "price"))
    second.accept(second.finding(identity))
    assert second.table["date"][8] == "2025-03-13"
    with pytest.raises(ScrubgymError, match="no longer open"):
        second.finding(identity)


def test_any_decision_can_be_taken_back_and_no_later_one_redoes_it(orders):
    cleaning = Cleaning(orders)
    cleaning.accept(finding_in(cleaning, "date"), only=["13/03/2025"])
    cleaning.reject(finding_in(cleaning, "price"))
    cleaning.accept(finding_in(cleaning, "date"))
    accepted, rejected, later = cleaning.decisions
    assert cleaning.changes(rejected.rejected)["old"].to_list() == ["1,150.00"]
    cleaning.take_back(accepted.id)
    cleaning.take_back(rejected.id)
    assert [decision.id for decision in cleaning.decisions] == [later.id]
    assert cleaning.changes()["old"].to_list() == ["March 24, 2025"]
    assert finding_in(cleaning, "price") and finding_in(cleaning, "date")
    assert Cleaning.replayed(cleaning.recipe, orders).table == cleaning.table


def test_a_decision_on_which_a_later_one_rests_stays(orders):
    cleaning = Cleaning(orders)
    cleaning.run(RenameColumns(mapping={"item": "thing"}))
    cleaning.run(SetCells(column="thing", cells={0: "Sofa"}))
    before = cleaning.table
    with pytest.raises(Mistake, match="a later decision depends on it"):
        cleaning.take_back(cleaning.decisions[0].id)
    assert cleaning.table == before and len(cleaning.decisions) == 2


def test_a_rule_is_a_decision_that_follows_its_column_into_the_recipe(orders):
    cleaning = Cleaning(orders)
    cleaning.run(RenameColumns(mapping={"item": "thing"}))
    cleaning.set_rule("item", {"map": {"Lamp": "Light"}, "allowed": ["Light", "Desk", "Chair"]})
    assert cleaning.table["thing"][0] == "Light"
    assert [problem.values for problem in cleaning.problems] == [("Shelf",)]
    cleaning.accept(next(f for f in cleaning.findings if f.kind == "impossible"))
    assert not cleaning.problems
    assert Cleaning.replayed(cleaning.recipe, orders).table == cleaning.table
    with pytest.raises(ScrubgymError, match="unknown column"):
        cleaning.set_rule("nothing", {"drop": True})
    cleaning.undo()
    cleaning.undo()
    assert cleaning.table["thing"][0] == "Lamp" and not cleaning.rules.columns


def test_a_cell_whose_repair_was_rejected_is_changed_by_no_other_finding(monkeypatch):
    def two_minds(table, rules):
        for kind, new, rows in (("first", "b", [0]), ("second", "c", [0, 1])):
            if table["x"][rows[-1]] == "a":
                op = SetCells(column="x", cells=dict.fromkeys(rows, new))
                yield Finding(kind, ("x",), np.array(rows), op, 0.9)

    monkeypatch.setattr(plugins, "load", lambda group: {"two": two_minds})
    cleaning = Cleaning(pl.DataFrame({"id": [1, 2], "x": ["a", "a"]}))
    cleaning.reject(next(finding for finding in cleaning.findings if finding.kind == "first"))
    cleaning.repair("thorough")
    assert cleaning.table["x"].cells() == ["a", "c"]


def test_an_op_is_tried_without_effect_and_run_with_its_author_and_reason(orders):
    cleaning, op = Cleaning(orders), Replace(column="item", mapping={"Lamp": "Light"})
    assert cleaning.preview(cleaning.trial(op)).cells == 7 and not cleaning.decisions
    cleaning.run(op, author="openai:any", reason="one name")
    origin = cleaning.recipe.ops[0].origin
    assert (origin.author, origin.reason) == ("openai:any", "one name")
    again = Cleaning.replayed(cleaning.recipe, orders)
    assert set(again.changes()["repair"]) == {"model (openai:any): one name"}
    with pytest.raises(Mistake, match="changes nothing"):
        cleaning.run(op)
