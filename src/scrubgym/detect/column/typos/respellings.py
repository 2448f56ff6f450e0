"""Three views of a column in which a typo stands out: whole values, words, and shapes."""

import re
from collections.abc import Iterator
from itertools import chain

from scrubgym.detect.column.date_profile import date_forms, out_of_era, short_of_a_digit
from scrubgym.detect.column.fixes import Fix
from scrubgym.detect.column.number_style import amount
from scrubgym.detect.column.profile import Profile, is_address, profile
from scrubgym.detect.column.typos.lookalikes import Lookalike, lookalikes
from scrubgym.detect.column.typos.shapes import misshapen
from scrubgym.detect.column.typos.weighing import weigh
from scrubgym.detect.column.typos.words import misspelt_words
from scrubgym.detect.column.units import differ_in_scale, known_unit
from scrubgym.table import Column, per_column
from scrubgym.table.dates import readings
from scrubgym.table.nulls import may_be_null

_MOST_VALUES = 100_000
_LEVELS = 50
_RARE = 0.08
_GLANCE = 0.2
_DOUBTFUL = 0.4
"""Low enough to stay unsure when the rest of the row agrees."""
_NUMERAL = re.compile(r"\b[IVX]+\b")
_EXPONENT = re.compile(r"[-+]?[0-9.]+[eE][-+]?[0-9]+")


@per_column
def respellings(column: Column) -> list[Fix]:
    """The likeliest respelling of each suspect value."""
    seen = profile(column)
    if len(seen.values) < 2 or (len(seen.skeletons) < 2 and "9" in seen.skeleton[0]):
        return []
    if seen.content == "date":
        if not (unreadable := date_forms(column).unreadable):
            return []
        broken = {*unreadable, *out_of_era(column), *short_of_a_digit(column)}
        fixes = chain(_whole(seen, broken), misshapen(seen))
        return _likeliest(fix for fix in fixes if readings(fix.new or ""))
    if len(seen.ranked):
        if all(map(_is_quantity, seen.unplain)):
            return []
        return _likeliest(chain(_whole(seen, set()), misshapen(seen)))
    return _likeliest(chain(_whole(seen, set()), misspelt_words(seen), misshapen(seen)))


def _is_quantity(skeleton: str) -> bool:
    found = amount(skeleton, ".")
    return bool(found and (not found.suffix or known_unit(found.unit))) or may_be_null(skeleton)


def _whole(seen: Profile, broken: set[str]) -> Iterator[Fix]:
    if len(seen.values) < min(seen.filled, _MOST_VALUES):
        few = len(seen.values) <= min(_LEVELS, seen.filled / 3)
        found = lookalikes(seen.count, seen.values, broken)
        for value, near in weigh(found, seen.count, broken).items():
            best = near[0]
            glance = few and _is_worth_a_glance(best, seen.filled)
            yield Fix(value, best.meant, max(best.chance, _GLANCE * glance))


def _is_worth_a_glance(pair: Lookalike, cells: int) -> bool:
    """In a short list of levels, a rare look-alike is offered whatever the odds."""
    outnumbered = pair.support >= pair.count * (4 if pair.slip.move == "two" else 3)
    return outnumbered and pair.count <= _RARE * cells and pair.slip.site not in ("number", "short")


def _likeliest(fixes: Iterator[Fix]) -> list[Fix]:
    best: dict[str, Fix] = {}
    for fix in fixes:
        if may_be_null(fix.old) or fix.old != fix.old.strip():
            continue
        # A later view knows less of the value, so it must be clearly surer to overrule.
        rival = best.get(fix.old)
        if not rival or fix.confidence > rival.confidence + 0.15 * (fix.new != rival.new):
            best[fix.old] = fix
    return [
        fix._replace(confidence=min(fix.confidence, _DOUBTFUL))
        if _says_another_thing(fix.old, fix.new or "")
        else fix
        for fix in best.values()
    ]


def _says_another_thing(old: str, new: str) -> bool:
    """Whether a value is as well formed as its look-alike, in a field where each sign counts."""
    if is_address(old):
        # Only swapped letters in a host give themselves away, as in gmial.com.
        (user, _, host), (same_user, _, meant) = old.partition("@"), new.partition("@")
        return user != same_user or sorted(host) != sorted(meant)
    if _NUMERAL.sub("I", old) == _NUMERAL.sub("I", new):
        return True
    if _EXPONENT.fullmatch(old) and _EXPONENT.fullmatch(new):
        return True
    one, other = amount(old, "."), amount(new, ".")
    return bool(one and other and differ_in_scale(one.unit, other.unit))
