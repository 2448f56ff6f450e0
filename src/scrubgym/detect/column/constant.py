"""Stray values in a column that is otherwise constant."""

from collections.abc import Iterator
from statistics import fmean, median, pstdev

from scrubgym.detect.column.fixes import Fix, each_column
from scrubgym.detect.column.profile import profile
from scrubgym.detect.finding import Kind
from scrubgym.table import Column, ColumnRule
from scrubgym.table.nulls import may_be_null
from scrubgym.table.numbers import plain_number

_FEWEST = 20
_CONSTANT = 0.7
_ENOUGH_STRAYS = 4


@each_column(Kind.DEPENDENCY)
def constant(column: Column, rule: ColumnRule) -> Iterator[Fix]:
    seen = profile(column)
    most = max(seen.counts)
    if most < max(_FEWEST, _CONSTANT * seen.filled) or len(seen.values) == 1:
        return
    usual = seen.values[seen.counts.index(most)]
    strays = [value for value in seen.values if value != usual and not may_be_null(value)]
    cells = sum(seen.count[value] for value in strays)
    # Noise seldom repeats itself; the exceptions to a default do.
    if may_be_null(usual) or not strays or len(strays) < 0.6 * cells:
        return
    confidence = 0.3 if cells <= 0.03 * seen.filled else 0
    if (centre := plain_number(usual)) is not None:
        numbers = [number for number in map(plain_number, strays) if number is not None]
        if len(usual.replace(".", "").strip("-0")) <= 1:
            return  # 0, 1 and 100 are defaults, from which real values depart.
        if _is_noise(centre, numbers) and _is_as_precise(usual, strays):
            confidence = 0.93
    for value in strays:
        if centre is None or plain_number(value) not in (None, centre):
            yield Fix(value, usual, confidence, "otherwise constant")


def _is_as_precise(usual: str, strays: list[str]) -> bool:
    """Whether the constant is too exact for a default, and no more exact than the strays."""

    def digits(text: str) -> int:
        return len(text.replace(".", "").strip("-0"))

    return 4 <= digits(usual) <= median(map(digits, strays)) + 1


def _is_noise(centre: float, numbers: list[float]) -> bool:
    """Whether numbers scatter widely on both sides, and the constant is not just their mean."""
    below = sum(number < centre for number in numbers)
    if len(numbers) < _ENOUGH_STRAYS or min(below, len(numbers) - below) < 0.15 * len(numbers):
        return False
    spread = pstdev(numbers)
    filled_in = abs(fmean(numbers) - centre) <= 0.02 * spread / len(numbers) ** 0.5
    filled_in |= median(numbers) == centre
    return spread > 0.1 * abs(centre) and not filled_in
