"""White space around a value, or doubled within it."""

import re
from collections.abc import Iterator

from scrubgym.detect.column.fixes import Fix, each_column
from scrubgym.detect.column.profile import Profile, profile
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
    padded = [value for value in suspects if trimmed(value) != value]
    outline = _outline(padded, seen)
    for value in padded:
        if value in outline:
            yield Fix(value, outer.rewrite(value), 0.3, "indentation", rule=outer)
        else:
            yield Fix(value, outer.rewrite(value), 0.995, lossless=True, rule=outer)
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


def _outline(padded: list[str], seen: Profile) -> set[str]:
    """The values whose indentation shows their rank, as in a chart of accounts.

    Careless padding also falls behind values, and on values that elsewhere have none.
    """
    if not padded or seen.content != "text":
        return set()
    led = {value for value in padded if value[0].isspace() and not value.isspace()}
    meant = [v for v in led if trimmed(v) not in seen.count and not v[-1].isspace()]
    deep = sum(seen.count[v] for v in meant if v[0] == "\t" or v[1].isspace() or seen.count[v] > 2)
    if deep < max(2, 0.7 * sum(map(seen.count.__getitem__, padded))):
        return set()
    depths = {len(value) - len(value.lstrip()) for value in seen.values}
    right_aligned = len(set(map(len, seen.values))) == 1
    return led if len(depths) > 1 and not right_aligned else set()
