"""Running one step of SQL on a table, all or nothing, and reading back what it did as a patch."""

import json
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from scrubgym.errors import Mistake
from scrubgym.sql.pool import POOL, Crashed, Worker
from scrubgym.sql.quoting import KEY, sql_names
from scrubgym.sql.results import Result
from scrubgym.table import Column, Patch, Table
from scrubgym.table.column import Indices
from scrubgym.wording import counted, cut, quote

Payload = dict[str, Any]

MAX_CELLS = 10_000_000
MAX_COLUMNS = 1_000
_MIB = 2**20
_ERROR_CHARS = 500


@dataclass(frozen=True)
class Limits:
    seconds: float = 10.0
    """For one step, by the clock."""
    memory: int = 512 * _MIB
    """For the worker process, in bytes."""
    rows: int = 10_000
    characters: int = 4 * _MIB
    """The most that `t` may grow to."""
    examples: int = 2
    """How many changed cells a result shows."""

    @classmethod
    def for_table(cls, table: Table) -> "Limits":
        """The defaults, which suit every built-in task, raised in proportion for a larger table."""
        cells = len(table) * len(table.names)
        if cells > MAX_CELLS or len(table.names) > MAX_COLUMNS:
            raise Mistake(
                f"SQL takes a table of at most {MAX_CELLS:,} cells and {MAX_COLUMNS:,} columns; "
                f"this one has {len(table):,} rows and {len(table.names):,} columns"
            )
        text = sum(int(c.counts @ [len(v) for v in c.values]) for c in table.columns.values())
        size, default = text + 8 * cells, cls()
        return cls(
            seconds=default.seconds * max(cells // 250_000, 1),
            memory=default.memory * (1 + 20 * size // default.memory),
            rows=max(default.rows, 2 * len(table)),
            characters=max(default.characters, 3 * size),
        )


class ScratchStep(NamedTuple):
    """A step that made or changed something other than `t`, and the table that it began with."""

    table: Table
    sql: str
    definitions: tuple[str, ...]
    """Those of its statements that did so."""


Scratch = tuple[ScratchStep, ...]
"""An agent's own tables, views and macros, held as the steps that would make them again."""


@dataclass(frozen=True)
class Outcome:
    """What a step came to."""

    results: tuple[Result, ...]
    """One for each statement."""
    table: Table
    patch: Patch
    scratch: Scratch
    writes: tuple[str, ...]
    """The statements that could change something, whether or not they did."""


def run_sql(table: Table, sql: str, scratch: Scratch = (), limits: Limits | None = None) -> Outcome:
    """Runs statements on `table`, as `t`, in a worker process. Nothing that it is given changes.

    `scratch` is that of an earlier outcome. The same arguments always give the same outcome.
    Raises `Mistake` if a statement is refused, fails, or runs out of time or memory.
    """
    limits = limits or Limits.for_table(table)
    with POOL.lend(limits.memory, lambda w: w.table is table and w.scratch is scratch) as worker:
        try:
            _restore(worker, scratch, limits)
            return _Step(worker, table, scratch, limits).run(sql)
        except Mistake:
            raise
        except TimeoutError:
            worker.close()
            raise Mistake(f"the step was stopped at its limit of {limits.seconds:g} s") from None
        except Crashed:
            worker.close()
            megabytes = limits.memory // _MIB
            raise Mistake(f"the step crashed, or needed over {megabytes} MB of memory") from None
        except BaseException:
            worker.close()  # It may be in the middle of an answer.
            raise


def _restore(worker: Worker, scratch: Scratch, limits: Limits) -> None:
    """Makes the worker hold this scratch and no other."""
    if worker.scratch is not scratch:
        worker.table, worker.scratch = None, None
        worker.send(clear=True)
        deadline = time.monotonic() + limits.seconds
        _receive(worker, deadline, limits)
        for step in scratch:
            _Step(worker, step.table, (), limits).run(step.sql, deadline)
        worker.scratch = scratch


def _receive(worker: Worker, deadline: float, limits: Limits) -> Payload:
    # An escape takes up to twelve bytes for a character.
    message = worker.receive(deadline, 12 * (limits.characters + 2 * _MIB))
    if message.get("out_of_memory") or message.get("fatal"):
        raise Crashed
    if "error" in message:
        raise _Failed(cut(message["error"], _ERROR_CHARS))
    return message


class _Failed(Mistake):
    """The worker has reported an error, and is ready for another request."""


class _Step:
    """Follows a worker through the statements of one step."""

    def __init__(self, worker: Worker, table: Table, scratch: Scratch, limits: Limits) -> None:
        self.worker, self.limits = worker, limits
        self.start, self.scratch = table, scratch
        self.dropped = False
        self.names = sql_names(table.names)
        self.origins = {alias: name for name, alias in self.names.items()}
        """By name in SQL, the columns of `start` that are still there."""
        self.keys: list[str | None] | None = None
        """`_row` as last sent, which is in the worker's order. None until then."""
        self.columns = {alias: table[name] for name, alias in self.names.items()}
        """The other columns, in that order."""
        self.latest = replace(table, columns=self.columns)
        """`t` after the latest statement, under its names in SQL."""

    def run(self, sql: str, deadline: float | None = None) -> Outcome:
        if self.worker.table is not self.start:
            self._load()
        results, writes, definitions = [], [], []
        with closing(self._answer(sql, deadline)) as messages:
            for message in messages:
                results.append(self._result(message))
                if "table" in message:
                    writes.append(message["sql"])
                    if _changes_scratch(message):
                        definitions.append(message["sql"])
        if not results:
            raise Mistake("there is no statement")
        scratch = self.scratch
        if definitions:
            scratch = (*scratch, ScratchStep(self.start, sql, tuple(definitions)))
        table, patch = self._finish() if writes else (self.start, Patch())
        if writes:
            self.worker.scratch = scratch
        return Outcome(tuple(results), table, patch, scratch, tuple(writes))

    def _answer(self, sql: str, deadline: float | None) -> Generator[Payload, None, None]:
        """The worker's message for each statement. Closing it early reads past the rest."""
        worker, limits = self.worker, self.limits
        deadline = deadline or time.monotonic() + limits.seconds
        worker.send(sql=sql, most_rows=limits.rows, most_chars=limits.characters)
        opening = _receive(worker, deadline, limits)
        if opening["writes"]:
            # This is what makes a step all or nothing: if it fails, the worker's state is unknown,
            # and the next step restores it.
            worker.table = worker.scratch = None
        done, count = 0, opening["statements"]
        try:
            while "done" not in (message := _receive(worker, deadline, limits)):
                done += 1
                yield message
        except _Failed as error:
            if done == count and self.dropped:
                raise Mistake("the table t must exist when a step ends") from None
            place = f"statement {done + 1}: " if done < count > 1 else ""
            raise Mistake(f"{place}{error}") from None
        except GeneratorExit:
            with suppress(_Failed):
                while "done" not in _receive(worker, deadline, limits):
                    pass

    def _load(self) -> None:
        texts = {KEY: _encoded([str(row) for row in self.start.ids.tolist()])}
        texts |= {alias: _encoded(column.cells()) for alias, column in self.columns.items()}
        self.worker.table = None
        self.worker.send(load=texts)
        _receive(self.worker, time.monotonic() + 3 * self.limits.seconds, self.limits)
        self.worker.table = self.start

    def _result(self, message: Payload) -> Result:
        patch = self._follow(message) if "table" in message else Patch()
        if patch or (message["kind"] == "change" and message["on_t"]):
            return Result.of_patch(patch, self.limits.examples)
        if message.get("verb", "SELECT") == "SELECT" and "rows" in message:
            return Result(
                kind="rows",
                columns=message["columns"],
                rows=message["rows"],
                row_count=message["count"],
                more=message["more"],
            )
        if message["kind"] == "change" and message["columns"] == ["Count"]:
            return Result(kind="done", summary=counted(int(message["rows"][0][0]), "row"))
        return Result(kind="done", summary="done")

    def _follow(self, message: Payload) -> Patch:
        """Takes in `t` as a statement has left it, and returns what the statement did."""
        sent = message["table"]
        self.dropped = sent is None
        if self.dropped:
            return Patch()
        if KEY not in sent or not 1 < len(sent) <= MAX_COLUMNS + 1:
            raise Mistake(f"t must keep {KEY}, and have from 1 to {MAX_COLUMNS:,} other columns")
        if sent[KEY] is not None:
            if message["verb"] == "UPDATE":
                raise Mistake(f"{KEY} is read-only")
            self.keys = json.loads(sent[KEY])
        names, renames = [name for name in sent if name != KEY], {}
        if message["renames"] and len(names) == len(self.columns):
            renames = {a: b for a, b in zip(self.columns, names, strict=True) if a != b}
        self.columns = {
            name: self.columns[name] if sent[name] is None else Column.of(json.loads(sent[name]))
            for name in names
        }
        before, self.latest = self.latest, self._in_order()
        patch = replace(before.changes_to(self.latest, renames), retags=())
        self.origins = patch.origins(self.origins)
        return patch

    def _in_order(self) -> Table:
        """The worker's rows as a table: in the order of their ids, with ids for the new ones."""
        start = self.start
        if self.keys is None:
            return Table(self.columns, start.ids, start.next_id)
        ids, added = _ids(self.keys, start), self.keys.count(None)
        columns = self.columns
        if (np.diff(ids) < 0).any():
            order = np.argsort(ids)
            columns, ids = {name: cells.take(order) for name, cells in columns.items()}, ids[order]
        return Table(columns, ids, start.next_id + added)

    def _finish(self) -> tuple[Table, Patch]:
        """The new table under its own names, and the patch to it from the first.

        A column that bears the name of a dropped one takes its place, as no patch moves a column.
        """
        start, latest = self.start, self.latest
        # A column that only SQL knows by another name has not been renamed.
        own = {alias: old for alias, old in self.origins.items() if self.names[old] == alias}
        columns = {own.get(alias, alias): cells for alias, cells in latest.columns.items()}
        if len(columns) < len(latest.columns):
            raise Mistake("two columns of t would have the same name")
        renames = {old: own.get(alias, alias) for alias, old in self.origins.items()}
        patch = replace(start.changes_to(replace(latest, columns=columns), renames), retags=())
        table = start.apply(patch)
        same_names = list(sql_names(table.names).values()) == list(latest.columns)
        if same_names and latest.next_id == start.next_id:
            self.worker.table = table
        return table, patch


def _changes_scratch(message: Payload) -> bool:
    no_rows = message["columns"] == ["Count"] and message["rows"] == [["0"]]
    return not message["on_t"] and not (message["kind"] == "change" and no_rows)


def _encoded(cells: list[Any]) -> str:
    """Written as DuckDB writes it, so that the worker can tell which columns are unchanged."""
    return json.dumps(cells, ensure_ascii=False, separators=(",", ":"))


def _ids(keys: list[str | None], start: Table) -> Indices:
    """The row ids for these values of `_row`: each is one of `start`, or null for a new row."""
    known = dict(zip(map(str, start.ids.tolist()), start.ids.tolist(), strict=True))

    def ids() -> Iterator[int]:
        new = start.next_id
        for key in keys:
            if key is None:
                yield new
                new += 1
            elif key in known:
                yield known.pop(key)
            else:
                raise Mistake(
                    f"{KEY} {quote(key)} is repeated or unknown; leave it NULL in a new row"
                )

    return np.fromiter(ids(), dtype=np.int64, count=len(keys))
