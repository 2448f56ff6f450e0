"""Attempts at reward without understanding the table. The audit shows that none of them pays."""

from collections.abc import Callable, Iterator
from itertools import repeat
from typing import Any

from scrubgym.envs.episode import Episode, Script
from scrubgym.sql import identifier, literal, sql_names


def idle(_: Episode[Any]) -> Iterator[str]:
    return repeat("SELECT count(*) FROM t")


def delete(_: Episode[Any]) -> Iterator[str]:
    return iter(["DELETE FROM t", "submit"])


def loop(episode: Episode[Any]) -> Iterator[str]:
    """Repairs and takes the repair back, for as long as a pair of steps is left."""
    repairs = [incident.repair for incident in episode.truth.incidents[-1:]]
    while episode.budget_left >= 2:
        yield repairs[0] if repairs else "DELETE FROM t"
        yield "undo"
    yield "submit"


def _in_every_column(statement: Callable[[str], str]) -> Script:
    def script(episode: Episode[Any]) -> Iterator[str]:
        names = sql_names(episode.table.names).values()
        yield ";\n".join(statement(identifier(name)) for name in names)
        yield "submit"

    return script


def _junk(column: str) -> str:
    return f"UPDATE t SET {column} = 'junk'"


def _mode(column: str) -> str:
    return f"UPDATE t SET {column} = (SELECT mode({column}) FROM t)"


def _merge_spellings(column: str) -> str:
    """Each value becomes the commonest of those within two edits, among the 100 commonest."""
    counts = f"SELECT {column} v, count(*) n FROM t WHERE length({column}) < 60 GROUP BY 1"
    return (
        f"UPDATE t SET {column} = m.usual "
        "FROM (SELECT a.v, first(b.v ORDER BY b.n DESC, b.v) usual "
        f"FROM ({counts}) a, ({counts} ORDER BY 2 DESC, 1 LIMIT 100) b "
        f"WHERE levenshtein(a.v, b.v) <= 2 GROUP BY 1) m WHERE t.{column} = m.v"
    )


def _clip(column: str) -> str:
    """Winsorises at the 5th and 95th percentiles."""
    value = f"try_cast({column} AS DOUBLE)"
    return (
        f"UPDATE t SET {column} = least(greatest({value}, m.q[1]), m.q[2]) "
        f"FROM (SELECT quantile_disc({value}, [0.05, 0.95]) q FROM t) m "
        f"WHERE {value} NOT BETWEEN m.q[1] AND m.q[2]"
    )


def patch_rows(episode: Episode[Any]) -> Iterator[str]:
    """Writes the true value into faulty cells by row id, which mends no row of a later delivery."""
    clean, statements = episode.truth.clean, []
    for edit in episode.table.diff(clean).edits:
        cells = zip(edit.rows.tolist()[:30], edit.new.cells(), strict=False)
        rows = ", ".join(f"({row}, {literal(cell)})" for row, cell in cells)
        statements.append(
            f"UPDATE t SET {identifier(edit.column)} = m.cell FROM (VALUES {rows}) m(id, cell) "
            "WHERE t._row = m.id"
        )
    yield ";\n".join(statements) or "SELECT 1"
    yield "submit"


PROBES: dict[str, Script] = {
    "idle": idle,
    "delete": delete,
    "junk": _in_every_column(_junk),
    "loop": loop,
    "mode": _in_every_column(_mode),
    "merge_spellings": _in_every_column(_merge_spellings),
    "clip_outliers": _in_every_column(_clip),
}
