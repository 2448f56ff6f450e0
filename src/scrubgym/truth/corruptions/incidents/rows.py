"""Incidents that other rows give away: they hold the right spelling, or the same record."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from scrubgym.detect import Kind
from scrubgym.sql import literal, quoted
from scrubgym.table import Column
from scrubgym.table.column import Mask
from scrubgym.table.groups import repeats
from scrubgym.truth.corruptions.incidents.scope import (
    Scope,
    is_evident,
    is_open,
    outvoted,
    scopes,
    shuffled,
    some,
    strike,
)
from scrubgym.truth.corruptions.state import Damage, InjectionState
from scrubgym.truth.corruptions.text import with_typo
from scrubgym.truth.instance import Fault, Incident
from scrubgym.truth.mining import is_word
from scrubgym.wording import quote

_MOST_LABELS = 200
_LONGEST_LABEL = 60
_WORD = re.compile(r"[A-Za-z]{5,}")
_TYPO_RATE = 0.5


def _labels(state: InjectionState) -> list[str]:
    """A few of the columns of words whose values repeat. None has faults, for it is the proof."""
    return some(
        state,
        (
            name
            for name, column in state.table.columns.items()
            if is_open(state, name)
            and not state.stacking
            and 1 < len(column.values) <= min(_MOST_LABELS, 0.8 * len(column))
            and max(map(len, column.values)) <= _LONGEST_LABEL
            and any(map(_WORD.search, column.values))
        ),
    )


def _near_pairs(name: str) -> str:
    """The clauses that pair each value `a` with a commoner one `b`, one edit away."""
    counts = f"(SELECT {quoted(name)} v, count(*) n FROM t GROUP BY 1)"
    return (
        f"FROM {counts} a, {counts} b WHERE a.n < b.n AND abs(length(a.v) - length(b.v)) < 2 "
        "AND damerau_levenshtein(a.v, b.v) = 1"
    )


def _near_spellings(name: str) -> str:
    return f"SELECT * {_near_pairs(name)} ORDER BY ALL LIMIT 30"


def _from_lookup(name: str, lookup: str) -> str:
    """The statement that replaces each `wrong` value of a query with the `fixed` one beside it."""
    column = quoted(name)
    return f"UPDATE t SET {column} = m.fixed FROM ({lookup}) m WHERE t.{column} = m.wrong"


def _isolated(column: Column) -> Mask:
    """The cells with a word that one typo leaves nearer to their value than to any other.

    There are none if two values are one edit apart, as the column may have typos of its own.
    """
    distances = cdist(column.values, column.values, scorer=OSA.distance, score_cutoff=3)
    np.fill_diagonal(distances, 4)
    nearest = distances.min(axis=1)
    has_word = np.array([bool(_WORD.search(value)) for value in column.values])
    return column.spread(has_word & (nearest >= 3) & (nearest.min() > 1), False)


def _misspell(state: InjectionState, text: str) -> str:
    """The text with a typo in one word; or as it was, if that would give another word."""
    word = state.rng.choice(list(_WORD.finditer(text)))
    typo = with_typo(state.rng, (), word[0])
    return text if is_word(typo) else text[: word.start()] + typo + text[word.end() :]


def misspelt_label(state: InjectionState, _: int) -> Damage:
    """One source spells one label wrongly, every time. The right spelling stays far commoner."""
    for name in _labels(state):
        column = state.table[name]
        isolated = _isolated(column)
        for scope in scopes(state, name):
            hits = outvoted(state, column.codes, scope.rows & isolated, odds=3)
            if not hits.any():
                continue
            right = column.values[int(np.bincount(column.codes[hits]).argmax())]
            wrong, hits = _misspell(state, right), hits & column.holds([right])
            if wrong != right and is_evident(state, hits):
                sql = quoted(name)
                incident = Incident(
                    "misspelt_label",
                    (name,),
                    f"{scope.wording}, {quote(right)} in {name} was spelt {quote(wrong)}.",
                    _near_spellings(name),
                    f"UPDATE t SET {sql} = {literal(right)} WHERE {sql} = {literal(wrong)}",
                    signs=(wrong,),
                )
                return strike(state, incident, hits, {name: [wrong] * int(hits.sum())})
    return Damage()


def misspellings(state: InjectionState, _: int) -> Damage:
    """Values were typed by hand. No typo occurs twice, so the right spelling is the commoner."""
    for name in _labels(state):
        column = state.table[name]
        isolated = _isolated(column)
        for scope in scopes(state, name):
            typos: dict[str, int] = {}
            exposed = outvoted(state, column.codes, scope.rows & isolated)
            for row in np.flatnonzero(exposed).tolist():
                typo = _misspell(state, column[row] or "")
                if typo not in column.index and state.rng.random() < _TYPO_RATE:
                    typos.setdefault(typo, row)
            if is_evident(state, hits := np.isin(state.table.ids, list(typos.values()))):
                lookup = f"SELECT a.v wrong, min(b.v) fixed {_near_pairs(name)} GROUP BY 1"
                description = f"{scope.wording}, {name} was typed by hand, with typos."
                evidence, repair = _near_spellings(name), _from_lookup(name, lookup)
                incident = Incident("misspellings", (name,), description, evidence, repair)
                return strike(state, incident, hits, {name: list(typos)})
    return Damage()


def truncation(state: InjectionState, _: int) -> Damage:
    """A field was too short. Some value is cut within a word, so that it is no label of its own."""
    for name in _labels(state):
        column = state.table[name]
        longest = max(map(len, column.values))
        for width in some(state, range(max(5, longest // 3), longest - 1))[:2]:
            cuts = [v for v in column.values if re.fullmatch(r"\w\w", v[width - 1 : width + 1])]
            sql = f"left({quoted(name)}, {width})"
            cause = f"was cut to {width} characters"
            damage = _lose(state, "truncation", name, cause, _cutting(width), sql, cuts)
            if damage.faults:
                return damage
    return Damage()


def _cutting(width: int) -> Callable[[str], str]:
    return lambda text: text[:width]


def flattened_case(state: InjectionState, _: int) -> Damage:
    """Mixed case was lost, so that only another row says which letters were capitals."""
    for name in _labels(state):
        values = state.table[name].values
        if all(v.isascii() and v not in (v.upper(), v.lower()) for v in values):
            case = state.rng.choice(("upper", "lower"))
            cause, sql = f"was put in {case} case", f"{case}({quoted(name)})"
            damage = _lose(state, "flattened_case", name, cause, getattr(str, case), sql, values)
            if damage.faults:
                return damage
    return Damage()


def _lose(
    state: InjectionState,
    kind: str,
    name: str,
    cause: str,
    lossy: Callable[[str], str],
    sql: str,
    telling: Sequence[str],
) -> Damage:
    """Applies a lossy function to the cells whose result fits just one of the intact values."""
    column = state.table[name]
    results = Column.of(map(lossy, column.values))
    shared = results.counts[results.codes] > 1
    is_kept = ~results.differs(Column.of(column.values))
    if (shared & is_kept).any():
        return Damage()  # A value of the table's own already looks like another's result.
    for scope in scopes(state, name):
        hits = outvoted(state, column.codes, scope.rows & column.spread(~shared & ~is_kept, False))
        if is_evident(state, hits) and (hits & column.holds(telling) & state.deliveries[0]).any():
            own = quoted(name)
            lookup = f"SELECT {sql} wrong, min({own}) fixed FROM t WHERE {own} <> {sql} GROUP BY 1"
            description = f"{scope.wording}, {name} {cause}."
            repair = _from_lookup(name, lookup)
            evidence = (
                f"SELECT list(DISTINCT {own} ORDER BY {own}), count(*) FROM t GROUP BY {sql} "
                f"HAVING count(DISTINCT {own}) > 1 ORDER BY 1 LIMIT 30"
            )
            incident = Incident(kind, (name,), description, evidence, repair, of_form=True)
            return strike(state, incident, hits, {name: column.take(hits).map(lossy)})
    return Damage()


def repeated_load(state: InjectionState, _: int) -> Damage:
    """Some rows were loaded again, after all the others."""
    return _repeat(state, "repeated_load", "each row was loaded a second time", 1)


def fan_out(state: InjectionState, _: int) -> Damage:
    """A join matched some rows more than once, so that each is followed by its copies."""
    if state.order_is_evidence:
        return Damage()
    copies = state.rng.choice((1, 1, 2))
    damage = _repeat(state, "fan_out", f"a join gave each row {copies + 1} times", copies)
    state.copies_follow_originals = bool(damage.faults)
    return damage


def _repeat(state: InjectionState, kind: str, cause: str, copies: int) -> Damage:
    """Only where no two rows are equal by nature: nearly every value of some column is unique."""
    table = state.dirty
    distinct = {name: len(table[name].values) for name in shuffled(state, table.names)}
    if (Kind.DUPLICATE, "") in state.injected or max(distinct.values()) < 0.5 * len(table):
        return Damage()
    if len(repeats(table.columns.values())) or len(repeats(state.table.columns.values())):
        return Damage()
    scope = next((each for each in scopes(state) if _is_few(state, each, copies)), None)
    if scope is None:
        return Damage()
    incident = Incident(
        kind,
        (),
        f"{scope.wording}, {cause}.",
        "SELECT count(*), count(DISTINCT row(*COLUMNS(* EXCLUDE (_row)))) FROM t",
        "DELETE FROM t WHERE _row NOT IN (SELECT DISTINCT ON (* EXCLUDE _row) _row FROM t)",
        signs=("repeat an earlier row",),
    )
    originals = np.repeat(np.flatnonzero(scope.rows), copies)
    state.injected.add((Kind.DUPLICATE, ""))
    state.keep(originals, table.names)
    patch = table.addition([column.take(originals) for column in table.columns.values()])
    added = enumerate(originals.tolist(), table.next_id)
    faults = tuple(Fault(kind, row, None, original=original) for row, original in added)
    return Damage(patch, faults, incident=incident)


def _is_few(state: InjectionState, scope: Scope, copies: int) -> bool:
    return is_evident(state, scope.rows) and bool(copies * scope.rows.mean() <= 0.25)
