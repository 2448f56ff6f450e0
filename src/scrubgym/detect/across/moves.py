"""Values that changed over time: a supplier moved, a price rose."""

from collections.abc import Sequence
from math import lgamma

import numpy as np

from scrubgym.detect.across.tally import Floats, Tally
from scrubgym.table.column import Indices, Mask


def changed(
    count: Tally, times: Sequence[Floats], rows: Indices, bloc: Indices, votes: Indices, plain: Mask
) -> Floats:
    """For each losing bloc, the evidence in nats that it is its group's earlier or later value.

    `rows` are the blocs' rows, and `bloc` says whose. The order of the rows counts as a time too.
    """
    size, evidence = np.bincount(bloc), np.zeros(len(votes))
    sizes, kind = np.unique(size * (votes.max() + 1) + votes, return_inverse=True)
    orders = np.array(
        [
            lgamma(a + b + 1) - lgamma(a + 1) - lgamma(b + 1)
            for a, b in (divmod(pair, int(votes.max()) + 1) for pair in sizes.tolist())
        ]
    )[kind]
    for time in (np.arange(len(count.codes), dtype=float), *times):
        for side in _ends(count, time, rows, bloc):
            # Slips may have added a few rows to a large bloc.
            at_end = side >= np.where(size > 3, 0.65 * size, size)
            found, by_chance = np.count_nonzero(at_end & plain), np.exp(-orders) @ plain
            # One last row says little. Many groups' last rows say that values do change.
            habit = found * np.log(found / (by_chance + 0.05)) - found if found > 1 else 0
            bonus = np.clip(habit - 1, 0, 6) * plain
            evidence = np.maximum(evidence, at_end * (np.logaddexp(0, orders - 0.7) + bonus))
    return evidence


def _ends(count: Tally, time: Floats, rows: Indices, bloc: Indices) -> tuple[Floats, Floats]:
    """For each bloc, its rows before, and its rows after, all those of its group's winner."""
    won = np.flatnonzero(count.codes == count.winner[count.group])
    first, last = np.full((2, len(count.size)), np.nan)
    np.fmin.at(first, count.group[won], time[won])
    np.fmax.at(last, count.group[won], time[won])
    group, time = count.group[rows], time[rows]
    before, after = np.bincount(bloc, time < first[group]), np.bincount(bloc, time > last[group])
    return before.astype(float), after.astype(float)
