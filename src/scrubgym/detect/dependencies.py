"""Discovery of approximate functional dependencies: do rows that share a key share a value?

As in HyFD, a sample of row pairs screens the candidates. Each key column gets pairs of rows that
agree on it. Whether a pair agrees on another column is a bit, so a key of two columns costs one
AND and one count. A contingency table of all rows then measures each survivor.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from scrubgym.detect.cache import per_projection
from scrubgym.detect.equations import equations
from scrubgym.detect.profile import LEADING, chance_of_agreeing, nearby, shuffled
from scrubgym.table import Column, Table, per_column, per_pair
from scrubgym.table.column import NULL, Floats, Indices
from scrubgym.table.nulls import missing

_WEAKEST = 0.25
_FEWEST_PAIRS = 4
_KEYS_PER_COLUMN = 5
_PARTNERS = 10
"""In a wide table, the columns of one key lie at most so far apart."""
_SIGNIFICANT = 5.5
"""In nats, as many dependencies are tried."""


class Dependency(NamedTuple):
    """The columns `by` determine `column`, but for some rows."""

    by: tuple[str, ...]
    column: str

    @property
    def names(self) -> tuple[str, ...]:
        return *self.by, self.column


@dataclass(frozen=True, eq=False)
class Contingency:
    """The contingency table of a key and a column. A *group* is the rows that share a key.

    The arrays by group have a last entry, empty, for the rows without a key.
    """

    group: Indices
    """By row."""
    codes: Indices
    """By row, with -1 for a missing cell."""
    shares: Floats
    """By value: its part of the column."""
    cells: Indices
    """The pairs of a group and a value that occur, in order, each as one number."""
    counts: Indices
    """By cell."""
    size: Indices
    """By group: the rows in which the column is not missing."""
    mode: Indices
    """By group: its commonest value."""
    votes: Indices
    """By group: the rows that hold the mode."""

    def count(self, group: Indices, code: Indices) -> Indices:
        """How many rows of each of these groups hold each of these values."""
        wanted = group.astype(np.int64) * len(self.shares) + code
        at = np.minimum(self.cells.searchsorted(wanted), len(self.cells) - 1)
        return np.where((self.cells[at] == wanted) & ((group | code) >= 0), self.counts[at], 0)

    @cached_property
    def strength(self) -> float:
        """How far the agreement within groups lies from chance (0) towards perfect (1)."""
        others = self.size[self.cells // len(self.shares)] - 1
        agreed = float(self.counts @ ((self.counts - 1) / np.maximum(others, 1)))
        compared, chance = int(self.counts @ (others > 0)), float(self.shares @ self.shares)
        return (agreed / (compared + 1) - chance) / (1 - chance) if chance < 1 else 0


def contingency(table: Table, dependency: Dependency) -> Contingency:
    """Counts the values of the dependent column under each key."""
    return _contingency(table, dependency.names)


@per_column
def known_codes(column: Column) -> Indices:
    """The codes, with `N/A` and its like counted as null."""
    return np.where(missing(column), NULL, column.codes)


@per_projection
def groups(key: Table) -> Indices:
    """A number for each row's key, from 0, or -1 where a part of the key is missing."""
    first, *others = key.columns.values()
    group = known_codes(first)
    for column in others:
        codes = known_codes(column)
        whole = (group >= 0) & (codes >= 0)
        combined = group[whole].astype(np.int64) * len(column.values) + codes[whole]
        group = np.full(len(key), NULL, dtype=np.int32)
        group[whole] = np.unique(combined, return_inverse=True)[1]
    return group


@per_projection
def _contingency(table: Table) -> Contingency:
    *by, name = table.names
    group, codes, width = groups(table, by), known_codes(table[name]), len(table[name].values)
    counted = (group | codes) >= 0
    pairs = group[counted].astype(np.int64) * width + codes[counted]
    cells, counts = np.unique(pairs, return_counts=True)
    cell_group, cell_code = np.divmod(cells, width)
    shares = np.bincount(cell_code, counts, width) / max(counts.sum(), 1)
    height = max(int(group.max()) + 1, len(table[by[0]].values)) + 1
    # Of two equal counts, the value that is commoner in the column wins.
    order = (counts + shares[cell_code] / 2).argsort(kind="stable")
    best = np.full(height, NULL)
    np.maximum.at(best, cell_group[order], np.arange(len(order)))
    best = np.append(order, NULL)[best]
    size = np.bincount(cell_group, counts, height).astype(np.intp)
    mode, votes = np.append(cell_code, NULL)[best], np.append(counts, 0)[best]
    return Contingency(group, codes, shares, cells, counts, size, mode, votes)


@per_projection
def significance(table: Table) -> float:
    """The log-likelihood ratio of the dependency of the last column on the others, against chance.

    For a key of two columns, chance is what the better one of them would give alone.
    """
    *by, name = table.names
    whole = _contingency(table, table.names)
    repeated = whole.size > 1
    agreeing, compared = whole.votes[repeated] - 1, int(whole.size[repeated].sum() - repeated.sum())
    expected = np.append(whole.shares, 1)[whole.mode]
    if len(by) > 1:
        if compared < whole.size.sum() / 3:
            return 0.0  # The key singles out most rows, and the few left are alike in all else.
        for key in by:
            coarse, parent = _contingency(table, (key, name)), np.zeros_like(whole.mode)
            parent[whole.group] = coarse.group
            share = coarse.count(parent, whole.mode) / np.maximum(coarse.size[parent], 1)
            expected = np.maximum(expected, share)
    rate = (agreeing.sum() + 1) / (compared + 2)
    gain = agreeing @ np.log(rate / expected[repeated])
    return float(gain + (compared - agreeing.sum()) * np.log(1 - rate))


