"""Two cells of a row, each of which looks like the other's column."""

from collections import Counter

import numpy as np

from scrubgym.detect.across.characters import shape_shares, shapes
from scrubgym.detect.across.equations import notation
from scrubgym.detect.across.memory import per_part
from scrubgym.detect.across.proposals import changes
from scrubgym.detect.finding import Finding, Kind
from scrubgym.ops.fields import Swap
from scrubgym.table import Column, Table, per_column, per_pair
from scrubgym.table.column import Mask
from scrubgym.table.nulls import may_be_null

_MOST_WORDS = 20_000
_COMMONEST = 0.2
"""Where more rows than this are the other way round, both ways are in use."""


def swapped(table: Table, left: str, right: str) -> list[Finding]:
    one, other = table.columns[left], table.columns[right]
    if _foreign(one, other) is None or _foreign(other, one) is None:
        return []
    return _swapped(table, (left, right))


@per_part
def _swapped(part: Table) -> list[Finding]:
    (name, other), (left, right) = part.names, part.columns.values()
    here, there = _foreign(left, right), _foreign(right, left)
    assert here is not None and there is not None
    here, there = left.spread(here, False), right.spread(there, False)
    rows = np.flatnonzero(here & there)
    if not 0 < len(rows) <= _COMMONEST * len(part):
        return []
    # Origin and destination draw on the same names, and so a name turns up on either side alone.
    alone = np.count_nonzero(here ^ there)
    kinds = min(len(np.unique(column.codes[~here & ~there])) for column in (left, right))
    if kinds < 2 or (notation(left) and notation(right)):
        # Debit and credit: the amount on one side, and 0 on the other.
        return []
    if np.minimum(shape_shares(left), shape_shares(right)).sum() < 0.5:
        chance = 0.98 if alone <= len(rows) + 1 else 0.7
    elif 3 * alone > len(rows) or _shared(left, right, ~here & ~there):
        return []
    else:
        # With two names on a side, these may be the journeys back to a hub.
        chance = 0.9 if kinds > 2 else 0.4
    pairs = Counter(zip(left.cells_at(rows), right.cells_at(rows), strict=True))
    op = Swap(column=name, other=other, pairs=tuple(pairs))
    ids = part.ids[rows]
    return [Finding(Kind.MISPLACED, part.names, ids, op, chance, changes(pairs, {}), "swapped")]


def _shared(left: Column, right: Column, rows: Mask) -> bool:
    """Whether the columns have values in common in these rows too."""
    one, other = left.take(rows), right.take(rows)
    common = [value for value in one.values if value in other.index and not may_be_null(value)]
    return bool(one.holds(common).mean() + other.holds(common).mean() > 0.1)


@per_column
def _vocabulary(column: Column) -> frozenset[str]:
    repeating = len(column.values) <= min(0.6 * len(column), _MOST_WORDS)
    return frozenset(column.values if repeating else ())


@per_column
def _odd_and_usual(column: Column) -> tuple[frozenset[int], frozenset[int]]:
    """Shapes."""
    shares = shape_shares(column)
    odd, usual = np.flatnonzero((shares > 0) & (shares < 0.1)), np.flatnonzero(shares > 0.3)
    return frozenset(odd.tolist()), frozenset(usual.tolist())


@per_pair
def _foreign(column: Column, home: Column) -> Mask | None:
    """By value: whether it is at home in the other column and not in this. None if none is."""
    strange = _odd_and_usual(column)[0] & _odd_and_usual(home)[1]
    known = _vocabulary(column) & _vocabulary(home)
    if not strange and not known:
        return None
    found = np.isin(shapes(column), list(strange))
    for value in known:
        code = column.index[value]
        found[code] = home.counts[home.index[value]] > column.counts[code]
    codes = np.flatnonzero(found)
    found[codes] = [not may_be_null(column.values[code]) for code in codes.tolist()]
    return found if found.any() else None
