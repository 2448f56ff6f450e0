"""Rows that differ from their group: slips, or true exceptions?

Slips fall on rows independently, so they rarely repeat within a group. An exception, such as a
second Springfield or a supplier that moved, takes a bloc of rows about as large as other blocs,
and a move takes the group's first or last rows. The rate of each is estimated from the link itself.
"""

from typing import NamedTuple

import numpy as np

from scrubgym.detect.across.chronology import moments
from scrubgym.detect.across.links import Link
from scrubgym.detect.across.memory import per_part
from scrubgym.detect.across.moves import changed
from scrubgym.detect.across.strays import misspellings, near_by_chance, other_names
from scrubgym.detect.across.tally import Tally, chance_from, tally
from scrubgym.table import Table
from scrubgym.table.column import Floats, Indices, Mask
from scrubgym.table.nulls import may_be_null

_HABIT = 0.16
"""The rate of dissent, relative to chance, at which a link is as likely a habit as a law."""
_LOOSEST = 0.55
"""A weaker link tells only of misspellings."""
_WORTH_A_LOOK = 0.35
"""A lone change of value is offered, as a wrong entry that was copied on looks the same."""


class Dissent(NamedTuple):
    rows: Indices
    slip: Floats
    """The chance that the row is at fault, in its key or in its value."""
    stray: Mask
    """The value belongs to no other group, so a wrong key would not explain it."""
    misspelt: Mask


def dissent(table: Table, link: Link, calendars: tuple[str, ...], noise: float = 0) -> Dissent:
    """`noise` is the share of rows that are known to be wrong in this table's like columns."""
    return _dissent(table, (*link.by, link.column, *calendars), link, noise)


@per_part
def _dissent(part: Table, link: Link, noise: float) -> Dissent:
    count, column = tally(part, link), part[link.column]
    lost = count.bloc_code != count.winner[count.bloc_group]
    group, code, size = count.bloc_group[lost], count.bloc_code[lost], count.bloc_size[lost]
    width = len(column.values)
    winner, votes = count.winner[group], count.votes[group]
    stray = np.bincount(code, size, width)[code] > 0.7 * column.counts[code]
    stray &= (votes > size) | (column.counts[winner] > 2 * column.counts[code])
    rare = column.counts[code] <= np.maximum(column.counts[winner] / 3, 1)
    misspelt = misspellings(column, code, winner, stray & rare & (size <= np.maximum(votes / 3, 1)))
    strength = count.strength + 1.5 * noise
    if not misspelt.any() and (strength < _LOOSEST or not len(group)):
        return Dissent(group[:0], np.zeros(0), lost[:0], lost[:0])
    rows = np.flatnonzero(
        (count.codes != count.winner[count.group]) & ((count.codes | count.group) >= 0)
    )
    bloc = np.searchsorted(
        group * width + code, count.group[rows].astype(np.int64) * width + count.codes[rows]
    )
    plain = size * ~misspelt
    times = [moments(part[name]) for name in part.names[len(link.by) + 1 :] if not misspelt.all()]
    change = changed(count, times, rows, bloc, votes, ~misspelt)
    slip = _slip_or_exception(count, group, code, size, misspelt, change, stray)
    moved = (change > 0) & (slip < _WORTH_A_LOOK) & (4 * size <= votes)
    law = _law_or_habit(count, group, plain * slip, float(~misspelt @ (1 - slip)), noise)
    slip *= law * np.where(misspelt, 1, min(max(strength - 0.5, 0) / 0.24, 1))
    if misspelt.any():
        doubt = 0.5 * near_by_chance(column, count) + 0.05 + 0.2 * (1 - law)
        slip[misspelt] = 1 - (1 - slip[misspelt]) * doubt
    rivals = np.bincount(group, plain, len(count.size))[group]
    tie = np.where(misspelt, 0.85, 0.4)
    slip *= np.where(votes > size, np.minimum(1.5 * votes / (votes + rivals), 1), tie)
    if (stray & ~misspelt).any():
        slip[other_names(column, code, winner, stray & ~misspelt)] *= 0.7
    # Two against one is also how namesakes look.
    slip[(votes == 2) & ~misspelt] *= 0.87
    if times and count.strength > 0.7 and moved.sum() <= 2:
        slip[moved] = _WORTH_A_LOOK
    # Where `-` is the column's way to say nothing, a cell that says something is not a slip.
    if may_be_null(column.values[usual := int(count.shares.argmax())]):
        slip[winner == usual] *= 0.6
    return Dissent(rows, slip[bloc] * count.reality, stray[bloc], misspelt[bloc])


def _slip_or_exception(
    count: Tally,
    group: Indices,
    code: Indices,
    size: Indices,
    misspelt: Mask,
    change: Floats,
    stray: Mask,
) -> Floats:
    """For each losing bloc, the chance that independent slips made it."""
    whole, votes = count.size[group], count.votes[count.votes > 0]
    draw = (count.shares[code] + 1 / len(count.shares)) / 2
    octaves = np.bincount(np.frexp(votes)[1], minlength=64) / len(votes)
    octave = np.frexp(size)[1]
    usual = (octaves[octave] / 2.0 ** (octave - 1) + 1 / whole) / 2
    exception = np.log(draw * usual / 2)
    # Where groups have values of their own, so has an exception; a slip more often borrows one.
    own = np.count_nonzero(np.bincount(count.winner[count.votes > 0]) == 1) / len(votes)
    exception += np.where(stray & ~misspelt, np.log(1 + 8 * own), np.log(1 - 0.7 * own))
    exception += change
    counted, cells = ~misspelt, count.size.sum()
    slip = np.where(size > 1, 0.3, 0.7)
    for _ in range(4):
        # Any exception of several rows implies unseen ones of a single row.
        exceptions = (counted @ (1 - slip) + 0.4) / len(votes)
        expected = whole * draw * (((size * counted) @ slip + 0.5) / cells)
        slips = size * np.log(expected) - (size + 1) * np.log1p(expected)
        slip = chance_from(slips - exception - np.log(exceptions))
    return slip


def _law_or_habit(
    count: Tally, group: Indices, slips: Floats, exceptions: float, noise: float
) -> float:
    """The chance that the link is a rule, and not a tendency that any row may break."""
    held, usual = count.size > 1, count.shares.argmax()
    rate = max(slips.sum() - 1, 0) / count.size[held].sum() / max(1 - count.shares[usual], 1e-9)
    # Groups that hold the column's usual value agree easily, so the others must agree as well.
    telling = held & (count.winner != usual)
    rate = max(rate, max(slips @ telling[group] - 1, 0) / max(count.size @ telling, 1))
    broken = max(exceptions - 1.5, 0) / np.count_nonzero(held)
    outcomes = len(set(count.winner[count.settled].tolist()))
    doubt = (max(rate - noise, 0) / _HABIT) ** 3 + (broken / 0.12) ** 2
    return float((0.7 if outcomes < 3 else 1.0) / (1 + doubt))
