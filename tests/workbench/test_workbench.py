import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubgym.errors import Mistake
from scrubgym.ops import load_op
from scrubgym.table import ColumnRule, Rules, Table
from scrubgym.workbench import VERBS, Workbench, ops, word

TOWNS = ["Lisbon"] * 20 + ["Coimbra"] * 17 + ["Lisbno", "Coimbar", None]


@pytest.fixture
def bench():
    ages = [str(20 + n) for n in range(40)]
    table = Table.of({"home town": TOWNS, "home": ["a"] * 40, "age": ages})
    return Workbench(table, Rules(columns={"age": ColumnRule(max=120)}), "Residents.")


def towns(bench):
    return bench.table["home town"].cells()[-3:]


def test_the_observation_shows_a_finding_with_its_evidence(bench):
    assert '"Lisbno" x1 -> "Lisbon" x20' in bench.observe(9).render()


def test_apply_repairs_and_undo_takes_it_back(bench):
    before, seen = bench.table, bench.observe(9).findings
    assert bench.do("apply 1") == "2 cells changed"
    assert towns(bench) == ["Lisbon", "Coimbra", None]
    bench.do("undo")
    assert (bench.table, bench.recipe, bench.observe(9).findings) == (before, [], seen)


def test_a_spared_value_is_kept_and_not_offered_again(bench):
    bench.do("apply 1 except Coimbar")
    assert towns(bench) == ["Lisbon", "Coimbar", None]
    assert not bench.findings


def test_a_rejected_change_stays_dismissed_when_its_column_changes(bench):
    bench.do("reject 1")
    bench.do('set 0 "home town" Coimbra')
    assert not bench.findings
    bench.do("undo")
    bench.do("undo")
    assert len(bench.findings) == 1


def test_no_finding_offers_to_reverse_a_deliberate_edit(bench):
    bench.do("apply 1")
    bench.do('set 0 "home town" Lisobn')
    assert not bench.findings


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ('set 39 "home town" "São João"', ["Lisbno", "Coimbar", "São João"]),
        ("set 39 home town 'Vila \"Nova\"'", ["Lisbno", "Coimbar", 'Vila "Nova"']),
        ("set 39 home town O'Porto", ["Lisbno", "Coimbar", "O'Porto"]),
        ('set 39 home town ""', ["Lisbno", "Coimbar", ""]),
        ('set 39 home town "null"', ["Lisbno", "Coimbar", "null"]),
        ("replace home town Lisbno null", [None, "Coimbar", None]),
        ('run fill column="home town" value=Faro', ["Lisbno", "Coimbar", "Faro"]),
        ('run replace column="home town" mapping={"Lisbno": "a b"}', ["a b", "Coimbar", None]),
        ('run {"op": "drop_rows", "rows": [37, 38]}', ["Coimbra", "Coimbra", None]),
    ],
)
def test_names_and_values_may_hold_spaces_and_quotes(bench, command, expected):
    bench.do(command)
    assert towns(bench) == expected


@given(st.text(min_size=1), st.none() | st.text())
def test_any_name_and_value_can_be_written_in_a_command(name, value):
    bench = Workbench(Table.of({name: ["old"]}))
    bench.do(f"set 0 {word(name)} {word(value)}")
    assert bench.table[name].cells() == [value]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("apply 7", "no finding 7; use 1 to 1"),
        ("apply one", "use: apply N"),
        ("apply 1 2", "use: apply N"),
        ("apply 1 except Faro", 'does not touch "Faro"'),
        ("inspect town", 'unknown column "town"; the columns are "home town"'),
        ("set 99 age 3", "unknown row 99"),
        ("set 1 age", "missing; use: set ROW COLUMN VALUE"),
        ("set 1 age a b", "left over"),
        ('set 1 age "a', "not closed"),
        ("replace age 1 2", 'age has no value "1"'),
        ("run fill column=age", "value: Field required"),
        ("run {oops", "not valid JSON"),
        ("flag 1 town", "unknown column"),
        ("undo", "nothing to undo"),
        ("tidy up", "no command found"),
    ],
)
def test_a_faulty_command_names_the_cause_and_changes_nothing(bench, command, cause):
    before = bench.table
    with pytest.raises(Mistake, match=cause):
        bench.do(command)
    assert (bench.table, bench.flags, bench.submitted) == (before, frozenset(), False)


