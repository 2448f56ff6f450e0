"""Which rare items of a vocabulary are slips for frequent ones, and which are just neighbours.

Two causes compete for each rare item. Slips come in proportion to the count of what was meant, at
a rate that the clear cases show. Real neighbours come regardless of counts, at a rate that the
neighbours which cannot be slips show. Both rates start from a prior and are fitted in turn.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist

from scrubgym.detect.column.slips import Move, Site, Slip, slip

_MOVES: dict[Move, float] = {
    "insert": 0.23,
    "delete": 0.24,
    "replace": 0.27,
    "swap": 0.2,
    "two": 0.06,
}
# Real neighbours per value and move, before the column has shown its own.
_NEIGHBOURS: dict[Site, float] = {
    "number": 1.0,
    "short": 0.25,
    "medium": 0.04,
    "long": 0.004,
    "spacing": 0.004,
    "foreign": 0.001,
}
# How far a slip counts as evidence that the column has slips.
_TELLING: dict[Site, float] = {"number": 0, "short": 0.3, "medium": 0.7}
_PRIOR_SLIPS, _PRIOR_CELLS = 0.25, 30
_KEYS = 30
_ROUNDS = 5
_LONGEST = 400
_COMPARISONS = 60_000_000
_MOST_ITEMS = 200_000


class Guess(NamedTuple):
    meant: str
    slip: Slip
    chance: float


@dataclass(slots=True)
class _Pair:
    meant: str
    slip: Slip
    cause: tuple[Move, Site]
    key: str
    """The character that was typed wrongly, if any."""
    places: int
    chance: float = 0.0


def misspellings(
    counts: Mapping[str, int],
    suspects: Collection[str] | None = None,
    broken: Collection[str] = (),
    admit: Callable[[str, Slip], bool] | None = None,
) -> dict[str, list[Guess]]:
    """For each item near a more frequent one, what it may be meant as; the likeliest first.

    The `broken` items are known not to be real.
    """
    targets = [item for item, n in counts.items() if n > 1 and len(item) <= _LONGEST]
    if not targets or not 1 < len(counts) <= _MOST_ITEMS:
        return {}
    targets = sorted((t for t in targets if t not in broken), key=counts.__getitem__, reverse=True)
    rare = [item for item in (counts if suspects is None else suspects) if len(item) <= _LONGEST]
    del targets[_COMPARISONS * 8 // max(sum(map(len, rare)), 1) :]
    pairs: dict[str, list[_Pair]] = defaultdict(list)
    for item, meant in _neighbours(rare, targets, counts):
        if (found := slip(item, meant)) and (not admit or admit(item, found)):
            site = "foreign" if item in broken else found.site
            key = found.typed[0] if found.move in ("insert", "replace") else ""
            pairs[item].append(_Pair(meant, found, (found.move, site), key, len(meant)))
    if all(pair.cause[1] == "number" for near in pairs.values() for pair in near):
        return {}
    _fit(pairs, counts, targets)
    return {
        item: sorted((Guess(p.meant, p.slip, p.chance) for p in near), key=lambda g: -g.chance)
        for item, near in pairs.items()
    }


def _neighbours(
    items: list[str], targets: list[str], counts: Mapping[str, int]
) -> Iterator[tuple[str, str]]:
    """Each item with the nearest of the targets that are at least as frequent."""
    if not items or not targets:
        return
    frequency = np.array([counts[target] for target in targets])
    for at in range(0, len(items), 2000):
        part = items[at : at + 2000]
        distance = cdist(part, targets, scorer=OSA.distance, dtype=np.uint8, score_cutoff=60)
        rarer = frequency < np.array([counts[item] for item in part])[:, None]
        distance[rarer | (distance == 0)] = 255
        reach = np.minimum(distance.min(axis=1), [max(len(item) // 2, 1) for item in part])
        rows, columns = (distance <= reach[:, None]).nonzero()
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
            yield part[row], targets[column]


def _fit(pairs: dict[str, list[_Pair]], counts: Mapping[str, int], targets: list[str]) -> None:
    exposed = sum(counts[target] for target in targets)
    bands = Counter(map(int.bit_length, counts.values()))
    for _ in range(_ROUNDS):
        slipped, real = _Totals(), _Totals()
        for item, near in pairs.items():
            slipped.add(item, near, counts[item], real)
        trusted = max(len(targets) - slipped.of["targets"], 1)
        moved = 0.0
        for item, near in pairs.items():
            # Each item is judged by the others alone, or it would be its own evidence.
            count = counts[item]
            slipped.add(item, near, count, real, -1)
            rate = (_PRIOR_SLIPS + slipped.of["cells"]) / (_PRIOR_CELLS + exposed)
            band = count.bit_length()
            peers = max(bands[band] - 1 - slipped.of[band], 0)
            others = max(len(counts) - 1 - slipped.of["items"], 0)
            as_frequent = (peers + 0.6 / band**0.7) / (others + 2) / 2 ** (band - 1)
            causes, by_chance = [], 0.0
            for pair in near:
                move, site = pair.cause
                share = (slipped.of[move] + 8 * _MOVES[move]) / (slipped.of["clear"] + 8)
                ways = pair.places * (_KEYS if pair.key else 100 if move == "two" else 1)
                habit = 1.0
                if pair.key:
                    habit = (_KEYS * slipped.of[pair.key] + 10) / (slipped.of["keys"] + 10)
                expected = rate * counts[pair.meant] * share * habit / ways
                causes.append(_as_slip(count, expected, counts[pair.meant]))
                prior = _NEIGHBOURS[site] * (5 if move == "two" else 1)
                crowding = (real.of[pair.cause] + 0.5) / (trusted / 2 + 0.5 / prior)
                by_chance = max(by_chance, crowding * as_frequent / ways)
            total = sum(causes) + by_chance
            for pair, cause in zip(near, causes, strict=True):
                moved = max(moved, abs(cause / total - pair.chance))
                pair.chance = cause / total
            slipped.add(item, near, count, real)
        if moved < 0.05:
            break


class _Totals:
    def __init__(self) -> None:
        self.of: dict[object, float] = defaultdict(float)

    def add(self, item: str, near: list[_Pair], count: int, real: "_Totals", sign: int = 1) -> None:
        of = self.of
        slipped = sum(pair.chance for pair in near)
        of["items"] += sign * slipped
        of["targets"] += sign * slipped * (count > 1)
        of[count.bit_length()] += sign * slipped
        for pair in near:
            if slipped:
                real.of[pair.cause] += sign * max(1 - slipped, 0)
            weight = sign * pair.chance * _TELLING.get(pair.cause[1], 1)
            of["cells"] += weight * count
            of["clear"] += weight
            of[pair.cause[0]] += weight
            if pair.key:
                of["keys"] += weight
                of[pair.key] += weight


def _as_slip(count: int, expected: float, meant: int) -> float:
    """The chance of one slip occurring so often: independently, or as someone's habit."""
    shape = 4
    independent = math.exp(
        math.log((count + 1) * (count + 2) * (count + 3) / 6)
        + count * math.log(expected / (expected + shape))
        - shape * math.log1p(expected / shape)
    )
    habit = min(expected, 1) * 0.6 / count**2.5 * math.exp(-6 * count / meant) if count > 1 else 0
    return independent + habit + 1e-300
