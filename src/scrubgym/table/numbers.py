"""Numbers in cells."""

import math
import re

import numpy as np
from numpy.typing import NDArray

from scrubgym.table.column import Column, per_column

_PLAIN = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)")


def plain_number(text: str) -> float | None:
    """The value of a plain decimal such as `-12.50`. An exponent is not plain: `12E3` is a code."""
    if _PLAIN.fullmatch(text) and math.isfinite(number := float(text)):
        return number
    return None


def write_number(number: float, decimals: int | None = None) -> str:
    """A plain decimal, with as many places as given or else as few as are exact."""
    if decimals is None:
        return np.format_float_positional(number + 0.0, trim="-")
    return f"{number:z.{decimals}f}"


@per_column
def numbers(column: Column) -> NDArray[np.float64]:
    """Each cell's value, or NaN where it is null or no plain number."""
    parsed = np.array([plain_number(value) for value in column.values], dtype=float)
    return column.spread(parsed, np.nan)
