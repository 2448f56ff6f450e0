"""A user's clean table as the ground for instances of `repair`."""

import math
from random import Random

import numpy as np

from scrubgym.table import ColumnRule, Rules, Table
from scrubgym.table.nulls import is_null, may_be_null
from scrubgym.table.numbers import numbers
from scrubgym.truth.domain import Original
from scrubgym.truth.structure import Structure

FEWEST_ROWS, MOST_ROWS = 10, 2000


def with_real_nulls(table: Table) -> Table:
    """Many a clean file writes `NA` or `.` for a gap, and nulling those must not count as damage.

    A doubtful word is taken for the file's null if it stands among numbers in some column.
    """
    tokens: set[str] = set()
    for column in table.columns.values():
        words = [value for value in column.values if not any(map(str.isdigit, value))]
        among_numbers = len(words) < len(column.values) and all(map(may_be_null, words))
        tokens.update(words if among_numbers else filter(is_null, words))
    return Table.of(
        {name: c.map(lambda v: None if v in tokens else v) for name, c in table.columns.items()}
    )


def excerpt(table: Table, name: str, rng: Random, rows: int = MOST_ROWS) -> Original:
    """The table, or of a long one a run of neighbouring rows, which keeps its groups whole."""
    if len(table) > rows:
        start = rng.randrange(len(table) - rows + 1)
        table = table.take(np.arange(start, start + rows))
    rules = Rules(columns=_ceilings(table))
    return Original(table, "A table in need of checking.", rules, name=name)


def _ceilings(table: Table) -> dict[str, ColumnRule]:
    """A round number above each column of amounts, so that some values are impossible."""
    highest = {name: np.nanmax(numbers(table[name])) for name in Structure(table).decimals}
    return {
        name: ColumnRule(max=10.0 ** math.ceil(math.log10(high * 1.5)))
        for name, high in highest.items()
        if 1 <= high < 1e15
    }
