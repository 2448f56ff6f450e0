import random
import unicodedata

import pandas as pd
import polars as pl
import pytest

import scrubgym
from scrubgym.cleaner import Cleaning
from scrubgym.errors import ScrubgymError

CITIES = pl.DataFrame({"city": ["Bern", "Basel"] * 10 + ["bern", "basel", "basel"]})


def changed(cleaning):
    return {(old, new) for old, new in cleaning.changes().select("old", "new").rows()}


def test_the_safe_level_loses_nothing_and_the_thorough_one_infers(orders):
    cleaning = Cleaning(orders)
    cleaning.repair()
    assert changed(cleaning) == {
        (" Boston", "Boston"),
        ("DENVER", "Denver"),
        ("N/A", None),
        ("1,150.00", "1150.00"),
        ("13/03/2025", "2025-03-13"),
        ("March 24, 2025", "2025-03-24"),
    }
    assert {finding.columns for finding in cleaning.findings} >= {("city",), ("total",)}
    safe = changed(cleaning)
    cleaning.repair("thorough")
    assert changed(cleaning) - safe == {("Portlnad", "Portland"), (None, "98.00")}
    assert cleaning.cells_changed == 7


def test_the_change_log_turns_the_input_into_the_output(orders):
    cleaning = Cleaning(orders)
    cleaning.repair("thorough")
    table, _, log, _ = cleaning.save("out.csv")
    cells = pl.read_csv(orders, infer_schema=False).to_dict(as_series=False)
    for _, row, column, old, new, _ in pl.read_csv(log).rows():
        assert cells[column][row - 2] == old
        cells[column][row - 2] = new
    assert cells == pl.read_csv(table, infer_schema=False).to_dict(as_series=False)


def test_a_kept_column_stays_as_it_is(orders):
    before = pl.read_csv(orders, infer_schema=False)
    after = scrubgym.clean(orders, "thorough", keep=["city"])
    assert after["city"].equals(before["city"]) and not after["date"].equals(before["date"])
    with pytest.raises(ScrubgymError, match='unknown column "City"'):
        scrubgym.clean(orders, keep=["City"])


def test_one_value_of_a_finding_is_decided_and_the_others_stay_open():
    cleaning = Cleaning(CITIES)
    finding = cleaning.findings[0]
    shown = [(d.old, d.new, d.cells, d.rows) for d in cleaning.preview(finding).differences]
    assert shown == [("basel", "Basel", 2, "22, 23"), ("bern", "Bern", 1, "21")]
    cleaning.accept(finding, only=["bern"])
    assert changed(cleaning) == {("bern", "Bern")}
    with pytest.raises(ScrubgymError, match="out of date"):
        cleaning.accept(finding)
    cleaning.undo()
    cleaning.reject(cleaning.findings[0], only=["bern"])
    cleaning.repair("thorough")
    assert changed(cleaning) == {("basel", "Basel")}


def test_a_row_of_totals_is_written_back_unrepaired(orders):
    totals = 'Total,,,,,,65,"8,424.50"\n'
    orders.write_text(orders.read_text() + totals)
    cleaning = Cleaning(orders)
    cleaning.repair("thorough")
    assert cleaning.save("out.csv")[0].read_text().endswith(totals)
    assert (cleaning.cells_changed, cleaning.rows_removed) == (7, 0)


def test_a_pandas_frame_keeps_its_index_and_types_and_is_not_touched():
    frame = pd.DataFrame(
        {"city": pd.Categorical(CITIES["city"].to_list()), "n": range(23), 7: [[1]] * 23},
        index=[f"r{at}" for at in range(23)],
    )
    cleaned = scrubgym.clean(frame)
    assert cleaned["city"].tolist()[-3:] == ["Bern", "Basel", "Basel"]
    assert cleaned["city"].dtype == "category" and frame["city"].iloc[-1] == "basel"
    pd.testing.assert_frame_equal(cleaned[["n", 7]], frame[["n", 7]])


def test_a_polars_frame_keeps_its_types():
    frame = CITIES.with_row_index().with_columns(big=9007199254740993 + 2 * pl.int_range(23))
    cleaned = scrubgym.clean(frame)
    assert cleaned.drop("city").equals(frame.drop("city")) and cleaned.schema == frame.schema
    assert set(cleaned["city"]) == {"Bern", "Basel"}


def test_what_was_left_out_is_a_warning_in_python(orders):
    orders.write_text("March orders\n\n" + orders.read_text())
    with pytest.warns(UserWarning, match="March orders"):
        assert scrubgym.clean(orders).shape == (24, 8)


def test_an_extreme_is_blanked_only_by_a_declared_rule_at_the_thorough_level():
    ages = pl.DataFrame({"age": [*range(20, 60), 412]})
    rules = {"columns": {"age": {"max": 120}}}
    assert scrubgym.clean(ages, "thorough")["age"][-1] == 412
    with pytest.warns(UserWarning, match='above 120: "412" in row 41'):
        assert scrubgym.clean(ages, "safe", rules=rules)["age"][-1] == 412
    assert scrubgym.clean(ages, "thorough", rules=rules)["age"][-1] is None


@pytest.mark.parametrize(("table", "rules"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_rules_fit_however_an_accent_is_stored(table, rules):
    frame = pl.DataFrame({unicodedata.normalize(table, "é "): [unicodedata.normalize(table, "é")]})
    letter = unicodedata.normalize(rules, "é")
    declared = {"columns": {letter: {"allowed": [letter, 1]}}}
    assert scrubgym.clean(frame, "thorough", rules=declared).equals(frame)


def test_a_wide_table_with_a_typo_in_every_column_is_surveyed_a_few_times():
    rng, rounds = random.Random(0), []
    right = {f"c{at}": rng.choices(["Lisbon", "Madrid", "Vienna"], k=120) for at in range(60)}
    dirty = {name: [*cells, "Lisbno"] for name, cells in right.items()}
    dirty = {name: rng.sample(cells, len(cells)) for name, cells in dirty.items()}
    cleaning = Cleaning(pl.DataFrame(dirty))
    cleaning.repair("thorough", lambda done, _: rounds.append(done))
    assert changed(cleaning) == {("Lisbno", "Lisbon")} and cleaning.cells_changed == 60
    assert len(rounds) <= 3


def test_only_and_skip_choose_the_kinds_that_are_repaired(orders):
    cleaning = Cleaning(orders, only=["date-form,disguised_null"], skip=["disguised_null"])
    cleaning.repair("thorough")
    assert {old for old, _ in changed(cleaning)} == {"13/03/2025", "March 24, 2025"}
    assert not cleaning.findings and "text_form" in {finding.kind for finding in cleaning.left}
    assert cleaning.recipe.trim == ()
    with pytest.raises(ScrubgymError, match='unknown kind "spelling"; use disguised_null'):
        scrubgym.clean(orders, skip=["spelling"])
