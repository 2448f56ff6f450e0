"""Conflicting sources: several rows describe one thing, each as one source reports it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scrubgym.detect.across.links import Link, links
from scrubgym.detect.across.memory import per_part
from scrubgym.detect.across.proposals import Proposals, findings
from scrubgym.detect.across.reliability import weigh
from scrubgym.detect.across.sample import shuffled
from scrubgym.detect.across.tally import groups, known_codes, tally
from scrubgym.detect.finding import Finding, Kind
from scrubgym.table import Column, Rules, Table, per_column
from scrubgym.table.column import NULL
from scrubgym.table.dates import readings
from scrubgym.table.numbers import plain_number

MOST_SOURCES = 64
_MOST_CLAIMS = 20_000_000


class Reports(NamedTuple):
    """Each row is what `source` says of `subject`, in the columns `claims`."""

    subject: tuple[str, ...]
    source: str
    claims: tuple[str, ...]
    chance: float
    """That the rows report on one fact, and do not each state a fact of their own."""


def conflicting_sources(table: Table, rules: Rules) -> Iterator[Finding]:
    if found := _reports(table, table.names):
        for name in found.claims:
            yield from _findings(table, (*found.subject, found.source, name), found.chance)


def disputed(table: Table) -> tuple[str, ...]:
    """The columns in which a weighted vote decides, so that a plain one must not."""
    found = _reports(table, table.names)
    return (*found.subject, *found.claims) if found and found.chance > 0.5 else ()


@per_part
def _reports(table: Table) -> Reports | None:
    described: dict[tuple[str, ...], list[str]] = {}
    for by, name in links(table):
        described.setdefault(by, []).append(name)
    varied = [name for name, c in table.columns.items() if 1 < len(c.values) < 0.9 * len(table)]
    found = []
    for subject, claims in described.items():
        free = [name for name in varied if name not in subject and name not in claims]
        # A shop's price and stock for each product are its own, not reports on the product.
        if len(free) - 1 > len(claims):
            continue
        chance = 0.99 if len(free) - 1 <= len(claims) / 2 else 0.7
        for source in filter(lambda name: _names_sources(table[name]), free):
            if (once := _reports_once(table, (*subject, source))) > 0.9:
                # A claim that is nearly settled tells the subjects apart too, but not as well.
                rank = (-round(once, 2), -len(claims), table.names.index(subject[0]))
                found.append((rank, Reports(subject, source, tuple(claims), chance)))
    if not found:
        return None
    subject, source, claimed, _ = best = min(found)[1]
    return best if any(_uneven(table, (*subject, source, name)) for name in claimed) else None


@per_column
def _names_sources(column: Column) -> bool:
    """Dates and years do not: a value that differs between them has changed."""
    values = column.values
    if not 3 <= len(values) <= 4 * MOST_SOURCES:
        return False
    return sum(plain_number(v) is not None or bool(readings(v)) for v in values[:8]) < 2


@per_part
def _reports_once(part: Table) -> float:
    """The share of rows that are their source's only one on their subject."""
    *subject, source = part.names
    group, codes = groups(part, subject), part[source].codes
    rows = np.flatnonzero((group >= 0) & (group < 2000) & (codes >= 0))
    pairs = np.unique(group[rows] * len(part[source].values) + codes[rows])
    subjects = np.count_nonzero(np.bincount(group[rows]))
    return len(pairs) / len(part.ids[group < 2000]) if len(rows) > 2.5 * subjects else 0.0


@per_part
def _uneven(part: Table) -> bool:
    """Whether some sources differ from the majority more often than chance allows."""
    *subject, source, name = part.names
    count, rows = tally(part, Link(tuple(subject), name)), shuffled(len(part))
    rows = rows[(count.codes[rows] >= 0) & (count.size[count.group[rows]] > 1)]
    teller = part[source].codes[rows] + 1
    differs = count.codes[rows] != count.winner[count.group[rows]]
    if differs.sum() < 4:
        return False
    told, rate = np.bincount(teller), differs.mean()
    excess = (np.bincount(teller, differs) - told * rate)[told > 3]
    spread = (excess**2 / (told[told > 3] * rate * (1 - rate))).sum()
    return bool(spread > len(excess) + 3.5 * np.sqrt(2 * len(excess)))


@per_part
def _findings(part: Table, reporting: float) -> list[Finding]:
    *subject, source, name = part.names
    count = tally(part, Link(tuple(subject), name))
    tellers = np.argsort(-part[source].counts, kind="stable")[:MOST_SOURCES]
    if len(count.size) * len(tellers) > _MOST_CLAIMS:
        return []
    seat = np.full(len(part[source].values) + 1, NULL)
    seat[tellers] = np.arange(len(tellers))
    seats = seat[known_codes(part[source])]
    heard = (seats >= 0) & (count.group >= 0) & (count.codes >= 0)
    claims = np.full((len(count.size), len(tellers)), NULL, dtype=np.int32)
    claims[count.group[heard], seats[heard]] = count.codes[heard]
    winner, chance = weigh(claims)
    rows = np.flatnonzero((winner[count.group] >= 0) & (winner[count.group] != count.codes))
    group = count.group[rows]
    new = [part[name].values[code] for code in winner[group].tolist()]
    support = (claims == winner[:, None]).sum(axis=1)[group]
    offer = Proposals(name, tuple(subject), rows, new, chance[group] * reporting, support)
    return list(
        findings(part, Kind.SOURCE_CONFLICT, offer, f"by {', '.join(subject)}; {source} weighed")
    )
