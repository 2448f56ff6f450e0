"""A user's clean table as the ground for instances of `repair`."""

import math
from random import Random

import numpy as np

from scrubgym.table import ColumnRule, Rules, Table
from scrubgym.table.numbers import numbers
from scrubgym.truth.domain import Original
from scrubgym.truth.structure import Structure

FEWEST_ROWS, MOST_ROWS = 10, 2000


def excerpt(table: Table, rng: Random) -> Original:
    """The table, or of a long one a run of neighbouring rows, which keeps its groups whole."""
    if len(table) > MOST_ROWS:
        start = rng.randrange(len(table) - MOST_ROWS + 1)
        table = table.take(np.arange(start, start + MOST_ROWS))
    return Original(table, "A table in need of checking.", Rules(columns=_ceilings(table)))


def _ceilings(table: Table) -> dict[str, ColumnRule]:
    """A round number above each column of amounts, so that some values are impossible."""
    highest = {name: np.nanmax(numbers(table[name])) for name in Structure(table).decimals}
    return {
        name: ColumnRule(max=10.0 ** math.ceil(math.log10(high * 1.5)))
        for name, high in highest.items()
        if 1 <= high < 1e15
    }