def dependencies(table: Table) -> tuple[Dependency, ...]:
    """The dependencies that are no accident; for each column, the strongest first."""
    return _significant(table, table.names)


@per_projection
def _significant(table: Table) -> tuple[Dependency, ...]:
    # Equal totals come of equal prices, but arithmetic tells that better than a vote.
    results = {equation.column for equation in equations(table)}
    return tuple(
        found
        for found in screened(table, table.names)
        if results.isdisjoint(found.names)
        and len(contingency(table, found).cells)
        and significance(table, found.names) > _SIGNIFICANT * len(found.by)
    )


class _Agreement(NamedTuple):
    known: int
    """A bit for each sampled pair of rows with no null in the column."""
    same: int
    chance: float
    strength: float


@per_column
def _row_pairs(key: Column) -> tuple[Indices, Indices] | None:
    if not 1 < len(key.values) <= len(key) - _FEWEST_PAIRS:
        return None
    wanted = 512 if len(key) <= 500 else 8192
    rows = shuffled(len(key))
    rows = rows[~key.nulls[rows]]
    if len(rows) < _FEWEST_PAIRS:
        return None
    rows = rows[key.codes[rows].argsort(kind="stable")]
    codes = key.codes[rows]
    lags = np.arange(1, min(wanted // len(rows) + 1, 8) + 1)[:, None]
    later = np.arange(len(rows)) + lags
    lag, first = (np.append(codes, [-2] * 8)[later] == codes).nonzero()
    step = len(first) // (2 * wanted) + 1
    lag, first = lag[::step], first[::step]
    return (rows[first], rows[first + lag + 1]) if len(first) >= _FEWEST_PAIRS else None


@per_pair
def _agreement(key: Column, column: Column) -> _Agreement:
    pairs, chance = _row_pairs(key), chance_of_agreeing(column)
    if pairs is None or not 0 < chance < 1:
        return _Agreement(0, 0, 1.0, 0.0)
    left, right = column.codes[pairs[0]], column.codes[pairs[1]]
    known = int.from_bytes(np.packbits((left | right) >= 0).tobytes())
    same = int.from_bytes(np.packbits(left == right).tobytes()) & known
    return _Agreement(known, same, chance, _strength(same.bit_count(), known.bit_count(), chance))


def _strength(same: int, known: int, chance: float) -> float:
    return (same / known - chance) / (1 - chance) if same >= _FEWEST_PAIRS else 0.0


@per_projection
def screened(table: Table) -> tuple[Dependency, ...]:
    """The few likeliest keys of each column, by the sample alone."""
    keys: dict[str, list[tuple[float, tuple[str, ...]]]] = {name: [] for name in table.names}
    for name, key in table.columns.items():
        if _row_pairs(key) is not None:
            partners = nearby(table.names, name, _PARTNERS)[: 2 * _PARTNERS + LEADING]
            near = (name, *nearby(table.names, name))
            for strength, by, other in _keyed_by(table, near, tuple(partners)):
                keys[other].append((strength, by))
    return tuple(Dependency(by, name) for name, found in keys.items() for by in _likeliest(found))


@per_projection
def _keyed_by(table: Table, partners: tuple[str, ...]) -> list[tuple[float, tuple[str, ...], str]]:
    """What the first column may determine, alone or with one of its partners."""
    (name, key), *others = table.columns.items()
    agreements = {other: _agreement(key, column) for other, column in others}
    found = [
        (a.strength, (name,), other) for other, a in agreements.items() if a.strength >= _WEAKEST
    ]
    compared = sum(bool(agreement.known) for agreement in agreements.values())
    if len(key.values) >= 0.8 * len(key) and len(found) == compared and len(others) > 2:
        return []  # Duplicate rows make a nearly unique column seem to determine every other.
    return [*found, *_with_second_key(table, name, agreements, partners)]


def _likeliest(found: list[tuple[float, tuple[str, ...]]]) -> list[tuple[str, ...]]:
    """A key of two columns counts only where no single one does as well."""
    ranked = [by for _, by in sorted(found, key=lambda entry: -entry[0])]
    single = next((place for place, by in enumerate(ranked) if len(by) == 1), len(ranked))
    return [*ranked[:single][:2], *(by for by in ranked if len(by) == 1)][:_KEYS_PER_COLUMN]


def _with_second_key(
    table: Table, name: str, agreements: dict[str, _Agreement], partners: tuple[str, ...]
) -> Iterator[tuple[float, tuple[str, ...], str]]:
    """Where two columns together explain much that each leaves unexplained."""
    loose = {
        other: agreement
        for other, agreement in agreements.items()
        if agreement.strength < 0.95 and agreement.same.bit_count() >= 3 * _FEWEST_PAIRS
    }
    columns = table.columns
    size = len(columns[name].values), name
    for second in filter(loose.__contains__, partners):
        if (len(columns[second].values), second) > size:
            continue
        both = loose[second].same
        for other, (known, same, chance, alone) in loose.items():
            agreed, pairs = (both & same).bit_count(), (both & known).bit_count()
            if 2 * agreed <= pairs or other == second:
                continue
            strength = _strength(agreed, pairs, chance)
            if 1 - strength > 0.5 * (1 - alone):
                continue
            loss = 1 - max(alone, _agreement(columns[second], columns[other]).strength, 0)
            if 1 - strength <= 0.5 * loss and pairs * loss * (1 - chance) >= 6:
                yield strength - 0.05, (name, second), other
