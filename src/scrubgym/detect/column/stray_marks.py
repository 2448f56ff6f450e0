"""Marks stuck to either end of a value, such as `355***`."""

import re
from collections import Counter
from collections.abc import Iterator

from scrubgym.detect.column.fixes import Fix, each_column
from scrubgym.detect.column.profile import Profile, profile
from scrubgym.detect.finding import Kind
from scrubgym.table import Column, ColumnRule
from scrubgym.table.dates import readings
from scrubgym.table.numbers import is_amount

_LEADING = "*#!?~^|;_@`'\"=,\\"
_TRAILING = _LEADING + ".:"
_NEVER_PUNCTUATION = frozenset("*#~^|_`\\@")
_AT_AN_END = re.compile(f"\n[{re.escape(_LEADING)}]|\n(?<=[{re.escape(_TRAILING)}]\n)")


@each_column(Kind.TEXT_FORM)
def stray_marks(column: Column, rule: ColumnRule) -> Iterator[Fix]:
    seen = profile(column)
    if not _AT_AN_END.search("\n".join(("", *seen.skeletons, ""))):
        return
    marked = seen.having(shape for shape in seen.skeletons if _core(shape) not in (shape, ""))
    if sum(seen.count[value] for value in marked) > 0.4 * seen.filled:
        return
    marks = Counter(value.replace(_core(value), " ") for value in marked)
    # One, two and three stars in a column are a scale, as of significance.
    graded = {" *", " **"} <= marks.keys() and all(set(mark) == {" ", "*"} for mark in marks)
    inside = "".join(map(_core, seen.skeletons))
    alien = {mark for mark in _NEVER_PUNCTUATION if mark not in inside}
    for value in marked:
        new = max(_peeled(value), key=lambda text: seen.count.get(text, 0))
        confidence = _confidence(value, new, seen, alien)
        yield Fix(value, new, min(confidence, 0.3) if graded else confidence)


def _core(value: str) -> str:
    return value.lstrip(_LEADING).rstrip(_TRAILING).strip()


def _peeled(value: str) -> Iterator[str]:
    """The value without all its outer marks, then without only some: `Inc.*` may be `Inc.`."""
    core = _core(value)
    rest = value[value.index(core) + len(core) :]
    yield core + "." * (rest[:1] == "." and rest != "." and core[-1].isalpha())
    yield from (core + rest[:size] for size in range(min(len(rest), 3)))


def _confidence(value: str, new: str, seen: Profile, aliens: set[str]) -> float:
    marks = value.replace(new, "").strip()
    # One # or @ in front makes a tag or a handle.
    alien = 0 if value in (f"#{new}", f"@{new}") else sum(mark in aliens for mark in marks)
    if seen.content == "number" and is_amount(new):
        # These say "about", feet, inches and "number"; a final point is part of a number or unit.
        return 0 if marks == "." else 0.5 if marks in ("~", "'", '"', "?") else 0.95
    if marks == "?" or value == f"!{new}":
        # A doubt, or "not".
        return 0.5 if new in seen.count or seen.content == "date" else 0
    if seen.content == "date":
        return 0.95 if readings(new) and not readings(value) else 0
    if seen.count.get(new, 0) >= seen.count[value]:
        if len(new) <= 2 and len(marks) == 1:
            return 0.4  # C# is not C, and A* is not A.
        return 0.96 if alien or seen.count[new] > 4 * seen.count[value] else 0.6
    if not alien and marks not in ("!!", "??", "!!!", "???", ";", ";;"):
        return 0
    if seen.count[value] > 2:
        return 0.2
    return 0.88 if alien > 1 else 0.6 if value.startswith(new) else 0.3
