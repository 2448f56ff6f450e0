"""Incidents that write a column's own values in the wrong rows, against a functional dependency.

A broken dependency does not say which side is wrong, so each kind checks that something else does.
"""

from collections.abc import Callable

import numpy as np

from scrubgym.sql import quoted
from scrubgym.table import Column
from scrubgym.table.column import Indices, Mask
from scrubgym.truth.corruptions.incidents.scope import (
    FEWEST_ACROSS,
    is_evident,
    is_open,
    outvoted,
    scopes,
    some,
    strike,
)
from scrubgym.truth.corruptions.state import Damage, InjectionState
from scrubgym.truth.instance import Incident
from scrubgym.truth.mining import MinedDependency
from scrubgym.wording import quote

_ODDS = 1.9
"""Two to one will do. With a slimmer majority, it would not look like a dependency at all."""

_Recode = Callable[[Column, Mask], tuple[Indices, str]]
"""From a column and the rows in scope to the column's new codes, and the cause in words."""
_Blames = Callable[[MinedDependency, Mask], bool]
"""Whether the rows hit show that the dependent column is wrong, and not the key."""


def exchanged_codes(state: InjectionState, _: int) -> Damage:
    """Two values changed places. More keys than values are at odds, or a second key agrees."""

    def recode(column: Column, rows: Mask) -> tuple[Indices, str]:
        counts = np.bincount(column.codes[rows], minlength=len(column.values))
        common = np.argsort(-counts, kind="stable")[:4].tolist()
        a, b = state.rng.sample([code for code in common if counts[code]], 2)
        codes = np.select([column.codes == a, column.codes == b], [b, a], column.codes)
        return codes, f"had {quote(column.values[a])} and {quote(column.values[b])} exchanged"

    def blames(dependency: MinedDependency, hits: Mask) -> bool:
        keys = _distinct(state, dependency.key, hits)
        is_settled = keys > 2 or bool(_second_key(state, dependency))
        return is_settled and _distinct(state, dependency.column, hits) == 2

    return _break(state, "exchanged_codes", recode, blames)


def stale_value(state: InjectionState, _: int) -> Damage:
    """A value stuck, or a default was written. Rows that should differ then all agree."""

    def recode(column: Column, rows: Mask) -> tuple[Indices, str]:
        stuck = state.rng.choice((int(column.codes[rows][0]), int(column.counts.argmax())))
        return np.full(len(column), stuck), f"stayed at {quote(column.values[stuck])}"

    def blames(dependency: MinedDependency, hits: Mask) -> bool:
        return _distinct(state, dependency.column, hits) > 1

    return _break(state, "stale_value", recode, blames)


def shifted_column(state: InjectionState, _: int) -> Damage:
    """Each cell slid down a row. The key might as well have slid up, unless a second key agrees."""

    def recode(column: Column, rows: Mask) -> tuple[Indices, str]:
        codes = column.codes.copy()
        for delivery in state.deliveries:
            positions = np.flatnonzero(rows & delivery)
            codes[positions[1:]] = column.codes[positions[:-1]]
        return codes, "slid down by one row"

    def blames(dependency: MinedDependency, _: Mask) -> bool:
        return bool(_second_key(state, dependency))

    return _break(state, "shifted_column", recode, blames)


def _distinct(state: InjectionState, name: str, hits: Mask) -> int:
    return len(np.unique(state.table[name].codes[hits & state.deliveries[0]]))


def _second_key(state: InjectionState, dependency: MinedDependency) -> list[str]:
    """Another intact column that determines the same one, if there is any."""
    rivals = (each for each in state.mined.of_type(MinedDependency) if each != dependency)
    keys = [each.key for each in rivals if each.column == dependency.column]
    return [key for key in keys if is_open(state, key) and not state.table[key].nulls.any()][:1]


def _break(state: InjectionState, kind: str, recode: _Recode, blames: _Blames) -> Damage:
    """Hits only the rows whose key keeps a majority for the right value, if most do."""
    known = (each for each in state.mined.of_type(MinedDependency) if is_open(state, *each.columns))
    for dependency in some(state, known):
        name, column = dependency.column, state.table[dependency.column]
        keys = state.table[dependency.key].codes
        for scope in scopes(state, *dependency.columns):
            rows = scope.rows & ~column.nulls
            if len(np.unique(column.codes[rows])) < 2:
                continue
            codes, cause = recode(column, rows)
            changed = rows & (codes != column.codes)
            hits = outvoted(state, keys, changed, _ODDS)
            # A repair that follows the cause through the whole scope must do no harm.
            is_whole = hits.sum() >= (0.6 if kind == "stale_value" else 1) * changed.sum()
            if not is_whole or not is_evident(state, hits, FEWEST_ACROSS):
                continue
            if _blends(column, codes, hits) and blames(dependency, hits):
                incident = _incident(kind, dependency, f"{scope.wording}, {name} {cause}.")
                cells = {name: Column.encoded(column.values, codes[hits])}
                witnesses = [dependency.key, *_second_key(state, dependency)]
                return strike(state, incident, hits, cells, witnesses)
    return Damage()


def _blends(column: Column, codes: Indices, hits: Mask) -> bool:
    """Whether the values written are right in more rows than they are wrong. Otherwise a count of
    the column's values would find the cells, with no need for the key."""
    rightly = np.isin(column.codes[~hits], codes[hits]).sum()
    return bool(rightly > hits.sum())


def _incident(kind: str, dependency: MinedDependency, description: str) -> Incident:
    key, column = map(quoted, dependency.columns)
    split_keys = f"SELECT {key} FROM t GROUP BY 1 HAVING count(DISTINCT {column}) > 1"
    evidence = (
        f"SELECT {key}, {column}, count(*) FROM t WHERE {key} IN ({split_keys}) "
        "GROUP BY 1, 2 ORDER BY 1, 3 DESC, 2 LIMIT 30"
    )
    repair = (
        f"UPDATE t SET {column} = m.usual FROM (SELECT {key} k, mode({column}) usual FROM t "
        f"GROUP BY 1) m WHERE t.{key} = m.k AND t.{column} <> m.usual"
    )
    return Incident(kind, (dependency.column,), description, evidence, repair)
