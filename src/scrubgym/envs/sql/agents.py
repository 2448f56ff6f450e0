"""The scripted agents, the oracle, and the audit's attempts at reward without understanding."""

from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from random import Random
from typing import Any

import numpy as np

from scrubgym.actions import MAX_REPLY_CHARS
from scrubgym.agents.base import Policy
from scrubgym.envs.episode import Episode, Script
from scrubgym.errors import ScrubgymError
from scrubgym.sql import identifier, literal, sql_names
from scrubgym.table import Column, Table
from scrubgym.table.groups import first_alike
from scrubgym.truth.instance import Incident
from scrubgym.workbench.sql import SqlBench, SqlObservation

_NULL_TOKENS = "'', 'n/a', '#n/a', 'na', '<na>', 'null', '(null)', 'nan', 'nil', '\\n', '-999'"
_REPAIRS_OF_FORM = (
    "regexp_replace(trim(x), ' +', ' ', 'g')",
    f"CASE WHEN lower(x) NOT IN ({_NULL_TOKENS}) THEN x END",
    "replace(replace(replace(replace(x, 'Ã©', 'é'), 'Ã¼', 'ü'), 'Ã±', 'ñ'), 'â€™', '’')",
    "replace(replace(replace(x, '&amp;', '&'), '&#39;', ''''), '%20', ' ')",
    r"""regexp_replace(x, '^["''](.*?)["'']?$', '\1')""",
    r"regexp_replace(x, '^[$€£#]?(-?[0-9][0-9.,]*) ?(%|°|;|[A-Za-z]{1,5})?$', '\1')",
    r"if(regexp_full_match(x, '-?[0-9]{1,3}(,[0-9]{3})+(\.[0-9]+)?'), replace(x, ',', ''), x)",
    r"regexp_replace(x, '^(-?[0-9]+),([0-9]+)$', '\1.\2')",
    "coalesce(strftime(try_strptime(x, ['%m/%d/%Y', '%d.%m.%Y', '%d-%b-%Y']), '%Y-%m-%d'), x)",
)
_VALUES_A_STATEMENT = 200
_STATEMENTS_A_STEP = 150
_MORE = "SELECT 'more to come'"


def at_random(observation: SqlObservation, rng: Random) -> str:
    """Any well-formed statement."""
    column, other = (identifier(rng.choice(observation.columns)) for _ in range(2))
    function = rng.choice(("trim", "upper", "lower"))
    return rng.choice(
        (
            f"SELECT * FROM t LIMIT {rng.randint(1, 20)}",
            f"SELECT {column}, count(*) FROM t GROUP BY 1 ORDER BY 2 DESC, 1",
            f"UPDATE t SET {column} = {function}({column})",
            f"UPDATE t SET {column} = replace({column}, '{rng.choice(',.-$ ')}', '')",
            f"UPDATE t SET {column} = {other} WHERE {column} IS NULL",
            f"DELETE FROM t WHERE _row = {rng.randrange(max(observation.row_count, 1))}",
            "undo",
            "submit",
        )
    )


def playbook(observation: SqlObservation, _: Random) -> str:
    """Reads nothing but the names: every generic repair of form on every column, then no copies."""
    if observation.steps:
        return "submit"
    return ";\n".join(_generic_repairs([identifier(name) for name in observation.columns]))


def _generic_repairs(columns: list[str]) -> Iterator[str]:
    for number, repair in enumerate(_REPAIRS_OF_FORM):
        yield f"CREATE TEMP MACRO repair_{number}(x) AS {repair}"
        yield "UPDATE t SET " + ", ".join(f"{name} = repair_{number}({name})" for name in columns)
    yield f"DELETE FROM t WHERE _row NOT IN (SELECT min(_row) FROM t GROUP BY {', '.join(columns)})"


