"""Values that cannot be right, where nothing says what is. The repair is a null, never a guess."""

import re
from collections.abc import Iterator

import numpy as np

from scrubgym.detect.candidates import Rewrite, each_column
from scrubgym.detect.finding import Kind
from scrubgym.detect.generators.dates import date_forms, out_of_era
from scrubgym.detect.profile import Profile, profile
from scrubgym.ops.cast import Cast
from scrubgym.ops.numbers import NullOutside
from scrubgym.table import Column, ColumnRule
from scrubgym.table.dates import readings
from scrubgym.table.nulls import may_be_null
from scrubgym.table.numbers import is_amount

_EXPONENT = re.compile(r"[-+]?9+(?:\.9+)?[eE][-+]9+")
_FEWEST = 12
_FEW = 0.1
_RECURS = 10
"""A number that comes so often, as a salary does on a bank statement, is no outlier."""


@each_column(Kind.IMPOSSIBLE)
def rule_violation(column: Column, rule: ColumnRule) -> Iterator[Rewrite]:
    """Values outside a declared list, range or type."""
    seen = profile(column)
    if rule.allowed is not None:
        for value in filter(None, seen.values):
            yield Rewrite(value, None, reason="not an allowed value", declared=True)
        return
    if rule.min is not None or rule.max is not None:
        op = NullOutside(column="", min=rule.min, max=rule.max)
        low = -np.inf if rule.min is None else rule.min
        high = np.inf if rule.max is None else rule.max
        for value in _beyond(seen, low, high):
            yield Rewrite(value, None, reason=f"outside {low:g} to {high:g}", op=op, declared=True)
    if rule.type in (None, "text"):
        return
    cast, suspects = Cast(column="", to=rule.type or "text"), list(seen.values)
    if rule.type in ("integer", "number"):
        is_whole = rule.type == "integer"
        suspects = seen.having(
            s for s in seen.skeletons if not is_amount(s) or (is_whole and "." in s)
        )
    for value in filter(None, suspects):
        try:
            if rule.type != "date" or not readings(value):
                cast.rewrite(value)
        except ValueError:
            yield Rewrite(value, None, reason=f"not of type {rule.type}", declared=True)


def _beyond(seen: Profile, low: float, high: float) -> list[str]:
    at = ((seen.numbers < low) | (seen.numbers > high)).nonzero()[0]
    return [seen.values[code] for code in at.tolist()]


@each_column(Kind.IMPOSSIBLE)
def outlier(column: Column, rule: ColumnRule) -> Iterator[Rewrite]:
    """Numbers and years far from the rest, and texts of another type than their column."""
    # A true extreme, or a remark in place of a number, looks the same.
    for rewrite in _outliers(column, rule):
        yield rewrite._replace(features={**rewrite.features, "ambiguous": 1})


def _outliers(column: Column, rule: ColumnRule) -> Iterator[Rewrite]:
    seen = profile(column)
    if rule.allowed is not None or rule.type == "text":
        return
    if rule.min is None and rule.max is None:
        often = max(_RECURS, 0.02 * seen.filled)
        yield from (rewrite for rewrite in _far_out(seen) if seen.count[rewrite.old] < often)
    if rule.type:
        return
    odd: list[str] = []
    if seen.content == "date":
        for value in out_of_era(column):
            yield Rewrite(value, None, reason="far from the other years")
        odd = date_forms(column).unreadable
    elif len(seen.ranked):
        odd = seen.having(
            shape
            for shape in seen.unplain
            if not (is_amount(shape) or may_be_null(shape) or _EXPONENT.fullmatch(shape))
        )
    if sum(seen.count[value] for value in odd) <= _FEW * seen.filled:
        yield from (Rewrite(v, None, {"other_type": 1}, f"not a {seen.content}") for v in odd)


def _far_out(seen: Profile) -> Iterator[Rewrite]:
    """Numbers across a wide gap from the rest, as in Dixon's Q test, or of the other sign."""
    cells = seen.ranked
    if len(cells) < _FEWEST:
        return
    edge = max(int(_FEW * len(cells)), 1)
    low, high = float(cells[edge]), float(cells[-1 - edge])
    if not (spread := high - low):
        return
    skew = (high - cells[len(cells) // 2]) / spread
    first = cells.searchsorted(0)
    if cells[0] < 0 < low and first <= edge // 2 + 1 and low > spread / 50:
        # Temperatures run on through zero, with no gap.
        features = {
            "other_sign": 1,
            "gap": (cells[first] - cells[first - 1]) / spread,
            "skew": skew,
        }
        for value in _beyond(seen, 0, np.inf):
            yield Rewrite(value, None, features, "the rest are positive")
        cells = cells[first:]
    for side, tail in ((1, cells[-1 - edge :]), (-1, -cells[edge::-1])):
        # Each step outwards is compared with all the range before it, so a long tail has no gap.
        gaps = np.diff(tail) / (tail[:-1] - tail[0] + spread)
        if tail[-1] - tail[0] >= 1.5 * spread and (wide := (gaps > 1.2).nonzero()[0]).size:
            last = side * float(tail[wide[0]])
            bounds = (-np.inf, last) if side > 0 else (last, np.inf)
            features = {"gap": gaps[wide[0]], "skew": skew}
            reason = f"the rest {'end' if side > 0 else 'start'} at {last:g}"
            for value in _beyond(seen, *bounds):
                if side > 0 or float(value) > 0 or cells[0] < 0:
                    yield Rewrite(value, None, features, reason)
