import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrubgym.errors import Mistake
from scrubgym.ops import load_op
from scrubgym.ops.sql import Sql
from scrubgym.sql import Limits, identifier, literal, run_sql, sql_names
from scrubgym.table import Table

TABLE = Table.of({"city": ["Salem", "BOSTON", None], "zip": ["00501", "", "7"]}, {"zip": "integer"})


def rows(table, sql, scratch=()):
    return run_sql(table, sql, scratch).results[-1].rows


def test_a_query_sees_text_and_row_ids_and_changes_nothing():
    outcome = run_sql(TABLE, "SELECT *, typeof(zip) AS type FROM t")
    assert outcome.results[0].render().splitlines() == [
        "_row|city|zip|type",
        "0|Salem|00501|VARCHAR",
        "1|BOSTON|''|VARCHAR",
        "2|NULL|7|VARCHAR",
    ]
    assert outcome.table is TABLE
    assert not outcome.writes


def test_a_column_named_like_a_statement_does_not_make_a_query_a_change():
    table = Table.of({"update": ["x"], "delete": ["y"]})
    assert not run_sql(table, 'SELECT min("update"), min("delete") FROM t').writes


def test_each_statement_reports_its_own_result():
    outcome = run_sql(
        TABLE,
        "BEGIN; UPDATE t SET city = 'Boston' WHERE _row = 1; DELETE FROM t WHERE city IS NULL; "
        "CREATE TEMP TABLE x (a INT); INSERT INTO x VALUES (1), (2); UPDATE t SET zip = zip; "
        "SELECT count(*) n FROM t; COMMIT",
    )
    assert [result.render() for result in outcome.results] == [
        "done",
        "1 cell changed\ncity: 'BOSTON' -> 'Boston'",
        "1 row removed",
        "done",
        "2 rows",
        "nothing changed",
        "n\n2",
        "done",
    ]
    assert outcome.patch.summary() == "1 cell changed, 1 row removed"


@pytest.mark.parametrize(
    ("sql", "summary"),
    [
        ("INSERT INTO t (city) VALUES ('Ayr'), ('Ely')", "2 rows added"),
        ("ALTER TABLE t ADD COLUMN n INTEGER DEFAULT 1", "1 column added"),
        ("CREATE OR REPLACE TABLE t AS SELECT zip, city, _row FROM t", "nothing changed"),
        ("ALTER TABLE t DROP city", "1 column dropped"),
        (
            "ALTER TABLE t RENAME city TO town; UPDATE t SET town = 'x'",
            "3 cells changed, 1 column renamed",
        ),
        (
            "ALTER TABLE t RENAME city TO town; ALTER TABLE t ADD city TEXT",
            "1 column added, 1 column renamed",
        ),
        (
            "ALTER TABLE t DROP city; ALTER TABLE t ADD city TEXT",
            "2 cells changed",
        ),
        ("ALTER TABLE t ALTER zip TYPE INT USING try_cast(zip AS INT)", "2 cells changed"),
        ("CREATE OR REPLACE TABLE t AS FROM t WHERE _row > 0 ORDER BY _row DESC", "1 row removed"),
        ("CREATE TEMP TABLE t AS SELECT _row, lower(city) city, zip FROM t", "2 cells changed"),
        (
            "CREATE TABLE u AS FROM t LIMIT 1; DROP TABLE t; ALTER TABLE u RENAME TO t",
            "2 rows removed",
        ),
        (
            "CREATE TABLE u AS FROM t; DELETE FROM t; INSERT INTO t FROM u ORDER BY 1 DESC",
            "nothing changed",
        ),
        ("WITH d AS (DELETE FROM t RETURNING *) SELECT count(*) FROM d", "3 rows removed"),
        (
            "MERGE INTO t USING (SELECT 2 r) ON _row = r WHEN MATCHED THEN UPDATE SET city = 'x'",
            "1 cell changed",
        ),
    ],
)
def test_any_change_is_an_invertible_patch_and_the_worker_agrees_with_it(sql, summary):
    outcome = run_sql(TABLE, sql)
    table = outcome.table
    assert outcome.patch.summary() == summary
    assert table.apply(outcome.patch.inverse()) == TABLE
    assert table["zip"].tag == "integer"
    expected = tuple((str(row), *table.row(at).values()) for at, row in enumerate(table.ids))
    assert rows(table, "FROM t", outcome.scratch) == expected


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("UPDATE t SET city = 'x'; SELECT nope", "statement 2: Binder Error"),
        ("CREATE MACRO m(x) AS 1; DELETE FROM kept; SELECT error('no')", "statement 3: .*no"),
        ("UPDATE t SET _row = 2 - _row; UPDATE t SET city = 'x'", "_row is read-only"),
        ("INSERT INTO t FROM t", "repeated or unknown"),
        ("ALTER TABLE t DROP _row", "must keep _row"),
        ("DROP TABLE t", "must exist"),
        ("CREATE TEMP VIEW t AS SELECT * FROM memory.t", "View"),
        ("INSERT INTO t (zip) SELECT range FROM range(20000)", "at most 10,000 rows"),
        ("UPDATE t SET zip = repeat('x', 2000000)", "characters"),
        ("SELECT 1;" * 201, "at most 200 statements"),
        ("-- nothing", "no statement"),
        ("SELEC 1", "syntax error"),
    ],
)
def test_a_step_that_fails_leaves_everything_as_it_was(sql, message):
    scratch = run_sql(TABLE, "CREATE TEMP TABLE kept AS SELECT 1").scratch
    with pytest.raises(Mistake, match=message):
        run_sql(TABLE, sql, scratch)
    seen = "SELECT (FROM kept), list(city), list(_row) FROM t"
    assert rows(TABLE, seen, scratch) == (("1", "['Salem', 'BOSTON', NULL]", "[0, 1, 2]"),)
    with pytest.raises(Mistake, match="does not exist"):
        run_sql(TABLE, "SELECT m(1)", scratch)


