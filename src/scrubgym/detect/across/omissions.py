"""Whether a column's empty cells were lost by accident, or left empty on purpose."""

import numpy as np

from scrubgym.detect.across.sample import neighbours, shuffled
from scrubgym.table import Column, Table, per_column, per_pair
from scrubgym.table.column import Indices
from scrubgym.table.nulls import missing


@per_column
def gaps(column: Column) -> Indices:
    """The positions of the missing cells."""
    return np.flatnonzero(missing(column))


def accidental(table: Table, name: str) -> float:
    """The chance that a gap of this column should hold a value.

    It is low where another column says which rows are empty, as `status` does for `shipped_on`,
    and where the column is so sparse that empty is its usual state.
    """
    column = table[name]
    others = neighbours(table.names, table.names.index(name))
    explained = any(_explains(table.columns[other], column) for other in others)
    sparse = len(gaps(column)) > 0.35 * len(column)
    return 0.4 if explained else 0.7 if sparse else 0.99


@per_pair
def _explains(other: Column, column: Column) -> bool:
    if len(gaps(column)) < 3 or len(other.values) > len(other) / 4:
        return False
    rows = shuffled(len(column))
    group, empty = other.codes[rows] + 1, missing(column)[rows]
    size, absent = np.bincount(group), np.bincount(group, empty)
    rate = absent.sum() / len(rows)
    bare = (absent >= 0.9 * size) & (rate**absent * len(size) < 0.003)
    return bool(absent[bare].sum() > 0.6 * absent.sum())
