"""White space around a value, or doubled within it."""

import re
from collections.abc import Iterator

from scrubgym.detect.column.fixes import Fix, each_column
from scrubgym.detect.column.profile import profile
from scrubgym.detect.finding import Kind
from scrubgym.ops.text import Trim, trimmed
from scrubgym.table import Column, ColumnRule

_SIGNS = ("\n ", " \n", "  ", "\t", "\r", "\u00a0", "\u200b", "\u2060", "\ufeff", "\u3000")
_SUSPECT = re.compile(r"^\s|\s$|  |[\t\u00a0\u200b\u2060\ufeff]")


@each_column(Kind.TEXT_FORM)
def spacing(column: Column, rule: ColumnRule) -> Iterator[Fix]:
    seen = profile(column)
    if not any(map(f"\n{seen.text}\n".__contains__, _SIGNS)):
        return
    suspects = [value for value in seen.values if _SUSPECT.search(value)]
    outer, inner = Trim(column=""), Trim(column="", inner=True)
    if padded := [value for value in suspects if trimmed(value) != value]:
        yield from (Fix(v, outer.rewrite(v), 0.995, lossless=True, rule=outer) for v in padded)
    gapped = [value for value in suspects if trimmed(value) == value != trimmed(value, inner=True)]
    if not gapped:
        return
    spaced = sum(count for shape, count in seen.skeletons.items() if " " in shape)
    habit = sum(map(seen.count.__getitem__, gapped)) > 0.3 * spaced
    for value in gapped:
        new = trimmed(value, inner=True)
        if seen.count.get(new, 0) >= seen.count[value]:
            yield Fix(value, new, 0.97, lossless=True, rule=inner)
        elif not habit:
            # With no twin to match, two spaces may be a style or stand for a lost comma.
            yield Fix(value, new, 0.6, rule=inner)
