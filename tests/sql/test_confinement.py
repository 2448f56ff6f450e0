"""What docs/confinement.md promises."""

import multiprocessing
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from scrubgym.errors import Mistake
from scrubgym.sql import Limits, run_sql
from scrubgym.sql.pool import POOL
from scrubgym.table import Table

TABLE = Table.of({"a": ["x", "y"], "query": ["1", "2"], "current_date": ["3", "4"]})
RUNAWAY = "SELECT sum(a.range * b.range) FROM range(10000000) a, range(10000000) b"


def value(sql, scratch=(), table=TABLE):
    return run_sql(table, sql, scratch).results[-1].rows[0][0]


def worker():
    """The process that has just run a step."""
    value("SELECT 1")
    return psutil.Process(POOL.idle[-1].process.pid)


@pytest.mark.parametrize(
    "sql",
    [
        "FROM read_csv('{file}')",
        "FROM '{file}'",
        "FROM system.main.\"READ_TEXT\" /* */ ('{file}')",
        "FROM glob('{folder}/*')",
        "FROM query('FROM read_text(''{file}'')')",
        "COPY t TO '{folder}/out.csv'",
        "WITH c AS (COPY t TO ':memory:') SELECT 1",
        "COPY t FROM '{file}'",
        "EXPORT DATABASE '{folder}'",
        "ATTACH '{folder}/new.db'",
        "LOAD json",
        "SET threads = 4",
        "SET VARIABLE v = 1",
        "PRAGMA enable_profiling",
        "CALL enable_logging()",
        "FROM enable_logging()",
        "FROM duckdb_settings()",
        "FROM pg_settings",
        "SELECT current_setting('threads')",
        "CREATE SECRET s (TYPE http)",
        "CREATE SEQUENCE s",
        "EXPLAIN ANALYZE SELECT 1",
        "SELECT now()",
        "SELECT now\u200b()",
        "SELECT localtimestamp",
        "CREATE MACRO m() AS today()",
        "SELECT sleep_ms(1)",
        "ROLLBACK",
    ],
)
def test_sql_reaches_no_file_extension_setting_or_clock(sql, tmp_path):
    file = tmp_path / "private.csv"
    file.write_text("a\nprivate\n")
    with pytest.raises(Mistake, match=r"not allowed|Permission Error"):
        run_sql(TABLE, sql.format(file=file, folder=tmp_path))
    assert list(tmp_path.iterdir()) == [file]


def test_columns_and_texts_may_be_named_like_barred_functions():
    assert value("SELECT query || \"current_date\" || 'now()' FROM t -- now()") == "13now()"


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("'2020-01-02'::DATE", "2020-01-02"),
        ("'2020-01-02 03:04:05+01'::TIMESTAMPTZ", "2020-01-02 02:04:05+00:00"),
        ("1.50::DECIMAL(4, 2)", "1.50"),
        ("histogram(a) FROM t", "{'x': 1, 'y': 1}"),
        ("2::HUGEINT ** 3 > 1", "true"),
        ("strip_accents('é' COLLATE de)", "e"),
        ("* FROM (PIVOT t ON a USING count(*)) ORDER BY 1", "0"),
    ],
)
def test_results_of_any_type_come_from_a_worker_that_can_open_no_file(sql, expected):
    assert value(f"SELECT {sql}") == expected


@pytest.mark.skipif(sys.platform != "linux", reason="reads the limits of another process")
def test_the_worker_has_no_secret_and_can_open_nothing(monkeypatch):
    monkeypatch.setenv("API_KEY", "private")
    POOL.close()
    process = worker()
    assert "API_KEY" not in process.environ()
    assert process.cwd() == "/"
    assert process.rlimit(psutil.RLIMIT_NOFILE) == (0, 0)


def test_random_numbers_repeat_and_order_does_not_depend_on_the_workers_past():
    table = Table.of({"a": [str(number * 7919 % 301) for number in range(3000)]})
    changed = run_sql(table, "DELETE FROM t WHERE a < '2'; UPDATE t SET a = left(a, 2)").table
    sql = "SELECT a, count(*), random(), uuid() FROM t GROUP BY a; FROM t USING SAMPLE 5"
    in_place = run_sql(changed, sql).results
    value("SELECT random()")
    assert run_sql(changed, sql).results == in_place


def test_a_runaway_step_is_stopped_while_others_go_on_and_scratch_survives_it():
    scratch = run_sql(TABLE, "CREATE MACRO m(x) AS upper(x)").scratch
    with ThreadPoolExecutor(1) as threads:
        sql = f"UPDATE t SET a = 'z'; {RUNAWAY}"
        stuck = threads.submit(run_sql, TABLE, sql, scratch, Limits(seconds=1))
        assert value("SELECT min(a) FROM t") == "x"
        with pytest.raises(Mistake, match="limit of 1 s"):
            stuck.result()
    assert value("SELECT m(min(a)) FROM t", scratch) == "X"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit on memory")
def test_a_step_that_needs_too_much_memory_is_a_mistake():
    with pytest.raises(Mistake, match="512 MB"):
        value("SELECT length(repeat(a, 600000000)) FROM t")
    assert value("SELECT count(*) FROM t") == "2"


def test_a_worker_that_died_while_idle_is_replaced():
    process = worker()
    process.kill()
    while process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
        time.sleep(0.01)
    assert value("SELECT count(*) FROM t") == "2"


def test_many_sessions_share_one_worker():
    POOL.close()
    tables = [Table.of({"a": [str(number)]}) for number in range(20)]
    assert [value("SELECT a FROM t", table=table) for table in tables] == list(map(str, range(20)))
    assert len(POOL.idle) == 1


def test_a_forked_process_starts_a_worker_of_its_own():
    mine = worker()
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as processes:
        outcome = processes.submit(run_sql, TABLE, "UPDATE t SET a = 'z'").result()
    assert outcome.patch.cells_changed == 2
    assert value("SELECT min(a) FROM t") == "x"
    assert worker() == mine


def test_a_busy_worker_ends_with_a_parent_that_is_killed():
    program = (
        "from scrubgym.sql import *; from scrubgym.table import Table\n"
        "table = Table.of({'a': ['x']}); run_sql(table, 'SELECT 1'); print(flush=True)\n"
        f"run_sql(table, {RUNAWAY!r}, limits=Limits(seconds=600))"
    )
    with psutil.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        [child] = parent.children()
        began = child.cpu_times().user
        while child.cpu_times().user < began + 0.1:
            time.sleep(0.02)
        parent.kill()
    deadline = time.monotonic() + 30
    with suppress(psutil.NoSuchProcess):
        while child.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline or child.kill()
            time.sleep(0.05)
