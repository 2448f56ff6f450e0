"""Whether a table is several sources' reports on the same things, and which column is which."""

from typing import NamedTuple

import numpy as np

from scrubgym.detect.across.chronology import is_calendar
from scrubgym.detect.across.equations import is_measure
from scrubgym.detect.across.links import Link, links
from scrubgym.detect.across.memory import per_part
from scrubgym.detect.across.sample import shuffled
from scrubgym.detect.across.tally import groups, tally
from scrubgym.table import Column, Table, per_column
from scrubgym.table.numbers import plain_number

MOST_SOURCES = 64
_MOST_CLAIMS = 40_000_000
_SUBJECTS_SAMPLED = 2000


class Reports(NamedTuple):
    """Each row is what `source` says of `subject`, in the columns `claims`."""

    subject: tuple[str, ...]
    source: str
    claims: tuple[str, ...]
    """Those in which some sources are worse than others."""
    chances: tuple[float, ...]
    """For each, that the rows report on one fact, and do not each state a fact of their own."""


class _Record(NamedTuple):
    """How the sources fare against the majority in one column."""

    uneven: bool
    """Whether some differ from it more often than chance allows."""
    faultless: float
    """The share of the sources that next to never do."""


def reports(table: Table) -> Reports | None:
    return _reports(table, table.names)


def disputed(table: Table) -> tuple[str, ...]:
    """The columns in which a weighted vote decides, so that a plain one must not."""
    return (*found.subject, *found.claims) if (found := reports(table)) else ()


@per_part
def _reports(table: Table) -> Reports | None:
    described: dict[tuple[str, ...], list[str]] = {}
    for by, name in links(table):
        described.setdefault(by, []).append(name)
    varied = [name for name, c in table.columns.items() if 1 < len(c.values) < 0.9 * len(table)]
    found = []
    for subject, claims in described.items():
        if len(varied) - len(subject) - 1 > 3 * len(claims):
            continue
        free = [name for name in varied if name not in subject and name not in claims]
        if len(free) - 1 > 2 * len(claims):
            continue
        for source in [name for name in free if _names_sources(table[name])][:8]:
            if (once := _reports_once(table, (*subject, source))) > 0.8:
                # A claim that is nearly settled tells the subjects apart too, but not as well.
                rank = (-round(once, 2), -len(claims), table.names.index(subject[0]))
                found.append((rank, subject, source, claims, len(free) - 1))
    return _layout(table, *min(found)[1:]) if found else None


def _layout(
    table: Table, subject: tuple[str, ...], source: str, claims: list[str], unexplained: int
) -> Reports | None:
    records = {name: _record(table, (*subject, source, name)) for name in claims}
    uneven = {name: record for name, record in records.items() if record.uneven}
    seats = min(len(table[source].values), MOST_SOURCES)
    if not 0 < len(uneven) * (int(groups(table, subject).max()) + 1) * seats <= _MOST_CLAIMS:
        return None
    chances = []
    for name, record in uneven.items():
        # A shop's price for a product is its own, and so is a judge's mark or a senator's vote.
        own = is_measure(table[name]) or len(table[name].values) <= 10
        if len(uneven) > 2 and 2 * unexplained <= len(claims) and len(table[name].values) > 10:
            chances.append(0.99)
        elif record.faultless > 0.5:
            chances.append(0.6 if is_measure(table[name]) else 0.75 if own else 0.93)
        else:
            chances.append(0.4 if own else 0.97 if 2 * unexplained <= len(claims) else 0.7)
    return Reports(subject, source, tuple(uneven), tuple(chances))


@per_column
def _names_sources(column: Column) -> bool:
    """Dates and years do not: a value that differs between them has changed."""
    values = column.values
    if not 3 <= len(values) <= 4 * MOST_SOURCES or is_calendar(column):
        return False
    return sum(plain_number(value) is not None for value in values[:8]) < 2


@per_part
def _reports_once(part: Table) -> float:
    """The share of rows that are their source's only one on their subject."""
    *subject, source = part.names
    group, codes = groups(part, subject), part[source].codes
    sampled = group < _SUBJECTS_SAMPLED
    rows = np.flatnonzero(sampled & (group >= 0) & (codes >= 0))
    pairs = np.unique(group[rows] * len(part[source].values) + codes[rows])
    subjects = np.count_nonzero(np.bincount(group[rows]))
    return len(pairs) / np.count_nonzero(sampled) if len(rows) > 2.5 * subjects else 0.0


@per_part
def _record(part: Table) -> _Record:
    *subject, source, name = part.names
    count, rows = tally(part, Link(tuple(subject), name)), shuffled(len(part))
    rows = rows[(count.codes[rows] >= 0) & (count.size[count.group[rows]] > 1)]
    teller = part[source].codes[rows] + 1
    differs = count.codes[rows] != count.winner[count.group[rows]]
    told, rate = np.bincount(teller), differs.mean() if len(rows) else 0
    if differs.sum() < 4 or not (heard := told > 3).any():
        return _Record(False, 1.0)
    told, wrong = told[heard], np.bincount(teller, differs)[heard]
    spread = ((wrong - told * rate) ** 2 / (told * rate * (1 - rate))).sum()
    uneven = spread > len(told) + 3.5 * np.sqrt(2 * len(told))
    return _Record(bool(uneven), float((wrong <= 0.02 * told).mean()))
