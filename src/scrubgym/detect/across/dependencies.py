"""Broken dependencies: the zip says one city, the row another."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scrubgym.detect.across.arithmetic import adding_up, mended
from scrubgym.detect.across.chronology import calendars
from scrubgym.detect.across.credit import credible_links
from scrubgym.detect.across.dissent import Dissent, dissent
from scrubgym.detect.across.equations import Equation, equations
from scrubgym.detect.across.links import Link
from scrubgym.detect.across.memory import per_part
from scrubgym.detect.across.misplaced import after_moves
from scrubgym.detect.across.noise import noise_by_key
from scrubgym.detect.across.proposals import CEILING, FAINTEST, Proposals, findings, share_out
from scrubgym.detect.across.regimes import excused, regimes
from scrubgym.detect.across.reports import disputed
from scrubgym.detect.across.tally import chance_from, tally
from scrubgym.detect.finding import Finding, Kind
from scrubgym.table import Rules, Table
from scrubgym.table.column import Floats

_FIRM = 0.6
"""The strength from which a link is a witness in the disputes of others."""
_MOST_WITNESSES = 12
_EXCUSED = 0.3


class _Case(NamedTuple):
    """All that bears on one column."""

    own: tuple[tuple[Link, float, tuple[str, ...]], ...]
    """Its links, each with its credit and the columns that excuse some of its dissent."""
    heard: tuple[Link, ...]
    sums: tuple[Equation, ...]
    calendars: tuple[str, ...]
    noise: tuple[tuple[tuple[str, ...], float], ...]
    """By key."""

    def dissent(self, part: Table, link: Link) -> Dissent:
        return dissent(part, link, self.calendars, dict(self.noise).get(link.by, 0))


def broken_dependencies(table: Table, rules: Rules) -> Iterator[Finding]:
    return after_moves(table, _broken(table))


def _broken(table: Table) -> Iterator[Finding]:
    skipped, credit, days = disputed(table), credible_links(table), calendars(table)
    noise = noise_by_key(table, credit)
    keys: dict[str, dict[Link, Dissent]] = {}
    witnesses: dict[str, list[Link]] = {name: [] for name in table.names}
    for link in credit:
        if link.column in skipped:
            continue
        count = tally(table, link)
        floor = noise.get(link.by, 0)
        if not count.unanimous and len((doubt := dissent(table, link, days, floor)).rows):
            keys.setdefault(link.column, {})[link] = doubt
        if count.strength + 1.5 * floor >= _FIRM:
            witnesses[link.column].append(link)
            for name in link.by:
                witnesses[name] += [link] * (len(witnesses[name]) < _MOST_WITNESSES)
    sums = equations(table)
    for name, own in keys.items():
        parties = dict.fromkeys([name, *(key for link in own for key in link.by)])
        case = _Case(
            tuple((link, credit[link], regimes(table, link, doubt)) for link, doubt in own.items()),
            tuple(dict.fromkeys(link for party in parties for link in witnesses[party])),
            tuple(equation for equation in sums if name in equation.names),
            days,
            tuple((by, noise[by]) for by in zip(parties) if by in noise),
        )
        involved = [*parties, *days]
        involved += [other for link in case.heard for other in (*link.by, link.column)]
        involved += [other for *_, excuse in case.own for other in excuse]
        involved += [other for equation in case.sums for other in equation.names]
        yield from _findings(table, involved, case)


@per_part
def _findings(part: Table, case: _Case) -> list[Finding]:
    offers = []
    for link, credit, excuse in case.own:
        doubt = case.dissent(part, link)
        if doubt.slip.max() < FAINTEST and not case.sums:
            continue
        count, values = tally(part, link), part[link.column].values
        group = count.group[doubt.rows]
        new = [values[code] for code in count.winner[group].tolist()]
        chance = doubt.slip * _value_is_wrong(part, link, doubt, case)
        chance *= np.where(doubt.misspelt, max(credit, 0.9), credit)
        for equation in case.sums:
            chance[mended(part, equation, link.column, doubt.rows, new)] = CEILING
        spoken_for = [excused(part[other], doubt.rows) for other in excuse]
        spoken_for += [adding_up(part, equation)[doubt.rows] for equation in case.sums]
        for rows in spoken_for:
            chance[rows] = np.minimum(chance[rows], _EXCUSED)
        offers.append(Proposals(link.column, link.by, doubt.rows, new, chance, count.votes[group]))
    return [
        finding
        for offer in share_out(part, offers)
        for finding in findings(part, Kind.DEPENDENCY, offer, f"by {', '.join(offer.by)}")
    ]


def _value_is_wrong(part: Table, link: Link, doubt: Dissent, case: _Case) -> Floats:
    """Rather than the key, as the other links of each dissenting row have it."""
    rows, count = doubt.rows, tally(part, link)
    proposed = count.winner[count.group[rows]]
    for_key, vouched = np.zeros(len(rows)), np.zeros(len(rows), dtype=bool)
    prior = 2.2
    for other in case.heard:
        about = other.column == link.column or other.column in link.by
        if other == link or not (about or other.by in (link.by, (link.column,))):
            continue
        witness = tally(part, other)
        held = witness.codes[rows]
        agrees = witness.backs(rows, held)
        if other.column in link.by and link.column in other.by:
            if len(other.by) == len(link.by) == 1 and witness.strength > count.strength - 0.1:
                # Each determines the other. The plainer code is less often the one retyped.
                prior = (
                    0.8 if _terseness(part, link.by[0]) < _terseness(part, link.column) else -0.8
                )
        elif other.column == link.column:
            vouched |= agrees
        elif other.by == (link.column,):
            vouched |= agrees & witness.settled[proposed] & (witness.winner[proposed] != held)
        elif other.by == link.by or (other.column in link.by and link.column not in other.by):
            differs = ~agrees & witness.settled[witness.group[rows]] & (held >= 0)
            if differs.any() and len((theirs := case.dissent(part, other)).rows):
                at = theirs.rows.searchsorted(rows[differs])
                # A value that no other group has says less against the key.
                for_key[differs] -= ~theirs.misspelt[at] * np.where(theirs.stray[at], 2.0, 3.5)
            for_key += 2.6 * agrees * (1 - witness.shares[held])
    odds = np.where(doubt.stray, 4.5, prior) + np.clip(for_key, -6, 4) - 6.0 * vouched
    return chance_from(np.where(doubt.misspelt, np.maximum(odds, 5.5 - 6.0 * vouched), odds))


def _terseness(part: Table, name: str) -> tuple[float, str]:
    values = part[name].values[:20]
    return sum(map(len, values)) / len(values), name
