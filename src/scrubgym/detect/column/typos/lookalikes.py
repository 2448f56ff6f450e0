"""The items of a vocabulary that are one slip from a more frequent one."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from scrubgym.detect.column.typos.slips import Site, Slip, slip
from scrubgym.table.column import Mask

_DIGITS = re.compile("[0-9]+")
_LONGEST = 400
_WORK = 300_000_000
"""The characters of all suspects, times the items that each is compared with."""
_BATCH = 256
_COMMON = 300
_CONTROLS = 400
_DWARFS = 8
_FAR = 255


@dataclass(slots=True)
class Lookalike:
    """`item` occurs `count` times and `meant` `support` times. `chance` is that it is a slip."""

    item: str
    count: int
    meant: str
    support: float
    slip: Slip
    chance: float = 0.0
    unproven: bool = False
    """Whether it could be a real word, in a column that shows no habit of typos."""


class Crowding(NamedTuple):
    """The items whose neighbours are known, by length class, and those by site and class."""

    known: Counter[int]
    neighbours: Counter[tuple[Site, int]]
    misleading: float
    """The real neighbours per item that would pass for unmistakable slips."""


def length_class(item: str) -> int:
    """Short words have far more real neighbours than long ones."""
    return (len(item) > 5) + (len(item) > 7)


def lookalikes(
    counts: Mapping[str, int], suspects: Collection[str], broken: Collection[str] = ()
) -> list[Lookalike]:
    """Each suspect with the nearest items that are more frequent. None is meant as `broken`."""
    rare = [item for item in suspects if len(item) <= _LONGEST]
    targets = [item for item, n in counts.items() if n > 1 and item not in broken]
    targets.sort(key=counts.__getitem__, reverse=True)
    targets = [t for t in targets[: _WORK // (sum(map(len, rare)) + 1)] if len(t) <= _LONGEST]
    common = counts[targets[min(len(targets), _COMMON) - 1]] if targets else 0
    found = []
    for part, others, distance in _distances(rare, targets):
        own = np.array([0 if item in broken else counts[item] for item in part])
        frequency = np.array([counts[other] for other in others])
        distance[frequency <= own[:, None]] = _FAR
        reach = np.minimum(distance.min(axis=1), [max(len(item) // 2, 1) for item in part])
        near = distance <= reach[:, None]
        near &= (distance == 1) | (frequency >= common)
        if near.any() and (numbered := _differ_in_digits(part, others)) is not None:
            near &= ~numbered | ((frequency >= _DWARFS * own[:, None]) & (distance == 1))
        for item, meant in _pairs(part, others, near):
            if slipped := slip(item, meant):
                found.append(Lookalike(item, counts[item], meant, counts[meant], slipped))
    return found


def crowding(counts: Mapping[str, int], suspected: Collection[str]) -> Crowding:
    """Counts the neighbours of some items that are too rare to have been mistyped."""
    others = [item for item in counts if item not in suspected and len(item) <= _LONGEST]
    # A word that is rare only with a capital, as at the start of a sentence, is no control.
    rare = [i for i in others if counts[i] <= 2 and (i.islower() or i.lower() not in counts)]
    controls = rare[:: len(rare) // _CONTROLS + 1]
    neighbours: Counter[tuple[Site, int]] = Counter()
    misleading = 0
    for part, similar, distance in _distances(controls, others):
        near = distance == 1
        if near.any() and (numbered := _differ_in_digits(part, similar)) is not None:
            for item, count in zip(part, (near & numbered).sum(axis=1).tolist(), strict=True):
                neighbours["number", length_class(item)] += count
            near &= ~numbered
        for item, other in _pairs(part, similar, near):
            if slipped := slip(other, item):
                neighbours[slipped.site, length_class(item)] += 1
                # With another initial, a word of a sentence merely seems to have lost its capital.
                alike = len(item) > 3 and item[0].isupper() == other[0].isupper()
                misleading += alike and slipped.site in ("letter", "foreign")
    frequent = (item for item in others if counts[item] > 2)
    known = Counter(map(length_class, (*controls, *frequent)))
    return Crowding(known, neighbours, misleading / (len(controls) + 10))


def _distances(
    items: list[str], others: list[str]
) -> Iterator[tuple[list[str], list[str], NDArray[np.uint8]]]:
    """The items in batches, each with the others of about their length."""
    items, others = sorted(items, key=len), sorted(others, key=len)
    for at in range(0, len(items), _BATCH):
        part = items[at : at + _BATCH]
        start = bisect_left(others, len(part[0]) - 2, key=len)
        if near := others[start : bisect_right(others, len(part[-1]) + 2, key=len)]:
            yield (
                part,
                near,
                cdist(part, near, scorer=OSA.distance, dtype=np.uint8, score_cutoff=60),
            )


def _pairs(items: list[str], others: list[str], chosen: Mask) -> Iterator[tuple[str, str]]:
    for at in np.flatnonzero(chosen).tolist():
        yield items[at // len(others)], others[at % len(others)]


def _differ_in_digits(items: list[str], others: list[str]) -> Mask | None:
    """Such pairs are legion in a column of codes, so they are sifted in bulk."""
    if not _DIGITS.search("".join(items)):
        return None
    left, right = (list(map(_frame, texts)) for texts in (items, others))
    return np.equal.outer(left, right)


@lru_cache(maxsize=1 << 15)
def _frame(text: str) -> int:
    return hash(_DIGITS.sub("9", text))
