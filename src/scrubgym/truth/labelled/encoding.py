"""A user's column as a feature: numbers, categories, or of no use to a forest."""

import math
import re
from collections import Counter
from collections.abc import Callable

import numpy as np

from scrubgym.table import Column
from scrubgym.table.column import Floats
from scrubgym.table.nulls import is_null, may_be_null
from scrubgym.table.numbers import DecimalMark, decimal_mark, plain_number, read_number
from scrubgym.table.texts import folded
from scrubgym.truth.labelled.encoder import Feature

Encoded = tuple[Feature, Floats]
"""A cell that is missing or unreadable is NaN."""

MOST_LEVELS = 50
_NUMERIC_SHARE = 0.9
_LARGEST = 1e18
_DIGITS = 5
_SCIENTIFIC = re.compile(r"[+-]?[0-9]+(?:\.[0-9]*)?[eE][+-]?[0-9]{1,3}")


def as_feature(name: str, column: Column) -> Encoded | None:
    """None for row numbers and texts that rarely repeat: neither carries over to new rows."""
    mark = decimal_mark(column)
    values = column.spread([_number(text, mark) for text in column.values], np.nan)
    present = values[~np.isnan(values)]
    filled = column.spread([not may_be_null(text) for text in column.values], False).sum()
    if not len(present) or len(present) < _NUMERIC_SHARE * filled:
        # `None` or `NA` may be a level here, and as one it does no harm.
        feature, codes = as_categories(name, column, is_null)
        repeated = len(feature.levels) <= min(MOST_LEVELS, filled / 2)
        return (feature, codes) if repeated else None
    if np.array_equal(np.sort(present), present.min() + np.arange(len(present))):
        return None
    decimals = _decimals(present)
    return Feature(name, decimals, min=0 if present.min() >= 0 else None), values.round(decimals)


def as_categories(name: str, column: Column, is_missing: Callable[[str], bool]) -> Encoded:
    """Spellings that differ only in case, spacing or trailing zeros are one level."""
    keys = [None if is_missing(text) else _key(text) for text in column.values]
    spellings = Counter[tuple[tuple[float, str], str]]()
    for key, text, count in zip(keys, column.values, column.counts.tolist(), strict=True):
        if key is not None:
            spellings[key, " ".join(text.split())] += count
    commonest = dict(spelling for spelling, _ in reversed(spellings.most_common()))
    codes = {key: float(code) for code, key in enumerate(sorted(commonest))}
    feature = Feature(name, levels=tuple(commonest[key] for key in codes))
    return feature, column.spread([codes[key] if key else np.nan for key in keys], np.nan)


def _key(text: str) -> tuple[float, str]:
    """Sorts numbers by size, and before words."""
    number = plain_number(text.strip())
    return (math.inf, folded(text)) if number is None else (number, "")


def _number(text: str, mark: DecimalMark) -> float:
    number = plain_number(text) if mark == "." else None
    if number is None and _SCIENTIFIC.fullmatch(bare := text.strip().replace(mark, ".")):
        number = float(bare)
    elif number is None and (amount := read_number(text, mark)):
        number = float(amount.plain)
    return number if number is not None and abs(number) < _LARGEST else math.nan


def _decimals(values: Floats) -> int:
    """The places that the values have, up to a few digits of their spread."""
    low, high = np.quantile(values, [0.25, 0.75])
    spread = float(high - low or np.ptp(values) or 1)
    most = min(max(_DIGITS - math.floor(math.log10(spread)), 0), 20)
    return next((n for n in range(most) if np.array_equal(values.round(n), values)), most)
