"""Conflicting sources: several rows describe one thing, each as one source reports it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from scrubgym.detect.across.links import Link
from scrubgym.detect.across.memory import per_part
from scrubgym.detect.across.proposals import Proposals, findings
from scrubgym.detect.across.reliability import Verdict, weigh
from scrubgym.detect.across.reports import MOST_SOURCES, Reports, reports
from scrubgym.detect.across.tally import Tally, known_codes, tally
from scrubgym.detect.finding import SURE, Finding, Kind
from scrubgym.table import Rules, Table
from scrubgym.table.column import NULL, Indices


def conflicting_sources(table: Table, rules: Rules) -> Iterator[Finding]:
    if found := reports(table):
        yield from _findings(table, (*found.subject, found.source, *found.claims), found)


@per_part
def _findings(part: Table, layout: Reports) -> list[Finding]:
    source = part[layout.source]
    tellers = np.argsort(-source.counts, kind="stable")[:MOST_SOURCES]
    seat = np.full(len(source.values) + 1, NULL)
    seat[tellers] = np.arange(len(tellers))
    counts = [tally(part, Link(layout.subject, name)) for name in layout.claims]
    claims = [_claims(count, seat[known_codes(source)], len(tellers)) for count in counts]
    found = [
        finding
        for heard in zip(layout.claims, layout.chances, counts, claims, weigh(claims), strict=True)
        for finding in _overruled(part, layout, *heard)
    ]
    # A repaired column no longer shows whom to trust. So the sure findings are ranked alike, and
    # the one that overrules the most, which needs the others' evidence most, comes first.
    floor = min((f.confidence for f in found if f.confidence >= SURE), default=SURE)
    found.sort(key=lambda finding: -len(finding.rows))
    return [replace(finding, confidence=min(finding.confidence, floor)) for finding in found]


def _claims(count: Tally, seats: Indices, width: int) -> Indices:
    heard = (seats >= 0) & (count.group >= 0) & (count.codes >= 0)
    claims = np.full((len(count.size), width), NULL, dtype=np.int32)
    claims[count.group[heard], seats[heard]] = count.codes[heard]
    return claims


def _overruled(
    part: Table,
    layout: Reports,
    name: str,
    reporting: float,
    count: Tally,
    claims: Indices,
    verdict: Verdict,
) -> Iterator[Finding]:
    winner, chance = verdict
    rows = np.flatnonzero((winner[count.group] >= 0) & (winner[count.group] != count.codes))
    group = count.group[rows]
    new = [part[name].values[code] for code in winner[group].tolist()]
    support = (claims == winner[:, None]).sum(axis=1)[group]
    offer = Proposals(name, layout.subject, rows, new, chance[group] * reporting, support)
    return findings(part, Kind.SOURCE_CONFLICT, offer, f"by {', '.join(layout.subject)}")
