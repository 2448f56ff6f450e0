"""A dissenting value that no group has as its own: a misspelling, or a name in its own right?"""

import numpy as np
from rapidfuzz.distance import OSA

from scrubgym.detect.across.characters import shapes
from scrubgym.detect.across.tally import Tally
from scrubgym.table import Column
from scrubgym.table.column import Indices, Mask
from scrubgym.table.nulls import may_be_null
from scrubgym.table.numbers import plain_number
from scrubgym.table.texts import skeleton_of


def _near(text: str, other: str) -> bool:
    """Whether `text` may be `other` mistyped. Other digits or one more word make a new value."""
    if plain_number(text) is not None and plain_number(other) is not None:
        return plain_number(text) == plain_number(other)
    if skeleton_of(text) == skeleton_of(other):
        return False
    words, others = set(text.split()), set(other.split())
    if words < others or others < words:
        return False
    if len(text) == len(other):
        # One mark for every letter that was lost, as a failed decoding leaves `?`.
        marks = [new for new, old in zip(text, other, strict=True) if new != old]
        if len(set(marks)) == 1 and 2 * len(marks) <= len(other):
            return True
    limit = max(len(other) // 5, (len(other) > 1) + (len(other) > 6))
    return OSA.distance(text.strip().lower(), other.lower(), score_cutoff=limit) <= limit


def misspellings(column: Column, code: Indices, winner: Indices, stray: Mask) -> Mask:
    pairs = zip(code[stray].tolist(), winner[stray].tolist(), strict=True)
    found = stray.copy()
    found[stray] = [_near(column.values[old], column.values[new]) for old, new in pairs]
    return found


def near_by_chance(column: Column, count: Tally) -> float:
    """How often the values of two groups look like a misspelling of each other."""
    values = [
        column.values[code] for code in dict.fromkeys(count.winner[count.settled][:12].tolist())
    ]
    return sum(map(_near, values, values[1:])) / max(len(values) - 1, 1)


def other_names(column: Column, code: Indices, winner: Indices, stray: Mask) -> Mask:
    """Texts as well formed as the winner and not like it: `KS` beside `MO`. No slip makes those."""
    found = stray & (shapes(column)[code] == shapes(column)[winner])
    pairs = zip(code[found].tolist(), winner[found].tolist(), strict=True)
    found[found.copy()] = [_unlike(column.values[old], column.values[new]) for old, new in pairs]
    return np.asarray(found)


def _unlike(text: str, other: str) -> bool:
    if may_be_null(text):
        return False
    number, usual = plain_number(text), plain_number(other)
    if number is not None and usual:
        # A discount or a surcharge.
        money = len(other.partition(".")[2]) == 2
        return money and 0.5 <= number / usual <= 1.5 and OSA.distance(text, other) > 1
    return OSA.normalized_similarity(text.strip().lower(), other.lower()) < 0.6
