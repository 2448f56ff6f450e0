"""The process in which DuckDB runs. It is started as a script, and imports nothing of scrubgym.

It is sent a table and statements, and answers in JSON. A column travels as one JSON text, so that
an unchanged one is recognised without being decoded. docs/confinement.md describes the barriers.
"""

import json
import os
import re
import resource
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection
from typing import Any

import duckdb

Payload = dict[str, Any]

MAX_STATEMENTS = 200
ROWS_COUNTED = 10_000
ROWS_SENT, CELLS_SENT, CELL_CHARS = 200, 2_000, 300

_SETTINGS: dict[str, Any] = {
    "threads": 1,
    "async_threads": 0,
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_persistent_secrets": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    "lock_configuration": True,
}
_DATA_CHANGES = {"UPDATE", "DELETE", "INSERT", "MERGE_INTO"}
_NESTED_CHANGE = re.compile(
    r"[()] (update [^,)]+ set|delete from|insert (into|or)|merge into|truncate \w+) "
)
_NESTED_COPY = re.compile(r"[()] copy (\(|\S+( \. \S+)*( \( [^)]* \))? to) ")
_DEFINITION = re.compile(
    r"(create( or replace)?( temp| temporary)?|drop) (table|view|macro|function) |alter table "
)
_QUERY = re.compile(r"(select|from|with|pivot|pivot_wider|\() |pragma table_info ")
_IGNORED = re.compile(r"(begin|start|commit|end)( transaction)? ")
_TARGET = re.compile(
    r"(?:^| )(?:update(?! set)|delete from|into|truncate(?: table)?|table)"
    r"(?: if(?: not)? exists)? (\S+)"
)
_WORD = re.compile(r'"((?:[^"]|"")*)"|[\w$]+|.', re.DOTALL)

_TABLE_FUNCTIONS = {
    *("range", "generate_series", "unnest", "repeat", "json_each", "json_tree"),
    *("pragma_table_info", "duckdb_columns"),
}
_SEEDED_FUNCTIONS = {"random", "uuid", "uuidv4", "gen_random_uuid", "error"}
_CLOCK_WORDS = {"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"}
_CLOCK_FUNCTIONS = {
    *("now", "today", "age", "ago", "transaction_timestamp", "uuidv7"),
    *("get_current_time", "get_current_timestamp", "current_localtime", "current_localtimestamp"),
    *("pg_conf_load_time", "pg_postmaster_start_time"),
}
_OTHER_BARRED_FUNCTIONS = {"current_setting", "txid_current", "pg_sleep"}


class Refused(Exception):
    """A statement that may not run, or that left `t` unfit."""


def scan(sql: str) -> tuple[str, list[str]]:
    """A statement less the comments and semicolons around it, and its tokens in lower case.

    Among those, a quoted name is unquoted, and a string is `'`.
    """
    encoded, words, spans = sql.encode(), [], []
    tokens = duckdb.tokenize(sql)
    ends = [start for start, _ in tokens[1:]] + [len(encoded)]
    for (start, kind), end in zip(tokens, ends, strict=False):
        word = _WORD.match(encoded[start:end].decode())
        if word and word[0] != ";" and kind.name != "comment":
            text = "'" if kind.name == "string_const" else word[1] or word[0]
            words.append(text.lower().replace(" ", "_"))
            spans += [start, end]
    return encoded[min(spans, default=0) : max(spans, default=0)].decode().strip(), words


def writes_only_t(words: Sequence[str]) -> bool:
    """Whether a statement that writes is sure to leave all but `t` alone."""
    text = " ".join(words)
    return set(_TARGET.findall(text)) == {"t"} and " t rename to " not in text


