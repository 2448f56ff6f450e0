"""The full count for one link: which values each group of rows holds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scrubgym.detect.across.links import Link
from scrubgym.detect.across.memory import per_part
from scrubgym.table import Column, Table, per_column
from scrubgym.table.column import NULL, Floats, Indices, Mask
from scrubgym.table.nulls import missing


@per_column
def known_codes(column: Column) -> Indices:
    """The codes, with `N/A` and its like counted as null."""
    return np.where(missing(column), NULL, column.codes)


@per_part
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


@dataclass(frozen=True, eq=False)
class Tally:
    """A *bloc* is the rows of one group that hold one value. The largest is the group's winner.

    The arrays by group have a last entry, empty, for the rows without a key.
    """

    group: Indices
    """By row."""
    codes: Indices
    """By row."""
    shares: Floats
    """By value: its part of the column."""
    bloc_group: Indices
    bloc_code: Indices
    bloc_size: Indices
    size: Indices
    """By group: the cells that are not missing."""
    winner: Indices
    """By group."""
    votes: Indices
    """By group: the cells that hold the winner."""
    compound: bool
    """Whether the key has two columns."""
    expected: Floats
    """By group: the chance that a row holds the winner without the link. Where the key has two
    columns, that is given the better one of them."""

    @cached_property
    def chance(self) -> float:
        return float(self.shares @ self.shares)

    @cached_property
    def strength(self) -> float:
        """How far the agreement within groups lies from chance (0) towards perfect (1)."""
        others = self.size[self.bloc_group] - 1
        agreed = float(self.bloc_size @ ((self.bloc_size - 1) / np.maximum(others, 1)))
        cells = int(self.bloc_size @ (others > 0))
        return (agreed / (cells + 1) - self.chance) / (1 - self.chance) if self.chance < 1 else 0

    @cached_property
    def reality(self) -> float:
        """The chance that the agreement is no accident, though many links were tried."""
        held = self.size > 1
        agreeing, cells = self.votes[held] - 1, int(self.size[held].sum() - held.sum())
        if self.compound and cells < self.size.sum() / 3:
            # Two columns together single out most rows, and the few left are alike in all else.
            return 0.0
        agreed = int(agreeing.sum())
        rate = (agreed + 1) / (cells + 2)
        gain = agreeing @ np.log(rate / self.expected[held])
        gain += (cells - agreed) * np.log(1 - rate)
        return float(chance_from(float(gain) - (11 if self.compound else 7)))

    def backs(self, rows: Indices, codes: Indices) -> Mask:
        """Whether these are the values of the rows' groups, by a clear majority of two or more."""
        group = self.group[rows]
        return np.asarray(self.settled[group] & (self.winner[group] == codes))

    @cached_property
    def settled(self) -> Mask:
        """By group."""
        return (self.votes > 1) & (self.votes > 0.6 * self.size)

    @cached_property
    def unanimous(self) -> bool:
        return len(self.bloc_size) == np.count_nonzero(self.size)


def chance_from(log_odds: Floats | float) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


def tally(table: Table, link: Link) -> Tally:
    return _tally(table, (*link.by, link.column))


@per_part
def _tally(part: Table) -> Tally:
    *by, name = part.names
    group, codes, width = groups(part, by), known_codes(part[name]), len(part[name].values)
    counted = (group | codes) >= 0
    keys, bloc_size = np.unique(
        group[counted].astype(np.int64) * width + codes[counted], return_counts=True
    )
    bloc_group, bloc_code = np.divmod(keys, width)
    shares = np.bincount(bloc_code, bloc_size, width) / max(bloc_size.sum(), 1)
    count = max(int(group.max()) + 1, len(part[by[0]].values)) + 1
    # Of two equal blocs, the one whose value is commoner in the column wins.
    order = (bloc_size + shares[bloc_code] / 2).argsort(kind="stable")
    best = np.full(count, NULL)
    np.maximum.at(best, bloc_group[order], np.arange(len(order)))
    best = np.append(order, NULL)[best]
    size = np.bincount(bloc_group, bloc_size, count).astype(np.intp)
    winner, votes = np.append(bloc_code, NULL)[best], np.append(bloc_size, 0)[best]
    expected = np.append(shares, 1)[winner]
    for key in by if len(by) > 1 else ():
        expected = np.maximum(expected, _share_within(_tally(part, (key, name)), group, winner))
    blocs = bloc_group, bloc_code, bloc_size
    return Tally(group, codes, shares, *blocs, size, winner, votes, len(by) > 1, expected)


def _share_within(coarse: Tally, group: Indices, winner: Indices) -> Floats:
    """For each group, the part of its group in `coarse` that holds its winner."""
    parent = np.zeros(len(winner), dtype=np.int64)
    parent[group] = coarse.group
    width = len(coarse.shares)
    at = np.searchsorted(coarse.bloc_group * width + coarse.bloc_code, parent * width + winner)
    held = np.append(coarse.bloc_size, 0)[at] * (winner >= 0)
    return np.asarray(held / np.maximum(coarse.size[parent], 1))
