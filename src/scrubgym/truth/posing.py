"""From a mined table to an instance of `sql`: an excerpt, and the incidents that befall it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from random import Random
from typing import NamedTuple

import numpy as np

from scrubgym.seeds import Draw
from scrubgym.table import Column, Rules, Table
from scrubgym.table.column import Indices, per_column
from scrubgym.table.groups import repeats
from scrubgym.truth.corruptions import InjectionState, find_corruption
from scrubgym.truth.corruptions.incidents import ACROSS_COLUMNS, ADDING_ROWS, AGAINST_ORDER
from scrubgym.truth.domain import Original
from scrubgym.truth.instance import Task, Truth
from scrubgym.truth.mining import MinedTable
from scrubgym.truth.oddities import odd_forms, oddities

_ROOM_FOR_COPIES = 0.8
"""An excerpt takes at most this share of a level's rows, with or without an incident that adds."""
_MOST_LEFT_OUT = 0.1


@dataclass(frozen=True)
class SqlLevel:
    """How hard an instance is."""

    rows: int
    columns: tuple[int, int]
    """The fewest that a table must have, and the most that are taken."""
    incidents: tuple[int, int]
    kinds: Mapping[str, float]
    """The kinds to draw from, each with the weight by which it is tried early."""
    steps: int
    fewest_rows: int = 30
    clean: float = 0.1
    """The share of instances that have no incident."""
    copies: float = 0.15
    """The chance that one incident repeats rows, even where other kinds would do."""
    plain: bool = False
    """Whether to prefer short columns, and to corrupt only those that a profile sums up."""
    hidden: bool = False
    """Whether half of the rows are a later delivery, and some incidents are stacked."""
    note: str = ""
    """What every brief says after the title."""

    def left_out(self, column: Column) -> Indices:
        """The positions of a column's own cells that an agent could take for an incident's."""
        return odd_forms(column) if self.plain else oddities(column)


class Fit(IntEnum):
    """How well an instance meets its level."""

    NONE = 0
    WITHIN_COLUMNS = 1
    """It has enough incidents, but none across columns although the level has such kinds."""
    FULL = 2


class InjectionAttempt(NamedTuple):
    fit: Fit = Fit.NONE
    state: InjectionState | None = None


def best_attempt(
    mined: MinedTable, level: SqlLevel, rng: Random, attempts: int, goal: Fit = Fit.FULL
) -> InjectionAttempt:
    """Injects incidents into one excerpt after another, until one meets the goal. Returns that,
    or else the best."""
    best = InjectionAttempt()
    if len(mined.table) < level.fewest_rows or len(mined.table.names) < level.columns[0]:
        return best
    for _ in range(attempts):
        excerpt = _excerpt(mined, level, rng)
        if len(excerpt.table) >= level.fewest_rows:
            best = max(best, _attempt(excerpt, level, rng), key=lambda attempt: attempt.fit)
        if best.fit >= goal or (best.fit and not mined.relations and not mined.dates):
            break
    return best


def _excerpt(mined: MinedTable, level: SqlLevel, rng: Random) -> MinedTable:
    names = _choose_columns(mined, level, rng)
    excerpt = mined.excerpt(_choose_rows(mined, names, level, rng), names)
    # The task says to delete repeated rows, so the excerpt must have none of its own. In one or
    # two columns, many repeats are plainly natural.
    repeated = repeats(excerpt.table.columns.values())
    if len(repeated) and (len(repeated) < len(excerpt.table) / 2 or len(names) > 2):
        return excerpt.excerpt(np.delete(excerpt.table.ids, repeated), names)
    return excerpt