def written(value: object) -> str:
    """Much as DuckDB writes a value. A text inside a list or a map is quoted."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(written, value[:CELL_CHARS]))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{written(key)}: {written(value[key])}" for key in value) + "}"
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    if isinstance(value, bool):
        return str(value).lower()
    return "NULL" if value is None else str(value)


def text_of(value: object) -> str | None:
    """A value of a result as text, cut if it is long."""
    if value is None:
        return None
    text = value if isinstance(value, str) else written(value)
    return text if len(text) <= CELL_CHARS else text[: CELL_CHARS - 1] + "…"


class Database:
    """One DuckDB database in memory, which holds `t` and whatever the statements have made."""

    def __init__(self, memory: int) -> None:
        self.instance = duckdb.connect(config={"memory_limit": f"{memory // 2}B", **_SETTINGS})
        self.connection = self.instance.cursor()
        self.has_definitions = False
        self.columns: dict[str, str] = {}
        """`t` as the parent last saw it."""
        unsafe = self.connection.execute(
            "SELECT function_name FROM duckdb_functions() "
            "WHERE function_type IN ('table', 'table_macro') OR stability = 'VOLATILE'"
        ).fetchall()
        # `histogram` is also an aggregate.
        self.barred = {name for (name,) in unsafe} | _OTHER_BARRED_FUNCTIONS
        self.barred -= {*_TABLE_FUNCTIONS, *_SEEDED_FUNCTIONS, "histogram"}

    def clear(self) -> None:
        """Forgets the tables, views and macros that statements have made. Load `t` again next.

        A new instance would need to open files, so the connection and the catalog are replaced.
        """
        if self.has_definitions:
            self.connection.close()
            self.instance.execute(
                "ATTACH ':memory:' AS spare; USE spare; DETACH memory; "
                "ATTACH ':memory:' AS memory; USE memory; DETACH spare"
            )
            self.connection = self.instance.cursor()
            self.has_definitions = False

    def load(self, columns: dict[str, str]) -> None:
        """Makes `t` of these columns, the first of which is `_row`."""
        selected = (
            f'system.main.unnest(?::JSON::{"VARCHAR" if at else "BIGINT"}[]) AS "{name}"'
            for at, name in enumerate(name.replace('"', '""') for name in columns)
        )
        statement = f"CREATE OR REPLACE TABLE t AS SELECT {', '.join(selected)}"
        self.connection.execute(statement, list(columns.values()))
        self.columns = columns
        self._rewrite()

    def run(self, sql: str, most_rows: int, most_chars: int) -> Iterator[Payload]:
        """Yields how many statements there are, and then a message for each."""
        statements = self.connection.extract_statements(sql)
        if len(statements) > MAX_STATEMENTS:
            raise Refused(f"a step has at most {MAX_STATEMENTS} statements")
        parsed = [(statement, *scan(statement.query)) for statement in statements]
        kinds = [self._kind(statement.type.name, words) for statement, _, words in parsed]
        writes = "change" in kinds or "definition" in kinds
        yield {"statements": len(statements), "writes": writes}
        # This also fixes what USING SAMPLE and uuid() give.
        self.connection.execute("SELECT system.main.setseed(0.5)").fetchall()
        for (statement, text, words), kind in zip(parsed, kinds, strict=True):
            message: Payload = {"kind": kind, "sql": text}
            if kind == "definition" or statement.type.name == "MULTI":
                self.has_definitions = True  # PIVOT defines a type.
            if kind != "ignored":
                self.connection.execute(statement)
                message |= self._fetch()
            if kind in ("change", "definition"):
                message["on_t"] = writes_only_t(words)
                message["verb"] = statement.type.name
                message["renames"] = words[0] == "alter" and "rename" in words
                message["table"] = self._read(most_rows, most_chars)
            yield message
        if writes:
            self._rewrite()

    def _kind(self, statement_type: str, words: Sequence[str]) -> str:
        """`query`, `change`, `definition` or `ignored`. Refuses any other statement."""
        self._check_functions(words)
        text = " ".join(words) + " "
        if _NESTED_COPY.search(text):
            raise Refused("COPY is not allowed: SQL reaches only t and what you create")
        if _IGNORED.fullmatch(text):
            return "ignored"  # A step is a transaction already.
        if _DEFINITION.match(text):
            return "definition"
        if statement_type in _DATA_CHANGES:
            return "change"
        if statement_type == "SELECT" or (
            statement_type in ("MULTI", "PRAGMA") and _QUERY.match(text)
        ):
            return "change" if _NESTED_CHANGE.search(text) else "query"  # In a WITH clause.
        named = " ".join(words[: 2 if text.startswith(("create", "drop", "alter")) else 1]).upper()
        raise Refused(
            f"{named} is not allowed; use a query, UPDATE, DELETE, INSERT, MERGE, "
            "ALTER TABLE, or CREATE or DROP of a table, view or macro"
        )

    def _check_functions(self, words: Sequence[str]) -> None:
        names = {name.lower() for name in self.columns}
        for word, following in zip(words, [*words[1:], ""], strict=True):
            called = following == "("
            if (word in _CLOCK_WORDS and (called or word not in names)) or (
                called and word in _CLOCK_FUNCTIONS
            ):
                raise Refused(f"{word} is not allowed: a step must not depend on the clock")
            if (called and word in self.barred) or (word == "pg_settings" and word not in names):
                raise Refused(f"{word} is not allowed: SQL reaches only t and what you create")

    def _fetch(self) -> Payload:
        names = [column[0] for column in self.connection.description or ()]
        rows = self.connection.fetchmany(ROWS_COUNTED + 1) if names else []
        sent = rows[: min(ROWS_SENT, CELLS_SENT // max(len(names), 1) + 1)]
        return {
            "columns": [text_of(name) for name in names[:CELLS_SENT]],
            "rows": [[text_of(value) for value in row[:CELLS_SENT]] for row in sent],
            "count": min(len(rows), ROWS_COUNTED),
            "more": len(rows) > ROWS_COUNTED,
        }

    def _read(self, most_rows: int, most_chars: int) -> dict[str, str | None] | None:
        """The columns of `t`, with None for each unchanged one; or None if there is no `t`."""
        try:
            self.connection.execute(
                "SELECT system.main.count_star(), "
                "system.main.to_json(system.main.list(COLUMNS(*)::VARCHAR)) FROM t"
            )
        except duckdb.CatalogException:
            return None  # A later statement of the step may make it again.
        names = [column[0] for column in self.connection.description[1:]]
        [(count, *texts)] = self.connection.fetchall()
        columns = {name: text or "[]" for name, text in zip(names, texts, strict=True)}
        if count > most_rows:
            raise Refused(f"t may have at most {most_rows:,} rows")
        if sum(map(len, [*names, *columns.values()])) > most_chars:
            raise Refused(f"t may hold at most {most_chars:,} characters")
        before, self.columns = self.columns, columns
        return {name: None if before.get(name) == text else text for name, text in columns.items()}

    def _rewrite(self) -> None:
        """Stores `t` afresh, as text and in the order of `_row`.

        Its statistics steer the optimiser, and so the order of a result that has no ORDER BY.
        After this they depend on its cells alone, not on the statements that led to them.
        """
        self.connection.execute(
            "CREATE OR REPLACE TABLE memory.main.t AS "
            "SELECT _row::BIGINT AS _row, COLUMNS(* EXCLUDE (_row))::VARCHAR FROM t ORDER BY 1"
        )
        if self.has_definitions:
            self.connection.execute("DROP TABLE IF EXISTS temp.main.t")


def answer(database: Database, request: Payload) -> Iterator[Payload]:
    """The messages for one request. The last holds `done` or `error`."""
    try:
        if request.get("clear"):
            database.clear()
        if "load" in request:
            database.load(request["load"])
        if "sql" in request:
            yield from database.run(request["sql"], request["most_rows"], request["most_chars"])
    except (MemoryError, duckdb.OutOfMemoryException):
        yield {"error": "", "out_of_memory": True}
    except Exception as error:
        # What follows a blank line only repeats the statement.
        text = " ".join(str(error).split("\n\n")[0][:2_000].split())
        fatal = isinstance(error, duckdb.FatalException | duckdb.InternalException)
        yield {"error": text, "fatal": fatal}
    else:
        yield {"done": True}


def end_with(parent: int) -> None:
    """Ends this process soon after its parent, even in the middle of a statement."""
    while os.getppid() == parent:
        time.sleep(0.25)
    os._exit(0)


def main(descriptor: int, parent: int, memory: int) -> None:
    channel = Connection(descriptor)
    threading.Thread(target=end_with, args=(parent,), daemon=True).start()
    database = Database(memory)
    # DuckDB imports the Python types of a result on first use, and soon no file can be opened.
    kinds = "1.5, uuid(), now(), current_date, '1:00'::TIME, '1:00'::TIMETZ, INTERVAL 1 DAY"
    kept = database.connection.execute(f"SELECT {kinds}").fetchall()  # noqa: F841
    for limit in (resource.RLIMIT_CORE, resource.RLIMIT_FSIZE, resource.RLIMIT_NOFILE):
        resource.setrlimit(limit, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    channel.send_bytes(b'{"done": true}')
    while True:
        for message in answer(database, json.loads(channel.recv_bytes())):
            channel.send_bytes(json.dumps(message).encode())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
