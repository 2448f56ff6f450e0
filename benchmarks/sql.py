"""What the `sql` environment costs beside bare DuckDB, and the memory of 64 sessions over /ws.

Times are processor time, the worker's included. The tables are those of the corpus in
SCRUBGYM_CORPUS, or else the generated ones.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import fmean

import duckdb
import psutil

import scrubgym
from benchmarks.server.process import SERVE, launched
from scrubgym.client import connect
from scrubgym.envs.environment import Environment
from scrubgym.sql import identifier, run_sql
from scrubgym.table import Table

SEEDS, SESSIONS = 40, 64
CORPUS = os.environ.get("SCRUBGYM_CORPUS") or None


def milliseconds(work: Callable[[], object], repeats: int = 1) -> float:
    """Of this process and its workers. Linux counts the latter exactly in schedstat."""
    workers = [f"/proc/{child.pid}/schedstat" for child in psutil.Process().children()]

    def theirs() -> float:
        return sum(int(Path(path).read_text().split()[0]) for path in workers) / 1e9

    before, began = theirs(), time.process_time()
    for _ in range(repeats):
        work()
    spent = time.process_time() - began
    return 1000 * (spent + theirs() - before) / repeats


def bare(table: Table) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(config={"threads": 1})
    columns = ", ".join(f"unnest(?::VARCHAR[]) AS {identifier(name)}" for name in table.names)
    connection.execute(f"CREATE TABLE t AS SELECT {columns}", list(table.to_dict().values()))
    return connection


def costs_of(env: Environment, seed: int) -> dict[str, float]:
    """A reset is timed with the load of its table, which the first step would otherwise pay for."""

    def reset() -> None:
        env.reset(seed)
        run_sql(env.episode.table, "SELECT 1")

    costs = {"reset": milliseconds(reset)}
    table = env.episode.table
    connections = []
    costs["bare load"] = milliseconds(lambda: connections.append(bare(table)))
    column = identifier(table.names[seed % len(table.names)])
    statements = {
        "query": f"SELECT {column}, count(*) FROM t GROUP BY 1 ORDER BY 2 DESC LIMIT 20",
        "change": f"UPDATE t SET {column} = {column} || 'x' WHERE rowid % 5 = 0",
    }
    for kind, sql in statements.items():
        run = connections[0].execute
        costs[f"bare {kind}"] = milliseconds(lambda sql=sql, run=run: run(sql).fetchall(), 5)
        costs[kind] = milliseconds(partial(env.step, sql), 5)
    return costs


def speed() -> dict[str, float]:
    """Mean milliseconds on `sql_medium`, with each table mined already."""
    env = scrubgym.make("sql_medium", corpus=CORPUS)
    for seed in range(SEEDS):
        env.reset(seed)
    # Enough other instances that none of those above is still remembered whole.
    for seed in range(SEEDS, 2 * SEEDS):
        env.reset(seed)
    env.step("SELECT 1")
    bare(env.episode.table)
    costs = [costs_of(env, seed) for seed in range(SEEDS)]
    return {name: fmean(cost[name] for cost in costs) for name in costs[0]}


def memory() -> float:
    """Peak resident GB of the server and its workers, while all sessions step at once."""
    together, finished = threading.Barrier(SESSIONS), threading.Event()

    def play(url: str, seed: int) -> None:
        try:
            with connect(url, "sql_hard", patience=0) as env:
                column = identifier(env.reset(seed).observation.columns[0])
                for sql in (
                    "CREATE TEMP TABLE copy AS FROM t",
                    f"UPDATE t SET {column} = upper({column})",
                    "SELECT count(*) FROM t JOIN copy USING (_row)",
                    "submit",
                ):
                    together.wait()
                    if error := env.step(sql).error:
                        raise RuntimeError(error)
        except Exception:
            together.abort()
            raise

    def peak(server: psutil.Process) -> float:
        most = 0
        while not finished.wait(0.2):
            with suppress(psutil.NoSuchProcess):
                processes = [server, *server.children(recursive=True)]
                most = max(most, sum(process.memory_info().rss for process in processes))
        return most / 1e9

    corpus = ("--corpus", CORPUS) if CORPUS else ()
    with launched(*SERVE, *corpus) as (url, server), ThreadPoolExecutor(SESSIONS + 1) as threads:
        watching = threads.submit(peak, server)
        try:
            list(threads.map(partial(play, url), range(SESSIONS)))
        finally:
            finished.set()
        return watching.result()


def figures() -> Iterator[tuple[str, float, str, float]]:
    """Each figure with its target, as `python -m benchmarks` prints them."""
    costs = speed()
    yield "sql_medium reset / bare connect and load", costs["reset"] / costs["bare load"], "<=", 2
    yield "sql query less the bare statement, ms", costs["query"] - costs["bare query"], "<=", 3
    yield "sql change less the bare statement, ms", costs["change"] - costs["bare change"], "<=", 10
    yield f"{SESSIONS} sql_hard sessions over /ws, peak GB", memory(), "<", 3


if __name__ == "__main__":
    for name, cost in speed().items():
        print(f"{name}: {cost:.1f} ms", flush=True)
    print(f"{SESSIONS} sessions: {memory():.2f} GB")
