"""Which look-alikes are slips, and which are real values that happen to lie near another.

Two causes compete for each. Slips come in proportion to the count of what was meant, at a rate that
the unmistakable ones bound: were plurals and variant names evidence too, a tidy column of names
would talk itself into having typos. Real neighbours come regardless of counts, at a rate that items
too rare to be mistyped show. Both rates start from a prior and are fitted in turn.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping

import numpy as np

from scrubgym.detect.column.typos.lookalikes import Lookalike, crowding, length_class
from scrubgym.detect.column.typos.traits import Traits, passes_for_real, traits
from scrubgym.detect.column.typos.wording import Wording
from scrubgym.table.column import Floats, Indices, Mask

_PRIOR_SLIPS, _PRIOR_CELLS = 0.25, 30
_PER_TELLING = 4
"""The most slips that one unmistakable slip stands for."""
_ROUNDS = 8
_LEVELS = 15
"""With more right values than this, a column holds names rather than a closed list."""
_UNPROVEN = 0.65


def weigh(
    found: list[Lookalike], counts: Mapping[str, int], broken: Collection[str] = ()
) -> dict[str, list[Lookalike]]:
    """Each item's look-alikes with their chances, the likeliest first. No `broken` item is real."""
    if all(pair.slip.site == "number" for pair in found):
        return {}
    by_item: dict[str, list[Lookalike]] = defaultdict(list)
    model = _Model(found, counts, broken)
    chances = model.fit()
    unproven = model.unproven(chances)
    chances = np.where(unproven, np.minimum(chances, _UNPROVEN * model.portion), chances)
    for pair, chance, doubted in zip(found, chances.tolist(), unproven.tolist(), strict=True):
        pair.chance, pair.unproven = chance, doubted
        by_item[pair.item].append(pair)
    return {item: sorted(near, key=lambda pair: -pair.chance) for item, near in by_item.items()}


def _numbered(keys: list[object]) -> Indices:
    index: dict[object, int] = {}
    return np.array([index.setdefault(key, len(index)) for key in keys])


