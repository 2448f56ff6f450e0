"""The three levels, and the variations that a caller may ask for."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from scrubgym.errors import ScrubgymError
from scrubgym.truth.corruptions import find_corruption
from scrubgym.truth.injection import Level

# A version of a task names its kinds, so that registering another changes no instance.
_VERSION_1 = partial(
    Level,
    offered=(
        "disguised_null", "text_form", "encoding", "number_form", "unit_mix", "date_form", "typo",
        "dependency", "derivable", "source_conflict", "misplaced", "duplicate", "impossible",
    ),
    unoffered=("stated_default", "alias", "spelled_number"),
)  # fmt: skip

LEVELS = {
    "repair_easy": _VERSION_1(
        rows=60, kinds=(2, 3), rate=0.025, decoys=(0, 2), budget=12, unoffered_kinds=0.3
    ),
    "repair_medium": _VERSION_1(
        rows=200, kinds=(4, 6), rate=0.02, decoys=(2, 3), budget=25, unoffered_kinds=0.7
    ),
    "repair_hard": _VERSION_1(
        rows=1000, kinds=(8, 10), rate=0.02, decoys=(4, 6), budget=50, hidden=0.3
    ),
}

_ROWS = range(20, 100_001)
_HIGHEST_RATE = 0.3
_STEPS_PER_KIND = 4


def find_level(task: str | None) -> Level:
    if task not in LEVELS:
        raise ScrubgymError(f"{task!r} is not a level of repair; use one of {', '.join(LEVELS)}")
    return LEVELS[task]


def varied(
    level: Level, rows: int | None, kinds: int | Sequence[str] | None, rate: float | None
) -> Level:
    """`kinds` is a number of fault kinds, or their names. The budget grows to fit them."""
    if rows is not None:
        if type(rows) is not int or rows not in _ROWS:
            raise ScrubgymError(f"rows must be a whole number from {_ROWS[0]} to {_ROWS[-1]:,}")
        level = replace(level, rows=rows)
    if rate is not None:
        if not isinstance(rate, int | float) or not 0 < rate <= _HIGHEST_RATE:
            raise ScrubgymError(f"rate is a share of the cells, above 0 and up to {_HIGHEST_RATE}")
        level = replace(level, rate=rate)
    if kinds is None:
        return level
    named: tuple[str, ...] = ()
    if isinstance(kinds, str | list | tuple) and kinds:
        listed = [kinds] if isinstance(kinds, str) else kinds
        for kind in listed:
            find_corruption(kind)
        named = tuple(dict.fromkeys(map(str, listed)))
        kinds = len(named)
    elif type(kinds) is not int or not 1 <= kinds <= len(level.offered):
        most = len(level.offered)
        raise ScrubgymError(f"kinds is a number from 1 to {most}, or a list of fault kinds")
    budget = max(level.budget, _STEPS_PER_KIND * kinds)
    return replace(level, kinds=(kinds, kinds), named=named, budget=budget)
