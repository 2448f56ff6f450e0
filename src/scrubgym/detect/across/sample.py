"""Which rows and which columns a cheap first look takes in."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from scrubgym.table.column import Indices

SAMPLE_ROWS = 40_000
REACH = 20
"""In a wide table, a column is compared with this many on either side of it."""
LEADING = 4
"""It is also compared with the first few, where keys usually stand."""


@lru_cache(maxsize=32)
def shuffled(height: int) -> Indices:
    """Up to `SAMPLE_ROWS` positions in a scattered order that depends on the height alone."""
    size = min(height, SAMPLE_ROWS)
    return np.random.default_rng(0).choice(height, size, replace=False)


def neighbours(names: Sequence[str], place: int, reach: int = REACH) -> list[str]:
    """The columns that the one at `place` is compared with. The relation is mutual."""
    if place < LEADING or len(names) <= 2 * reach:
        return [*names[:place], *names[place + 1 :]]
    start = max(place - reach, LEADING)
    return [*names[:LEADING], *names[start:place], *names[place + 1 : place + reach + 1]]
