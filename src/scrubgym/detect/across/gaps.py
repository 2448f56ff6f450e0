"""Missing cells that a key's other rows supply."""

from collections.abc import Iterator

import numpy as np

from scrubgym.detect.across.credit import credible_links
from scrubgym.detect.across.links import Link
from scrubgym.detect.across.memory import per_part
from scrubgym.detect.across.misplaced import after_moves
from scrubgym.detect.across.omissions import accidental, gaps
from scrubgym.detect.across.proposals import Proposals, findings, share_out
from scrubgym.detect.across.reports import disputed
from scrubgym.detect.across.tally import Tally, tally
from scrubgym.detect.finding import Finding, Kind
from scrubgym.table import Rules, Table
from scrubgym.table.column import Floats, Indices

_WEAKEST = 0.5


def derivable_gaps(table: Table, rules: Rules) -> Iterator[Finding]:
    skipped = disputed(table)
    keys: dict[str, dict[Link, float]] = {}
    for link, credit in credible_links(table).items():
        wanted = link.column not in skipped and len(gaps(table[link.column]))
        if wanted and tally(table, link).strength >= _WEAKEST:
            keys.setdefault(link.column, {})[link] = credit
    found: list[Finding] = []
    for name, own in keys.items():
        involved = [name, *(key for link in own for key in link.by)]
        found += _findings(
            table, involved, tuple(own), tuple(own.values()), accidental(table, name)
        )
    return after_moves(table, found)


@per_part
def _findings(
    part: Table, own: tuple[Link, ...], credits: tuple[float, ...], accident: float
) -> list[Finding]:
    name = own[0].column
    rows, values = gaps(part[name]), part[name].values
    counts = [tally(part, link) for link in own]
    guesses = np.array([count.winner[count.group[rows]] for count in counts])
    chances = np.array([_predictive(count, rows) for count in counts])
    chances *= np.array(credits)[:, None]
    offers = []
    for link, count, guess, chance in zip(own, counts, guesses, chances, strict=True):
        # Two keys that disagree cannot both be right.
        rival = (chances * (guesses != guess) * (chances > 0.5)).max(axis=0)
        chance = chance * (1 - rival) / np.maximum(1 - chance * rival, 1e-9)
        found = guess >= 0
        new = [values[code] for code in guess[found].tolist()]
        votes = count.votes[count.group[rows[found]]]
        offers.append(Proposals(name, link.by, rows[found], new, chance[found] * accident, votes))
    return [
        finding
        for offer in share_out(part, offers)
        for finding in findings(part, Kind.DERIVABLE, offer, f"by {', '.join(offer.by)}")
    ]


def _predictive(count: Tally, rows: Indices) -> Floats:
    """The chance that one more row of each group holds its winner, as in a Pólya urn."""
    group = count.group[rows]
    size, votes = count.size[group], count.votes[group]
    novelty = (1 - count.strength) / count.strength
    chance = (votes + novelty * count.shares[count.winner[group]]) / (size + novelty)
    # Where the link is all but exact, a lone dissenter is itself a slip.
    chance += (1 - chance) * ((size - votes == 1) & (votes > 1)) * count.strength**4 * 0.8
    # One other row is thin evidence, unless the link has no exception at all.
    chance *= np.where(size == 1, count.strength, 1)
    # A group that is mostly empty may be meant to be.
    empty = np.bincount(group + 1)[group + 1]
    chance *= np.where((empty > 3) & (empty > 2 * size), 0.6, 1)
    return np.asarray(chance * (size > 0) * count.reality)
