"""Which column, if any, gives each row a name that no other row should have."""

import re

import numpy as np

from scrubgym.table import Column, Table, per_column
from scrubgym.table.column import Indices

_SAMPLE = 200
_WHOLE = re.compile(r"([0-9]{1,18})(?:\.0)?")
_CODE = re.compile(
    r"(?=.*[0-9])(?:[A-Za-z#][\w/#.-]*|(?=.*[A-Za-z].*[0-9])[0-9A-Za-z-]{6,})|\S+@\S+"
)
_SECONDS = re.compile(r"[0-9]:[0-9]{2}:([0-9]{2})")


def identifier(table: Table, repeats: Indices) -> tuple[str, ...]:
    """A column that names each row once the repeats are set aside.

    An order's number on each of its lines is none: two equal lines of one order can be real.
    """
    for name, column in table.columns.items():
        filled = np.count_nonzero(~column.nulls) - np.count_nonzero(~column.nulls[repeats])
        clashes = filled - len(column.values)
        unique = clashes <= max(0.01 * filled, min(len(repeats) / 2, 0.05 * filled))
        if unique and filled >= 0.9 * (len(table) - len(repeats)) and _is_label(column):
            return (name,)
    return ()


@per_column
def _is_label(column: Column) -> bool:
    """Amounts, days and descriptions can differ in every row by chance."""
    values = column.values[:_SAMPLE]
    most = 0.9 * len(values)
    digits = [match[1] for value in values if (match := _WHOLE.fullmatch(value))]
    if len(digits) > most:
        if len(digits) >= 3 and np.median(np.diff(sorted(map(int, digits)))) == 1:
            return True
        # Numbers of one length, or a range with few left out, are given out and not measured.
        widths = set(map(len, digits))
        dense = max(map(int, digits)) < 3 * len(column.values)
        return len(digits) >= 8 and (dense or (len(widths) == 1 and min(widths) > 3))
    seconds = [match[1] for value in values if (match := _SECONDS.search(value))]
    if len(seconds) > most:
        return len(set(seconds)) >= 15
    return (
        len(values) >= 3 and sum(len(v) < 100 and bool(_CODE.fullmatch(v)) for v in values) > most
    )
