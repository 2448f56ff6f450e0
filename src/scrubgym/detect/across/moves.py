"""Values that changed over time: a supplier moved, a price rose."""

from collections.abc import Sequence

import numpy as np

from scrubgym.detect.across.tally import Tally
from scrubgym.table.column import NULL, Floats, Indices, Mask


def changed(
    count: Tally, times: Sequence[Floats], rows: Indices, bloc: Indices, votes: Indices, plain: Mask
) -> Floats:
    """For each losing bloc, the evidence in nats that it is its group's earlier or later value.

    `rows` are the blocs' rows, and `bloc` says whose. The order of the rows counts as a time too.
    """
    size, evidence = np.bincount(bloc), np.zeros(len(votes))
    # The logarithm of the number of ways to interleave a bloc with its winner.
    factorials = np.append(0, np.log(np.arange(1, (size + votes).max() + 1)).cumsum())
    orders = factorials[size + votes] - factorials[size] - factorials[votes]
    by_chance, enough = np.exp(-orders) @ plain, np.where(size > 3, 0.65 * size, size)
    contested = np.zeros(len(count.size), dtype=bool)
    contested[count.group[rows[plain[bloc]]]] = True
    won = np.flatnonzero(np.where(contested, count.winner, NULL - 1)[count.group] == count.codes)
    for time in (np.arange(len(count.codes), dtype=float), *times) if len(won) else ():
        for side in _ends(count, time, won, rows, bloc):
            # Slips may have added a few rows to a large bloc.
            if not (found := np.count_nonzero((at_end := side >= enough) & plain)):
                continue
            # One last row says little. Many groups' last rows say that values do change.
            habit = found * np.log(found / (by_chance + 0.05)) - found if found > 1 else 0
            odds = np.logaddexp(0, orders - 0.7) + min(max(habit - 1, 0), 6)
            evidence = np.maximum(evidence, odds * (at_end & plain))
    return evidence


def _ends(
    count: Tally, time: Floats, won: Indices, rows: Indices, bloc: Indices
) -> tuple[Floats, Floats]:
    """For each bloc, its rows before, and its rows after, all those of its group's winner."""
    first, last = np.full((2, len(count.size)), np.nan)
    winners = count.group[won], time[won]
    np.fmin.at(first, *winners)
    np.fmax.at(last, *winners)
    group, time = count.group[rows], time[rows]
    before, after = np.bincount(bloc, time < first[group]), np.bincount(bloc, time > last[group])
    return before.astype(float), after.astype(float)