def test_scratch_holds_what_the_table_was_when_it_was_made_and_is_no_one_elses():
    first = run_sql(TABLE, "CREATE TABLE old AS SELECT min(city) FROM t; UPDATE t SET city = 'x'")
    with pytest.raises(Mistake, match="does not exist"):
        run_sql(first.table, "FROM old")
    assert rows(first.table, "SELECT (FROM old), min(city) FROM t", first.scratch) == (
        ("BOSTON", "x"),
    )


NAMES = st.sampled_from(
    ["_row", "_ROW", "_row_2", "a", "A", "a_2", "", " ", 'a"b', "it's", "order", "rowid", "t", "?"]
) | st.text(max_size=4)


@settings(max_examples=25)
@given(st.lists(NAMES, min_size=1, max_size=5, unique=True), st.none() | st.text(max_size=5))
def test_any_column_name_and_any_cell_works(names, cell):
    table = Table.of({name: [cell, "other"] for name in names})
    aliases = [identifier(alias) for alias in sql_names(names).values()]
    changes = ", ".join(f"{alias} = 'new'" for alias in aliases)
    sql = f"UPDATE t SET {changes} WHERE {aliases[-1]} IS NOT DISTINCT FROM {literal(cell)}"
    assert run_sql(table, sql).table == Table.of({name: ["new", "other"] for name in names})


def test_the_sql_op_is_stored_and_run_like_any_other():
    op = load_op(Sql(statements="UPDATE t SET city = lower(city)").dump())
    assert TABLE.apply(op.run(TABLE).patch)["city"].cells() == ["salem", "boston", None]


def test_a_table_with_no_rows_works():
    empty = run_sql(TABLE, "DELETE FROM t").table
    assert rows(empty.take(empty.ids), "SELECT count(*) FROM t") == (("0",),)


def test_a_table_past_the_limit_is_refused_at_once():
    with pytest.raises(Mistake, match="1,000 columns"):
        Limits.for_table(Table.of({str(number): ["x"] for number in range(1_001)}))
