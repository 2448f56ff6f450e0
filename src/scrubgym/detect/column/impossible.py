"""Values that cannot be right, where nothing says what is. The repair is a null, never a guess."""

import re
from collections.abc import Iterator

import numpy as np

from scrubgym.detect.column.date_profile import date_forms, out_of_era
from scrubgym.detect.column.fixes import Fix, each_column
from scrubgym.detect.column.profile import Profile, profile
from scrubgym.detect.finding import Kind
from scrubgym.ops.cast import Cast
from scrubgym.ops.numbers import NullOutside
from scrubgym.table import Column, ColumnRule
from scrubgym.table.dates import readings
from scrubgym.table.nulls import may_be_null
from scrubgym.table.numbers import is_amount

_DECLARED = 0.81
"""Just sure: any repair that keeps the value's information goes before the null."""

_EXPONENT = re.compile(r"[-+]?9+(?:\.9+)?[eE][-+]9+")
_FEWEST = 12
_FEW = 0.1
_RECURS = 10
"""A number that comes so often, as a salary does on a bank statement, is no outlier."""


@each_column(Kind.IMPOSSIBLE)
def impossible(column: Column, rule: ColumnRule) -> Iterator[Fix]:
    seen = profile(column)
    if rule.allowed is not None:
        outside = (value for value in seen.values if value and value not in rule.allowed)
        yield from (Fix(value, None, _DECLARED, "not an allowed value") for value in outside)
        return
    if rule.min is not None or rule.max is not None:
        op = NullOutside(column="", min=rule.min, max=rule.max)
        low, high = (
            -np.inf if rule.min is None else rule.min,
            np.inf if rule.max is None else rule.max,
        )
        for value in _beyond(seen, low, high):
            yield Fix(value, None, _DECLARED, f"outside {low:g} to {high:g}", rule=op)
    elif rule.type != "text":
        often = max(_RECURS, 0.02 * seen.filled)
        yield from (fix for fix in _far_out(seen) if seen.count[fix.old] < often)
    if rule.type not in (None, "text"):
        yield from _not_of_type(seen, rule)
    elif not rule.type:
        yield from _unlike_the_rest(column, seen)


def _beyond(seen: Profile, low: float, high: float) -> list[str]:
    at = ((seen.numbers < low) | (seen.numbers > high)).nonzero()[0]
    return [seen.values[code] for code in at.tolist()]


def _not_of_type(seen: Profile, rule: ColumnRule) -> Iterator[Fix]:
    cast = Cast(column="", to=rule.type or "text")
    suspects: list[str] = list(seen.values)
    if rule.type in ("integer", "number"):
        odd = [
            s for s in seen.skeletons if not is_amount(s) or (rule.type == "integer" and "." in s)
        ]
        suspects = seen.having(odd)
    for value in filter(None, suspects):
        try:
            if rule.type != "date" or not readings(value):
                cast.rewrite(value)
        except ValueError:
            yield Fix(value, None, _DECLARED, f"not of type {rule.type}")


def _far_out(seen: Profile) -> Iterator[Fix]:
    """Numbers across a wide gap from the rest. A true extreme looks the same, so none is sure."""
    cells = seen.ranked
    if len(cells) < _FEWEST:
        return
    edge = max(int(_FEW * len(cells)), 1)
    low, high = float(cells[edge]), float(cells[-1 - edge])
    if not (spread := high - low):
        return
    if cells[0] < 0 < low and cells.searchsorted(0) <= edge // 2 + 1 and low > spread / 50:
        negative = _beyond(seen, 0, np.inf)
        first = cells.searchsorted(0)
        # Temperatures run on through zero, with no gap.
        confidence = 0.3 if cells[first] - cells[first - 1] < spread / 10 else 0.6
        yield from (Fix(value, None, confidence, "the rest are positive") for value in negative)
        cells = cells[first:]
    for side, tail in ((1, cells[-1 - edge :]), (-1, -cells[edge::-1])):
        # Each step outwards is compared with all the range before it, so a long tail has no gap.
        if tail[-1] - tail[0] < 1.5 * spread:
            continue
        gaps = np.diff(tail) / (tail[:-1] - tail[0] + spread)
        if (wide := (gaps > 1.2).nonzero()[0]).size:
            last, gap = side * float(tail[wide[0]]), float(gaps[wide[0]])
            bounds = (-np.inf, last) if side > 0 else (last, np.inf)
            reason = f"the rest {'end' if side > 0 else 'start'} at {last:g}"
            for value in _beyond(seen, *bounds):
                if side > 0 or float(value) > 0 or cells[0] < 0:
                    yield Fix(value, None, min(0.2 + 0.08 * gap, 0.7), reason)


def _unlike_the_rest(column: Column, seen: Profile) -> Iterator[Fix]:
    if seen.content == "date":
        yield from (
            Fix(value, None, 0.4, "far from the other years") for value in out_of_era(column)
        )
        odd = date_forms(column).unreadable
    elif len(seen.ranked):
        odd = seen.having(
            s
            for s in seen.unplain
            if not (is_amount(s) or may_be_null(s) or _EXPONENT.fullmatch(s))
        )
    else:
        return
    if odd and sum(seen.count[value] for value in odd) <= _FEW * seen.filled:
        yield from (Fix(value, None, 0.4, f"not a {seen.content}") for value in odd)
