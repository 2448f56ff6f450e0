"""What generators propose: changes with named features, and no confidence."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from scrubgym.detect.finding import Kind
from scrubgym.detect.lossless import is_lossless
from scrubgym.ops import Op, ValueOp
from scrubgym.table import Cell, Column, ColumnRule, Rules, Table, per_column
from scrubgym.table.column import Indices

Features = Mapping[str, Any]
"""By name, a number for all candidates or an array with one for each. An absent one counts as 0.

Two names mean the same for every generator. `ambiguous`: the old text has another reading, which
nothing in the table rules out. `notable`: a person should see it, however unlikely the change.
"""


@dataclass(frozen=True, eq=False)
class Repair:
    """How a change is made and explained. Candidates that share one can share a finding."""

    kind: Kind
    reason: str = ""
    by: tuple[str, ...] = ()
    """The columns that tell which rows change. Without any, a value changes wherever it stands."""
    op: ValueOp | None = None
    """An op, for any column, that makes the change and also fits values not yet seen."""
    build: Callable[[Table, Indices, Sequence[Cell]], Op] | None = None
    """Makes any other op, from row positions and each row's new text."""
    other: str | None = None
    """A second column that the op changes."""
    lossless: bool = False
    declared: bool = False
    """Whether a declared rule proves the old value wrong, and leaves one way to mend it."""

    @property
    def is_proved(self) -> bool:
        """Whether there is nothing for the scorer to estimate."""
        return self.lossless or self.declared


@dataclass(frozen=True, eq=False)
class Candidates:
    """One generator's candidates for one column, or for whole rows if `column` is None."""

    generator: str
    column: str | None
    old: Sequence[Cell]
    new: Sequence[Cell]
    repairs: Sequence[Repair]
    features: Features
    rows: Indices
    """The positions of the rows that would change."""
    owner: Indices
    """For each of `rows`, the index of its candidate."""
    support: Indices | None = None
    """How many cells speak for each new text. By default, all of the column that hold it."""
    originals: Indices | None = None
    """For each of `rows` that is a duplicate, the position of the row that it repeats."""

    def __len__(self) -> int:
        return len(self.old)


Generator = Callable[[Table, Rules], Iterable[Candidates]]


class Rewrite(NamedTuple):
    """The candidate that a value should be another, wherever it stands in its column."""

    old: str
    new: Cell
    features: Features = MappingProxyType({})
    reason: str = ""
    op: ValueOp | None = None
    lossless: bool = False
    """That the column gives neither text a meaning of its own. `is_lossless` checks the rest."""
    declared: bool = False


def each_column(
    kind: Kind,
) -> Callable[[Callable[[Column, ColumnRule], Iterable[Rewrite]]], Generator]:
    """Makes a generator of a function of one column, which then runs once per state of a column."""

    def decorate(propose: Callable[[Column, ColumnRule], Iterable[Rewrite]]) -> Generator:
        @per_column
        def cache(_: Column) -> dict[str, tuple[ColumnRule, Candidates | None]]:
            return {}

        @wraps(propose)
        def generate(table: Table, rules: Rules) -> Iterator[Candidates]:
            for name, column in table.columns.items():
                known, rule = cache(column), rules.of(name)
                if name not in known or (known[name][0] is not rule and known[name][0] != rule):
                    proposed = propose(column, rule) if column.values else ()
                    allowed = rule.allowed or ()
                    rewrites = [r for r in proposed if r.old != r.new and r.old not in allowed]
                    known[name] = rule, _by_value(propose.__name__, kind, name, column, rewrites)
                if candidates := known[name][1]:
                    yield candidates

        return generate

    return decorate


def _by_value(
    generator: str, kind: Kind, name: str, column: Column, rewrites: Sequence[Rewrite]
) -> Candidates | None:
    if not rewrites:
        return None
    shared: dict[object, Repair] = {}
    repairs = []
    for old, new, _, reason, op, lossless, declared in rewrites:
        lossless = lossless and is_lossless(old, new)
        if (key := (reason, id(op), lossless, declared)) not in shared:
            shared[key] = Repair(kind, reason, op=op, lossless=lossless, declared=declared)
        repairs.append(shared[key])
    olds, news = [rewrite.old for rewrite in rewrites], [rewrite.new for rewrite in rewrites]
    held = np.flatnonzero(column.holds(olds))
    held = held[column.codes[held].argsort(kind="stable")]
    codes = np.array([column.index[old] for old in olds])
    sizes = column.counts[codes]
    owner = np.repeat(np.arange(len(codes)), sizes)
    shift = column.codes[held].searchsorted(codes) - (sizes.cumsum() - sizes)
    rows = held[np.arange(len(owner)) + shift[owner]]
    features = stacked([rewrite.features for rewrite in rewrites])
    return Candidates(generator, name, olds, news, repairs, features, rows, owner)


def stacked(each: Sequence[Features]) -> Features:
    """The features of several candidates as one array for each name."""
    names = dict.fromkeys(name for features in each for name in features)
    return {name: np.array([features.get(name, 0) for features in each], float) for name in names}


def by_row(
    generator: str,
    table: Table,
    name: str,
    rows: Indices,
    new: Sequence[Cell],
    repair: Repair,
    features: Features,
    support: Indices | None = None,
) -> Candidates:
    """Candidates from a new text, and features, for each of some rows of the column `name`.

    A lookup cannot tell apart rows that agree on its key and on the old text, so they become one.
    """
    old = table[name].cells_at(rows)
    keys = zip(old, new, *(table[other].cells_at(rows) for other in repair.by), strict=True)
    index: dict[object, int] = {}
    owner = np.array([index.setdefault(key, len(index)) for key in keys], dtype=np.intp)
    first = np.unique(owner, return_index=True)[1]
    return Candidates(
        generator,
        name,
        [old[at] for at in first.tolist()],
        [new[at] for at in first.tolist()],
        [repair] * len(first),
        {key: value[first] if np.ndim(value) else value for key, value in features.items()},
        rows,
        owner,
        np.zeros_like(first) if support is None else support[first],
    )
