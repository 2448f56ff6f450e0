"""The strongest scripted agent: the file cleaner, with its repairs put as statements on values."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from scrubgym.actions import MAX_REPLY_CHARS
from scrubgym.errors import ScrubgymError
from scrubgym.sql import identifier, literal, sql_names
from scrubgym.table import Column, Table
from scrubgym.table.groups import first_alike
from scrubgym.workbench.sql import SqlObservation

_VALUES_A_STATEMENT = 200
_STATEMENTS_A_STEP = 150
_MORE = "SELECT 'more to come'"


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