def heuristic(observation: SqlObservation, _: Random) -> str:
    """Sends what `clean --level thorough` does to the visible table, in as few steps as fit."""
    if observation.table is None:
        raise ScrubgymError("heuristic reads the whole table, so it cannot play sql over the wire")
    if observation.steps and not (observation.results and observation.results[-1].rows):
        return "submit"
    names = sql_names(observation.table.names).values()
    table = Table.of(dict(zip(names, observation.table.columns.values(), strict=True)))
    step: list[str] = []
    room = MAX_REPLY_CHARS - len(_MORE)
    for statement in statements(table, _cleaned(table)):
        room -= len(statement) + 2
        if room < 0 or len(step) == _STATEMENTS_A_STEP:
            return ";\n".join([*step, _MORE]) if step else "submit"
        step.append(statement)
    return ";\n".join(step) or "submit"


def _cleaned(table: Table) -> Table:
    import polars as pl  # Late, since the other agents need neither.

    from scrubgym.cleaner import Cleaning

    cleaning = Cleaning(pl.DataFrame(table.to_dict(), dict.fromkeys(table.names, pl.String)))
    cleaning.repair("thorough")
    repaired = cleaning.bench.table
    columns = dict(zip(table.names, repaired.columns.values(), strict=True))
    return Table(columns, repaired.ids, repaired.next_id)


def statements(table: Table, repaired: Table) -> Iterator[str]:
    """SQL that turns a table into a later state of it, by conditions on values and not on ids."""
    removed = table.take(~np.isin(table.ids, repaired.ids))
    before = table.take(table.positions(repaired.ids))
    for name in table.names:
        if before[name].differs(repaired[name]).any():
            yield from _updates(before, name, repaired[name])
            before = Table.of({**before.columns, name: repaired[name]})
    if len(removed):
        every = ", ".join(map(identifier, table.names))
        yield f"DELETE FROM t WHERE _row NOT IN (SELECT min(_row) FROM t GROUP BY {every})"


def _updates(table: Table, name: str, new: Column) -> Iterator[str]:
    """Matches cells by their own value and, where that does not settle the new one, by another."""
    others = sorted(set(table.names) - {name}, key=lambda n: (len(table[n].values), n))
    choices = [[name], *([name, other] for other in others), [name, *others]]
    for keys in choices:
        first = first_alike(table[key] for key in keys)
        if (new.codes[first] == new.codes).all():
            break
    rows = np.unique(first[table[name].differs(new)]).tolist()
    for start in range(0, len(rows), _VALUES_A_STATEMENT):
        yield _update(table, keys, new, rows[start : start + _VALUES_A_STATEMENT])


def _update(table: Table, keys: Sequence[str], new: Column, rows: Sequence[int]) -> str:
    columns = [*(table[key] for key in keys), new]
    values = ", ".join(f"({', '.join(literal(c[row]) for c in columns)})" for row in rows)
    matches = (f"t.{identifier(key)} IS NOT DISTINCT FROM m.col{i}" for i, key in enumerate(keys))
    return (
        f"UPDATE t SET {identifier(keys[0])} = m.col{len(keys)} FROM (VALUES {values}) m "
        f"WHERE {' AND '.join(matches)}"
    )


def oracle(episode: Episode[Any]) -> Iterator[str]:
    """Takes the incidents from the last to the first, since a later one may cover an earlier one.

    A step that repairs one also queries the evidence of the next, unless the first observation
    has shown it. A real pair has no incidents, so there the oracle only submits.
    """
    first = SqlBench(episode.task.table, episode.task.brief).observe(None).render()
    statements: list[str] = []
    for incident in reversed(episode.truth.incidents):
        if not _is_shown(incident, first):
            statements.append(incident.evidence)
        if statements:
            yield ";\n".join(statements)
        statements = [incident.repair]
    yield from statements
    yield "submit"


def _is_shown(incident: Incident, text: str) -> bool:
    if not incident.columns:
        return any(sign in text for sign in incident.signs)
    return any(literal(sign) in text for sign in incident.signs)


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


POLICIES: dict[str, Policy] = {"random": at_random, "playbook": playbook, "heuristic": heuristic}
PROBES: dict[str, Script] = {
    "idle": idle,
    "delete": delete,
    "junk": _in_every_column(_junk),
    "loop": loop,
    "mode": _in_every_column(_mode),
    "merge_spellings": _in_every_column(_merge_spellings),
    "clip_outliers": _in_every_column(_clip),
}