def _attempt(excerpt: MinedTable, level: SqlLevel, rng: Random) -> InjectionAttempt:
    table = excerpt.table
    state = InjectionState(Original(table, "", Rules()), rng)
    state.mined = excerpt
    if level.hidden:
        shown = np.random.default_rng(rng.getrandbits(63)).permutation(len(table)) % 2 == 0
        state.deliveries = [shown, ~shown]
    if level.plain:
        state.closed.update(name for name in table.names if not _is_plain(table[name]))

    wanted = rng.randint(*level.incidents)
    kinds = sorted(level.kinds, key=lambda kind: rng.expovariate(level.kinds[kind]))
    across = [kind for kind in kinds if kind in ACROSS_COLUMNS or kind in AGAINST_ORDER]
    adding = [kind for kind in kinds if kind in ADDING_ROWS]
    within = [kind for kind in kinds if kind not in across and kind not in adding]
    adds = int(bool(adding) and rng.random() < level.copies)
    stacked = rng.randint(1, 1 + wanted // 4) if level.hidden and within and wanted > 1 else 0

    # Relations come first, while their evidence is intact; copies last, so that they are exact.
    unstacked = max(wanted - adds - stacked, 1)
    _inject(state, across, rng.randint((unstacked + 1) // 2, unstacked))
    if level.hidden and across and not state.incidents:
        return InjectionAttempt()
    _inject(state, [*within, *across], max(wanted - adds - stacked, min(stacked, 1)))
    apart = len(state.incidents)
    state.stacking = True
    _inject(state, within, min(apart + stacked, wanted))
    is_stacked = len(state.incidents) > apart
    if len(state.incidents) < wanted and (adds or len(state.incidents) < level.incidents[0]):
        _inject(state, adding, len(state.incidents) + 1)

    spans = not across or any(incident.kind in across for incident in state.incidents)
    if len(state.incidents) < level.incidents[0] or (stacked and not is_stacked):
        return InjectionAttempt()
    return InjectionAttempt(Fit.FULL if spans else Fit.WITHIN_COLUMNS, state)


def _inject(state: InjectionState, kinds: Iterable[str], total: int) -> None:
    """Tries the kinds in turn, each once in an instance, until there are so many incidents."""
    for kind in kinds:
        if len(state.incidents) < total and all(each.kind != kind for each in state.incidents):
            state.corrupt(find_corruption(kind), len(state.table) // 6)


def _choose_columns(mined: MinedTable, level: SqlLevel, rng: Random) -> list[str]:
    """The columns of a few relations, and then others, in the table's order.

    None is full of oddities of its own.
    """
    table, (fewest, most) = mined.table, level.columns
    width = rng.randint(fewest, most) if level.plain else most
    chosen: set[str] = set()
    most_odd = _MOST_LEFT_OUT * len(table)
    names = [name for name in table.names if len(level.left_out(table[name])) <= most_odd]
    names = names or list(table.names)
    if not level.plain:
        by_type: dict[type, list[tuple[str, ...]]] = {}
        for relation in mined.relations:
            if set(relation.columns).issubset(names):
                by_type.setdefault(type(relation), []).append(relation.columns)
        for group in rng.sample(list(by_type.values()), len(by_type)) * 2:
            if len(wider := chosen.union(rng.choice(group))) <= max(width - 2, min(width, 3)):
                chosen = wider
    weights = {name: _weight(mined, name, level.plain) for name in names}
    ranked = sorted(names, key=lambda name: rng.expovariate(weights[name]))
    chosen.update([name for name in ranked if name not in chosen][: width - len(chosen)])
    return [name for name in table.names if name in chosen]


def _weight(mined: MinedTable, name: str, plain: bool) -> float:
    """How likely a column is to be taken."""
    column = mined.table[name]
    weight = 3.0 if name in mined.dates else 1.0
    if len(column.values) < 2 or column.nulls.mean() > 0.8:
        weight = 0.02
    if plain:
        characters = len(name) + 2 * max(map(len, column.values[:20]), default=0)
        weight *= (1.0 if _is_plain(column) else 0.2) / max(characters, 30) ** 2
    return weight


@per_column
def _is_plain(column: Column) -> bool:
    """Whether it has a few short labels, or values in at most two patterns."""
    if not column.values or max(map(len, column.values)) > 26:
        return False
    text = re.sub("[0-9]+", "9", "\n".join(column.values))
    text = re.sub("[A-Z]+(?: [A-Z]+)*(?![a-z])", "A", text)
    text = re.sub("[A-Z][a-z]+(?: [A-Z][a-z]+)*", "Aa", text)
    return len(column.values) <= 3 or len(set(re.sub("[a-z]+", "a", text).split("\n"))) <= 2


def _choose_rows(mined: MinedTable, names: Sequence[str], level: SqlLevel, rng: Random) -> Indices:
    """A run of rows or a sample in order, less the table's own oddities and exceptions to its
    relations, which an agent could not tell from an incident.
    """
    usable, kept = np.ones(len(mined.table), dtype=bool), set(names)
    for name in names:
        usable[level.left_out(mined.table[name])] = False
    # Only where incidents span columns has an agent a reason to look for approximate relations.
    for relations in [mined.relations] if level.plain else [mined.relations, mined.approximate]:
        broken = [at for each, at in relations.items() if kept.issuperset(each.columns)]
        fewest = (1 - _MOST_LEFT_OUT) * usable.sum()
        for exceptions in sorted(filter(len, broken), key=len):
            if usable.sum() - usable[exceptions].sum() >= fewest:
                usable[exceptions] = False
    rows = np.flatnonzero(usable)
    count = min(round(level.rows * _ROOM_FOR_COPIES * rng.uniform(0.85, 1)), len(rows))
    if rng.random() < 0.5:
        return rows[sorted(rng.sample(range(len(rows)), count))]
    start = rng.randrange(len(rows) - count + 1)
    return rows[start : start + count]


def pose(state: InjectionState, level: SqlLevel, draw: Draw, name: str) -> tuple[Task, Truth]:
    """The instance, with its rows numbered afresh: first those shown, then those hidden.

    One without incidents is the excerpt of one with them, so that nothing else tells them apart.
    """
    clean, dirty, faults, incidents = state.table, state.dirty, state.faults, state.incidents
    if draw.random("already clean").random() < level.clean:
        dirty, faults, incidents = clean, [], []
    copied = [fault.original for fault in faults if fault.original is not None]
    sources = np.array([*range(len(clean)), *copied])
    is_hidden = ~state.deliveries[0][sources]
    order = np.lexsort((sources if state.copies_follow_originals else dirty.ids, is_hidden))
    new_ids = np.argsort(order).tolist()

    def part(table: Table, hidden: bool) -> Table:
        ids = np.flatnonzero((is_hidden[order] == hidden) & (order < len(table)))
        next_id = len(order) if hidden else int((~is_hidden).sum())
        return Table(table.take(order[ids]).columns, ids, next_id)

    renumbered = (
        fault._replace(
            row=new_ids[fault.row],
            original=None if fault.original is None else new_ids[fault.original],
        )
        for fault in faults
    )
    quantities = frozenset(state.mined.quantities)
    truth = Truth(part(clean, False), tuple(renumbered), tuple(incidents), quantities)
    if level.hidden:
        truth = replace(truth, delivery=part(dirty, True), clean_delivery=part(clean, True))
    brief = f"{name.replace('_', ' ')}\n{level.note}".strip()
    return Task(draw, part(dirty, False), brief, level.steps, origin=name), truth