@given(st.sampled_from(VERBS), st.lists(st.sampled_from(["1", "a", "except", '"', "=", "{", "\\"])))
def test_any_line_is_carried_out_or_refused(verb, words):
    bench = Workbench(Table.of({"a": ["x", "x", " x"]}))
    try:
        assert bench.do(" ".join([verb, *words]))
    except Mistake:
        assert bench.table["a"].cells() == ["x", "x", " x"]


@pytest.mark.parametrize(
    ("command", "told"),
    [
        ("inspect home town", 'frequent: "Lisbon" x20, "Coimbra" x17'),
        ("inspect age", "40 distinct, 0 null, 20 to 59\nrule: max 120"),
        ("show 1", "37: Lisbno|a|57"),
        ("rows 39", "1 row: 39\n39: null|a|59"),
        ("rows 3-5", "3 rows: 3, 4, 5"),
        ("rows age > 57 and home = 'a'", "2 rows: 38, 39"),
    ],
)
def test_looking_tells_and_changes_nothing(bench, command, told):
    assert told in bench.do(command)
    assert not bench.recipe


def test_a_kept_column_draws_no_finding_and_takes_no_edit(bench):
    kept = Workbench(bench.table, keep=["home town"])
    assert not kept.findings
    with pytest.raises(Mistake, match="protected"):
        kept.do("set 0 home town Faro")


def test_a_recipe_replays_exactly_after_a_trip_through_json(bench):
    table = bench.table
    for command in ("set 1 age 5", "undo", "apply 1 except Lisbno", "run drop_rows rows=[2]"):
        bench.do(command)
    for stored in json.loads(json.dumps([op.dump() for op in bench.recipe])):
        table = table.apply(load_op(stored).run(table).patch)
    assert table == bench.table


def test_the_text_stays_short_whatever_the_table():
    cells = ["word " * 400 + "end"] * 30 + [" " + "word " * 400 + "end"]
    bench = Workbench(
        Table.of({f"{'long name ' * 9}{n}": cells for n in range(40)}), brief="b" * 999
    )
    for command in ("rows 0-30", "show 1", f"inspect {bench.table.names[0]}"):
        bench.do(command)
        assert len(bench.observe(9).render()) < 1200


@pytest.mark.parametrize("name", ops.offered())
def test_help_gives_each_ops_parameters_whole(bench, name):
    told = bench.do(f"help {name}")
    assert told in bench.observe(9).render()
    parameters = ops.find_op(name).model_fields.keys() - {"spare"}
    assert all(f"{parameter}=" in told for parameter in parameters)


def test_paging_through_rows_shows_each_once(bench):
    seen, after = [], ""
    while True:
        bench.do(f"rows age > 24 {after}")
        assert bench.result in bench.observe(9).render()
        seen += re.findall(r"^(\d+): ", bench.result, re.MULTILINE)
        if not (after := bench.result.partition("end with: ")[2]):
            break
    assert seen == [str(row) for row in range(5, 40)]


@pytest.mark.parametrize(
    ("condition", "found"),
    [
        ("\"home town\" contains 'BNO'", "1 row: 37"),
        ("contains bar", "1 row: 38"),
        ("contains 59 or contains 20", "2 rows: 0, 39"),
        ('"home town" not contains b', "1 row: 39"),
    ],
)
def test_rows_are_searched_for_a_substring(bench, condition, found):
    assert bench.do(f"rows {condition}").splitlines()[0] == found


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("set 0 home a", "the cell already holds that value"),
        ("run fill column=age value=0", "age has no null or empty cell"),
        ('run replace column=home mapping={"b": "c"}', 'home has no value "b"'),
        ("run clip column=age max=99", "the numbers of age run from 20 to 59"),
        ("run trim column=home", "every value of home is already as trim would write it"),
        ("run format_dates column=home", '40 cells not understood, such as "a"'),
        ('run change_case column=home case=upper spare=["a"]', "holds a spared value"),
        ("run drop_duplicates", "no row calls for it"),
    ],
)
def test_an_op_that_changes_nothing_says_why(bench, command, reason):
    assert re.fullmatch(f"nothing changed: .*{reason}.*", bench.do(command))


def test_run_cannot_change_the_set_of_columns(bench):
    with pytest.raises(Mistake, match="unknown op"):
        bench.do('run drop_columns columns=["home"]')