class _Model:
    """Every array has one entry for each look-alike."""

    def __init__(
        self, found: list[Lookalike], counts: Mapping[str, int], broken: Collection[str]
    ) -> None:
        wording = Wording("\n".join(counts))
        self.traits = Traits(*np.array([traits(pair, wording) for pair in found]).T)
        self.count, self.support = np.array([(p.count, p.support) for p in found], dtype=float).T
        self.broken = np.array([pair.item in broken for pair in found])
        names = len(counts) - len({pair.item for pair in found}) > _LEVELS
        self.passable = np.array([passes_for_real(pair, names) for pair in found]) & ~self.broken
        self.item = _numbered([pair.item for pair in found])
        self.portion = 1 / np.bincount(self.item)[self.item]
        self.move = _numbered([pair.slip.move for pair in found])
        self.key = _numbered([pair.slip.typed[:1] for pair in found])
        kinds = [(pair.slip.site, length_class(pair.meant)) for pair in found]
        self.kind = _numbered(list(kinds))
        every = np.fromiter(counts.values(), float)
        self.band, self.items = np.frexp(self.count)[1], len(every)
        bands = np.bincount(np.frexp(every)[1], minlength=self.band.max() + 1)
        self.in_band, self.lone = bands[self.band], bands[1] / every.sum()
        self.exposed = every.sum() - bands[1] / 2
        known, neighbours, misleading = crowding(counts, {pair.item for pair in found})
        self.known, self.neighbours = np.array([(known[k[1]], neighbours[k]) for k in kinds]).T
        self.credence = max(self._credence(every, least, misleading) for least in (2, 5, 15))

    def _credence(self, every: Floats, least: int, misleading: float) -> float:
        """The share of unmistakable slips that real neighbours cannot explain.

        Slips stand out best around the items that occur at `least` so often.
        """
        telling = (self.portion * self.traits.telling)[self.support >= least].sum()
        false_alarms = 2 * misleading * np.count_nonzero(every >= least)
        return max(float(1 - false_alarms / telling), 0) if telling >= 1 + (least > 2) * 4 else 0

    def fit(self) -> Floats:
        chance: Floats = 0.9 * self.portion
        for _ in range(_ROUNDS):
            expected = self._expected(chance)
            cause = _as_slip(self.count, expected, self.support) + 1e-200
            # A lost digit may as well come from a value that the column does not otherwise hold.
            unseen = 5 * self.lone * self.traits.lost_digit + 0.02 * self.broken
            otherwise = self._as_real(chance) + unseen * cause / self.support + 1e-30
            self.portion = cause / self._own(cause)
            before, chance = chance, cause / self._own(cause + otherwise * self.portion)
            if np.abs(chance - before).max() < 0.02:
                break
        return chance

    def unproven(self, chance: Floats) -> Mask:
        """What could be a real word, unless the column has enough slips that could not be."""
        plain = (chance * self.traits.telling)[~self.passable].sum()
        return np.asarray(self.passable & (plain < max(0.7, chance[self.passable].sum() / 3)))

    def _own(self, weights: Floats) -> Floats:
        """The sum over the look-alikes of the same item."""
        return np.asarray(np.bincount(self.item, weights)[self.item], dtype=float)

    def _others(self, weights: Floats, group: Indices | None = None) -> Floats:
        """The sum over all or a group, less the item's own: nothing is evidence for itself."""
        total = weights.sum() if group is None else np.bincount(group, weights)[group]
        return np.maximum(total - self._own(weights), 0)

    def _expected(self, chance: Floats) -> Floats:
        """How often this very slip should have been made."""
        of, cells = self.traits, chance * self.count
        slips = self._others(cells)
        told = self.credence * self._others(cells * of.telling)
        made = np.minimum(slips, _PER_TELLING * told)
        # A wrong digit looks like any other number, so only other slips can make it likely.
        rate = (_PRIOR_SLIPS * (of.digits == 0) + made) / (_PRIOR_CELLS + self.exposed)
        alike, doubt = self._others(cells, self.move) / (slips + 1), 10 + slips - made / 2
        share = (made * alike + doubt * of.share) / (made + doubt)
        keyed = chance * of.telling * of.keyed
        keys = self._others(keyed)
        clumsy = (self._others(keyed * of.near_miss) + 2) / (keys + 3)
        habit = (self._others(keyed, self.key) + 0.7) / (keys + 20)
        key = np.where(of.keyed, (1 - clumsy) * habit + clumsy * of.near_miss / 4, 1)
        return np.asarray(np.minimum(rate, 0.5) * self.support * share * key * of.place)

    def _as_real(self, chance: Floats) -> Floats:
        """The chance that a real value is spelt so, and occurs so often."""
        of, slipped = self.traits, self._own(chance) * self.portion
        real = self.neighbours + self._others(self.portion - slipped, self.kind) * 0.7
        exists = np.where(
            of.digits,
            np.maximum(self.neighbours / (self.known + 1) / (6 * of.digits + 1e-9), 0.15),
            (real + 0.5) / (self.known + 0.5 / of.neighbours) * of.choice,
        )
        peers = np.maximum(self.in_band - 1 - self._others(slipped, self.band), 0)
        others = np.maximum(self.items - 1 - self._others(slipped), 0)
        as_frequent = (peers + 0.6 / self.band**0.7) / (others + 2) / 2.0 ** (self.band - 1)
        return np.asarray(np.minimum(exists, 1) * as_frequent * ~self.broken)


def _as_slip(count: Floats, expected: Floats, support: Floats) -> Floats:
    """The chance of one slip occurring so often: independently, or as someone's habit."""
    # A negative binomial, since slips are never spread as evenly as `expected` assumes.
    odds = expected / (expected + 2)
    independent = (count + 1) * odds**count * (1 - odds) ** 2
    habit = 0.5 / count**2 * np.exp(-5 * count / support - count / 12) * (count > 1)
    return np.asarray(independent + np.minimum(expected, 0.05) * habit)
