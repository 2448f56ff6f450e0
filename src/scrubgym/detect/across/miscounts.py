"""A row does not add up: is one of its cells wrong, and which, or is the row an exception?

A discount or a refund breaks an equation too. So a cell is blamed with confidence only where its
text is one slip of the hand from the result, or lies far outside its column.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA

from scrubgym.table import Cell
from scrubgym.table.column import Floats, Mask

_WORTH_A_LOOK = 0.3
"""Where few rows break an equation, each is offered even if nothing explains it."""


class Suspect(NamedTuple):
    """One column of an equation, in the rows that break it."""

    old: Sequence[Cell]
    new: Sequence[Cell]
    amount: Floats
    implied: Floats
    possible: Mask
    """Whether the new text would mend the row."""
    usual: Floats
    """The column's amounts in the rows that add up."""


def blame(suspects: Sequence[Suspect]) -> list[Floats]:
    """For each suspect, the chance that its new text is right. The first is the result."""
    result = suspects[0]
    odds = [_odds(suspect) * (0.7 if suspect is result else 0.25) for suspect in suspects]
    # Where many rows break the equation and few look like slips, the table lacks a term.
    slips = np.count_nonzero(np.max(odds, axis=0) > 5)
    exception = (
        1 + 8 * len(result.old) / len(result.usual) + (len(result.old) - slips) / (slips + 1)
    )
    # Slips do not agree with each other; waived fees and flat discounts do.
    with np.errstate(all="ignore"):
        ratio = np.nan_to_num(result.amount / result.implied).round(3)
    difference = (result.amount - result.implied).round(6)
    habit = _repeated(difference) | (_repeated(ratio) & ~_shifted(ratio)) | (result.amount == 0)
    odds[0] = np.where(habit, np.minimum(odds[0], 0.6), odds[0])
    odds[1:] = [np.where(habit, np.minimum(each, 0.3), each) for each in odds[1:]]
    chances = [each / (sum(odds) + exception) for each in odds]
    if len(result.old) <= 0.1 * len(result.usual):
        unexplained = result.possible & (np.max(chances, axis=0) < _WORTH_A_LOOK)
        chances = [np.where(unexplained, 0, chance) for chance in chances]
        chances[0][unexplained] = _WORTH_A_LOOK
    return chances


def _odds(suspect: Suspect) -> Floats:
    low, high = float(suspect.usual.min()), float(suspect.usual.max())
    margin = (high - low) * (0.25 + 5 / len(suspect.usual))
    low, high = (low - margin if low < 0 else max(low - margin, 0)), high + margin
    fits = (low <= suspect.implied) & (suspect.implied <= high)
    # A sign alone can mean a refund.
    far = np.abs(suspect.amount) > 2 * max(high, -low)
    with np.errstate(all="ignore"):
        shifted = _shifted(suspect.amount / suspect.implied)
    typed = np.array(list(map(_mistyped, suspect.old, suspect.new)))
    odds = np.where(shifted, 40, typed) * np.where(fits, np.where(far, 12, 1), 0.05)
    # An exception would hardly come out at one of the few values that a column has.
    known, counts = np.unique(suspect.usual, return_counts=True)
    if np.count_nonzero(counts == 1) < 0.1 * len(suspect.usual):
        odds *= np.where(np.isin(suspect.implied.round(6), known.round(6)), 2, 0.5)
    return np.asarray(odds * suspect.possible)


def _mistyped(old: Cell, new: Cell) -> float:
    """How much likelier the old text is as a slip for the new one than as any other number."""
    if not old or not new or OSA.distance(old, new, score_cutoff=1) > 1:
        return 1.0
    digits = sum(map(str.isdigit, new))
    if digits < 3 or old.startswith("-") != new.startswith("-"):
        return 1.0
    # Another digit in one place is also what a round discount leaves.
    return 3.0 if len(old) == len(new) and Counter(old) != Counter(new) else 30.0


def _shifted(ratio: Floats) -> Mask:
    """Whether the decimal point has moved."""
    with np.errstate(all="ignore"):
        power = np.log10(ratio)
        return np.asarray((np.abs(power - power.round()) < 1e-6) & (np.abs(power) > 0.5))


def _repeated(amounts: Floats) -> Mask:
    _, kind, counts = np.unique(amounts, return_inverse=True, return_counts=True)
    return np.asarray(counts[kind] > max(1, len(amounts) / 12))
