import pytest

from scrubgym.errors import Mistake
from scrubgym.table import Table
from scrubgym.workbench.sql import SqlBench, SqlObservation, profile

TABLE = Table.of({"a": ["x", "y"], "b": ["1", "2"]})


def seen(bench, reply):
    try:
        bench.do(reply)
    except Mistake as mistake:
        bench.refuse(str(mistake))
    return bench.observe(None).render()


def test_undo_takes_back_the_last_step_that_changed_anything_macros_included():
    bench = SqlBench(TABLE)
    seen(bench, "```sql\nUPDATE t SET a = upper(a);\nALTER TABLE t DROP b\n```")
    seen(bench, "CREATE MACRO m(x) AS x || '!'")
    assert seen(bench, "UPDATE t SET a = m(a) WHERE false") == "nothing changed"
    assert seen(bench, "SELECT m(a) v FROM t") == "v\nX!\nY!"
    assert seen(bench, "undo") == "undid step 2"
    assert "does not exist" in seen(bench, "SELECT m(a) FROM t")
    assert seen(bench, "undo") == "undid step 1 (2 cells changed, 1 column dropped)"
    assert bench.table == TABLE
    assert seen(bench, "undo") == "error: there is nothing to undo"
    assert not bench.submitted
    seen(bench, "submit")
    assert bench.submitted


def test_the_steps_that_stand_run_on_other_rows_and_one_that_fails_there_is_skipped():
    bench = SqlBench(TABLE)
    for reply in (
        "CREATE TEMP TABLE first AS SELECT min(a) v FROM t",
        "UPDATE t SET b = b::INT * 10",
        "DELETE FROM t",
        "undo",
        "SELECT nope",
        "UPDATE t SET a = (FROM first) WHERE b = 'only there'",
    ):
        seen(bench, reply)
    table, skipped = bench.replay_on(Table.of({"a": ["p", "q"], "b": ["3", "only there"]}))
    assert table.to_dict() == {"a": ["p", "p"], "b": ["3", "only there"]}
    assert [number for number, _ in skipped] == [2]


def test_nulls_empty_texts_padding_and_invisible_characters_all_look_different():
    cells = [None, "NULL", "", " a", "a\u00a0", "a|b", "'a'", "a\nb", "a"]
    assert seen(SqlBench(Table.of({"v": cells})), "SELECT v FROM t").splitlines()[1:] == [
        *("NULL", "'NULL'", "''", "' a'", "'a'||chr(160)", "'a|b'", "'''a'''"),
        *("'a'||chr(10)||'b'", "a"),
    ]


@pytest.mark.parametrize(
    ("sql", "mark"),
    [
        ("FROM range(500)", "… 200 of 500 rows shown"),
        ("FROM range(1000000000)", "of over 10000 rows shown"),
        ("SELECT repeat('x', 9000) FROM range(50)", "x…"),
        ("SELECT repeat(chr(1), 9000) FROM range(50)", "…"),
        (f'SELECT 1 AS "{"n" * 9000}"', "n…\n1"),
        ("SELECT " + ", ".join(f"repeat('x', 99) AS c{n}" for n in range(900)), "more columns\nx"),
        ("SELECT repeat('x', 99) FROM range(500);" * 9, "of 500 rows shown"),
        ("UPDATE t SET a = repeat('x', 99) || a, b = a;" * 150, "110 more statements"),
        (f"SELECT '{'x' * 9000}'::INT", "x…"),
    ],
    ids=range(9),
)
def test_output_is_bounded_and_every_cut_is_marked(sql, mark):
    text = seen(SqlBench(TABLE), sql)
    assert len(text) < 4_400
    assert mark in text


def test_the_first_observation_is_bounded_for_a_wide_table_and_survives_json():
    table = Table.of({f"column {n}": [f"{n} {'long ' * 50}{r}" for r in "ab"] for n in range(400)})
    observation = SqlBench(table, "Title").observe(4)
    text = observation.render()
    assert text.startswith("Title\n2 rows, 4 steps left\n_row|column 0|")
    assert len(text) < 6_000
    assert "more columns: see DESCRIBE t" in text
    stored = SqlObservation.model_validate_json(observation.model_dump_json())
    assert (stored, stored.render(), stored.table) == (observation, text, None)
    assert observation.table is table


def test_repeated_rows_are_counted_at_first_sight():
    assert SqlBench(TABLE.take([0, 1, 0])).observe(4).render().endswith("an earlier row: 1")


WORDS = ["Oak", "Elm", "Ash", "Fir", "Yew", "Bay"]
SHAPES = ["{} Hill", "{}, Unit 4", "St. {}", "{} & Co", "{} 7/9 East", "Mt {}-2b"]
NAMES = [shape.format(word) for word in WORDS for shape in SHAPES]
NUMBERS = [f"{number}.5" for number in range(36)]
DATES = [f"2020/0{month}/{day}" for month in (1, 2, 3) for day in range(10, 22)]
CODES = [f"0{number}" for number in range(6500, 6536)]


@pytest.mark.parametrize(
    ("cells", "spoil", "shown"),
    [
        (NUMBERS, lambda cell: cell.replace(".", ","), "30 like '6.5', 6 like '0,5'"),
        (NUMBERS, lambda cell: f"-{cell}", "6 like '-0.5'"),
        (NUMBERS, lambda cell: "n/a", "6 'n/a'"),
        (NUMBERS, lambda cell: None, "6 NULL"),
        (DATES, lambda cell: cell[5:] + "/2020", "6 like '01/10/2020'"),
        (CODES, lambda cell: cell[1:], "30 like '06506', 6 like '6500'"),
        (NAMES, str.upper, "like 'OAK HILL'"),
        (NAMES, lambda cell: f"{cell} ", "like 'Oak Hill '"),
        (NAMES, lambda cell: f"Site {cell}", "6 like 'Site Oak Hill'"),
        (NAMES, lambda cell: "Unknown", "6 'Unknown'"),
        (["Salem"] * 36, str.lower, "30 'Salem', 6 'salem'"),
        (["Boston"] * 30 + WORDS, lambda cell: "Bostn", "24 'Boston' but 6 'Bostn'"),
    ],
)
def test_the_profile_shows_a_minority_form(cells, spoil, shown):
    [column] = profile(Table.of({"v": [*map(spoil, cells[:6]), *cells[6:]]}), terse=True)
    assert shown in column.render()
