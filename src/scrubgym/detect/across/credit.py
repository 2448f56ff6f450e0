"""Links that hold for another reason than that the key determines the column."""

from scrubgym.detect.across.equations import equations, is_measure
from scrubgym.detect.across.links import Link, links
from scrubgym.detect.across.memory import per_part
from scrubgym.detect.across.proposals import FAINTEST
from scrubgym.detect.across.sample import shuffled
from scrubgym.detect.across.tally import tally
from scrubgym.table import Column, Table, per_pair


def credible_links(table: Table) -> dict[Link, float]:
    """The links that are no accident, each with the chance that its key is a true cause."""
    return _credible(table, table.names)


@per_part
def _credible(table: Table) -> dict[Link, float]:
    # Equal totals come of equal prices, but arithmetic tells that better than a vote.
    results = {equation.column for equation in equations(table)}
    found = [
        link
        for link in links(table)
        if results.isdisjoint((*link.by, link.column)) and tally(table, link).reality > FAINTEST
    ]
    strengths = {link: tally(table, link).strength for link in found}
    credit = {}
    for link, strength in strengths.items():
        # A station has one region. That a region has mostly one station is how the rows fell.
        reverse = max(strengths.get(Link((link.column,), key), 0) for key in link.by)
        coarse = len(link.by) == 1 and strength < min(reverse - 0.1, 0.85)
        # Two products can cost the same.
        measured = any(is_measure(table[key]) for key in link.by)
        copied = any(_copies(table[key], table[link.column]) for key in link.by)
        credit[link] = 0.25 if coarse or copied else 0.6 if measured else 1.0
    return credit


@per_pair
def _copies(key: Column, column: Column) -> bool:
    """A delivery address is the billing address, unless it is not."""
    rows = shuffled(len(key))[:32]
    pairs = [(a, b) for a, b in zip(key.cells_at(rows), column.cells_at(rows), strict=True) if b]
    return 2 * sum(a == b for a, b in pairs) > len(pairs)
