"""The rows that an incident hits, and the checks and records that all incidents share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np

from scrubgym.sql import quoted
from scrubgym.table import Cell, Column, Patch
from scrubgym.table.column import Floats, Indices, Mask, per_column
from scrubgym.table.numbers import numbers
from scrubgym.truth.corruptions.state import Damage, InjectionState
from scrubgym.truth.instance import Fault, Incident
from scrubgym.truth.mining import split_day
from scrubgym.wording import quote

T = TypeVar("T")

FEWEST_CELLS = 4
FEWEST_ACROSS = 6
"""More across columns, since it takes a pattern to say which column is wrong."""
_SMALLEST_SHARE, _LARGEST_SHARE = 0.06, 0.34
_SCOPES_TRIED = 4
_CANDIDATES_TRIED = 5


class Scope(NamedTuple):
    """A batch of rows, one source or a period."""

    rows: Mask
    wording: str
    """Such as `Where region is "North"`."""


def shuffled(state: InjectionState, items: Iterable[T]) -> list[T]:
    listed = list(items)
    state.rng.shuffle(listed)
    return listed


def some(state: InjectionState, candidates: Iterable[T]) -> list[T]:
    """A few of the candidates, which bounds the work on a table where none will do."""
    return shuffled(state, candidates)[:_CANDIDATES_TRIED]


def is_open(state: InjectionState, *names: str) -> bool:
    """Whether an incident may change or rest on these columns."""
    if state.stacking:
        return all(state.faulty(name).any() for name in names)
    return not any(name in state.closed or state.faulty(name).any() for name in names)


def scopes(state: InjectionState, *names: str) -> Iterator[Scope]:
    """A few random scopes for an incident on these columns.

    Where some rows are hidden, each is a condition on the data, and never a place in the table.
    """
    others = [name for name in state.table.names if name not in names]
    makers = (state.rng.choice((_source, _source, _period, _batch)) for _ in range(20))
    made = (scope for make in makers if (scope := make(state, others)))
    for scope in islice(made, _SCOPES_TRIED):
        if state.stacking:
            yield scope
        else:
            yield scope._replace(rows=scope.rows & state.unused(*names or others))


def _source(state: InjectionState, names: Sequence[str]) -> Scope | None:
    labels = [n for n in names if n not in state.mined.quantities and _sources(state.table[n])]
    if not labels:
        return None
    name = state.rng.choice(labels)
    value = state.rng.choice(_sources(state.table[name]))
    return Scope(state.table[name].holds([value]), f"Where {name} is {quote(value)}")


@per_column
def _sources(column: Column) -> list[str]:
    shares = column.counts / len(column)
    usable = (shares >= _SMALLEST_SHARE) & (shares <= _LARGEST_SHARE)
    return [column.values[code] for code in np.flatnonzero(usable).tolist()]


def _period(state: InjectionState, names: Sequence[str]) -> Scope | None:
    dates = [name for name in names if name in state.mined.dates]
    if not dates:
        return None
    name = state.rng.choice(dates)
    return _range(state, name, day_numbers(state.table[name], state.mined.dates[name]))


def _batch(state: InjectionState, names: Sequence[str]) -> Scope | None:
    if len(state.deliveries) == 1:
        start, stop = span(state, len(state.table))
        rows = (state.table.ids >= start) & (state.table.ids < stop)
        return Scope(rows, f"In a batch of {stop - start} rows")
    serials = [name for name in names if _is_serial(state.table[name])]
    if not serials:
        return None
    name = state.rng.choice(serials)
    return _range(state, name, numbers(state.table[name]))


@per_column
def _is_serial(column: Column) -> bool:
    return len(column.values) == len(column) and bool((np.diff(numbers(column)) > 0).all())


def _range(state: InjectionState, name: str, keys: Floats) -> Scope | None:
    ranked = np.argsort(keys, kind="stable")[: int(np.isfinite(keys).sum())]
    if len(ranked) < len(keys) / 2:
        return None
    start, stop = span(state, len(ranked))
    first, last = int(ranked[start]), int(ranked[stop - 1])
    rows = (keys >= keys[first]) & (keys <= keys[last])
    if rows.mean() > _LARGEST_SHARE:
        return None
    column = state.table[name]
    return Scope(rows, f"Where {name} is from {quote(column[first])} to {quote(column[last])}")


def span(state: InjectionState, rows: int) -> tuple[int, int]:
    """The start and stop of a random run of neighbouring rows."""
    length = max(round(rows * state.rng.uniform(_SMALLEST_SHARE, _LARGEST_SHARE)), 1)
    start = state.rng.randrange(rows - length + 1)
    return start, start + length


def day_numbers(column: Column, form: str) -> Floats:
    """Each cell's day as an ordinal, or NaN."""
    days = (split_day(value, form) for value in column.values)
    return column.spread([float(day[0].toordinal()) if day else np.nan for day in days], np.nan)


def is_evident(state: InjectionState, hits: Mask, fewest: int = FEWEST_CELLS) -> bool:
    """Whether enough rows are hit, among those shown and among those hidden."""
    return all((hits & rows).sum() >= fewest for rows in state.deliveries)


def outvoted(state: InjectionState, groups: Indices, hits: Mask, odds: float = 1) -> Mask:
    """The hits whose group keeps, in every delivery, two intact rows or more, which outnumber its
    hits by better than these odds."""
    size = int(groups.max()) + 2
    safe = np.arange(size) > 0  # Null, whose code is -1, forms no group.
    for rows in state.deliveries:
        hit = np.bincount(groups[rows & hits] + 1, minlength=size)
        intact = np.bincount(groups[rows & ~hits] + 1, minlength=size)
        safe &= (intact >= 2) & (intact > odds * hit)
    return np.asarray(hits & safe[groups + 1])


def number(name: str) -> str:
    """SQL for a column's numbers."""
    return f"try_cast({quoted(name)} AS DOUBLE)"


def strike(
    state: InjectionState,
    incident: Incident,
    hits: Mask,
    cells: Mapping[str, Column | Iterable[Cell]],
    witnesses: Iterable[str] = (),
) -> Damage:
    """The damage of writing these cells in the rows hit. It closes the columns involved to any
    later error that is not stacked on them."""
    positions = np.flatnonzero(hits)
    patch = Patch.of(*(state.dirty.edit(name, positions, new) for name, new in cells.items()))
    faults = (Fault(incident.kind, row, e.column) for e in patch.edits for row in e.rows.tolist())
    state.closed.update(cells, witnesses)
    return Damage(patch, tuple(faults), incident=incident)
