"""A rough shape of every value: which classes of character it has."""

from string import ascii_letters, digits

import numpy as np

from scrubgym.table import Column, per_column
from scrubgym.table.column import Floats, Indices

_CLASSES = (digits, ascii_letters, "@", "/", ":", ".,", "-")
SHAPES = 2 ** len(_CLASSES)
_BITS = np.zeros(256, dtype=np.uint8)
for _bit, _members in enumerate(_CLASSES):
    _BITS[list(_members.encode())] = 1 << _bit
_BITS[128:] = _BITS[ord("a")]


@per_column
def shapes(column: Column) -> Indices:
    """By value, a bit for each class."""
    text = "\0".join(column.values)
    if text.count("\0") >= len(column.values):
        text = "\0".join(value.replace("\0", " ") for value in column.values)
    raw = np.frombuffer(f"\0{text}".encode(errors="surrogatepass"), dtype=np.uint8)
    found = np.bitwise_or.reduceat(_BITS[raw], np.flatnonzero(raw == 0))
    return np.asarray(found[: len(column.values)])


@per_column
def shape_shares(column: Column) -> Floats:
    """By shape, its part of the cells."""
    return np.bincount(shapes(column), column.counts, SHAPES) / max(column.counts.sum(), 1)
