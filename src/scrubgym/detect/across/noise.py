"""How noisy a table is, as told by columns that name the same thing.

A customer may have a usual way to pay, but not a usual name and a usual telephone number. As much
dissent as those show says nothing against a rule, in any column of that key.
"""

from collections.abc import Collection

from scrubgym.detect.across.links import Link
from scrubgym.detect.across.tally import tally
from scrubgym.table import Table

_FEWEST = 30
"""Rates of fewer rows than this cannot be compared."""


def noise_by_key(table: Table, credible: Collection[Link]) -> dict[tuple[str, ...], float]:
    """The share of rows that are at odds with a key even in its other names."""
    aliases: dict[str, dict[str, float]] = {}
    for link in credible:
        key, *others = link.by
        if not others and (reverse := Link((link.column,), key)) in credible:
            count = tally(table, link)
            mutual = abs(count.strength - tally(table, reverse).strength) < 0.1
            odd = int((count.size - count.votes).sum())
            if mutual and odd >= _FEWEST and count.settled.sum() >= 10:
                aliases.setdefault(key, {})[link.column] = odd / int(count.size @ (count.size > 1))
    noise: dict[tuple[str, ...], float] = {}
    for key, rates in aliases.items():
        if len(rates) > 1:
            second, first = sorted(rates, key=rates.__getitem__)[-2:]
            # A driver's usual van and usual route are twice as often at odds with each other.
            three = rates[first], rates[second], aliases.get(first, {}).get(second, 1)
            if len(rates) > 2 or max(three) < 1.35 * min(three):
                noise[key,] = round(rates[second], 2)
    return noise
