"""Rows that stand in a table without being its data: units, totals, the header again."""

import re
from collections.abc import Iterator

import numpy as np

from scrubgym.table import Column, Table
from scrubgym.table.nulls import may_be_null
from scrubgym.table.numbers import is_amount

_FEWEST_ROWS = 3
_SAMPLED = 200
_TOTAL = re.compile(r"(?i)(?:grand |sub-?)?(?:total[es]?|totaal|sum|summ[ae]|gesamt|合計|合计)\W*")
_UNIT = re.compile(r"[(\[].{1,20}[)\]]|\D{1,8}|\D{1,4}[23]")


def find_asides(table: Table) -> Iterator[tuple[list[int], str]]:
    """The positions of each kind of such rows, and what they hold."""
    if len(table) >= _FEWEST_ROWS and len(table.names) > 1:
        if headers := _repeated_headers(table):
            yield headers, "the header again"
        if 0 not in headers and _holds_units(table):
            yield [0], "units"
        if _holds_totals(table):
            yield [len(table) - 1], "totals"


def _repeated_headers(table: Table) -> list[int]:
    """What is left where files were joined end to end."""
    alike = np.ones(len(table), dtype=bool)
    for name, column in table.columns.items():
        if name not in column.values:
            return []
        alike &= column.codes == column.values.index(name)
    return np.flatnonzero(alike).tolist()


def _holds_units(table: Table) -> bool:
    """Whether the first row has nothing but a short word above columns of figures."""
    tops = [(text.strip(), column) for column in table.columns.values() if (text := column[0])]
    units = [(text, column) for text, column in tops if not may_be_null(text)]
    return bool(units) and all(
        _UNIT.fullmatch(text) and column.counts[0] == 1 and _mostly_figures(column)
        for text, column in units
    )


def _holds_totals(table: Table) -> bool:
    """Whether the last row is figures, and a word for a total that its column lacks elsewhere."""
    ends = [(text.strip(), column) for column in table.columns.values() if (text := column[-1])]
    words = [(text, column) for text, column in ends if not (is_amount(text) or may_be_null(text))]
    return len(ends) > len(words) == 1 and all(
        _TOTAL.fullmatch(text) and column.counts[column.codes[-1]] == 1 for text, column in words
    )


def _mostly_figures(column: Column) -> bool:
    cells = [column[at] or "" for at in np.flatnonzero(~column.nulls)[1:_SAMPLED].tolist()]
    return 5 * sum(map(is_amount, cells)) > 4 * len(cells)
