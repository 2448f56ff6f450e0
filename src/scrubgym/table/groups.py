"""Rows that agree on some columns."""

from collections.abc import Iterable

import numpy as np

from scrubgym.table.column import Column, Indices

_KEY_LIMIT = 2**62


def first_alike(columns: Iterable[Column]) -> Indices:
    """For each row, the position of the first row with the same cells. Null equals null."""
    key, span = np.zeros(1, dtype=np.int64), 1
    for column in columns:
        width = len(column.values) + 1
        if span * width >= _KEY_LIMIT:
            distinct, key = np.unique(key, return_inverse=True)
            span = len(distinct)
        key, span = key * width + (column.codes + 1), span * width
    _, first, group = np.unique(key, return_index=True, return_inverse=True)
    return first[group]


def repeats(columns: Iterable[Column]) -> Indices:
    """The positions of the rows that repeat an earlier one."""
    first = first_alike(columns)
    return np.flatnonzero(first != np.arange(len(first)))
