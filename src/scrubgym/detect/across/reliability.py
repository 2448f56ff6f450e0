"""Which of several conflicting claims is true, when nobody says which source to trust.

Truth and reliability are estimated in turn, each from the other. Sources that make the same
claims wherever there is a dispute copy each other, and together get about one vote.

That finds the largest camp, which may only share a mistake, such as a wrong definition. Agreement
proves most where errors scatter. So where the sources that earned trust in the most scattered
column form a camp of their own in another, they win there too.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scrubgym.detect.across.tally import chance_from
from scrubgym.table.column import Floats, Indices

_ROUNDS = 6
_ITEMS_COMPARED = 1000
_COPIES = 0.96
"""The agreement in disputes at which two sources are as likely as not to copy."""


class Verdict(NamedTuple):
    """By item."""

    winner: Indices
    chance: Floats


class _Panel:
    """`claims[item, source]` is the code of a value, or -1 where the source is silent."""

    def __init__(self, claims: Indices) -> None:
        self.claims, self.told = claims, claims >= 0
        self.same = ((claims[:, :, None] == claims[:, None, :]) & self.told[:, :, None]) * 1.0
        self.allies = self.same.sum(axis=2)
        self.contested = (self.allies < self.told.sum(axis=1)[:, None]) & self.told
        self.met = self.contested.T.astype(float) @ self.contested
        self.agreed = np.einsum("ist,is->st", self.same, self.contested)

    def believe(self, accuracy: Floats, copying: Floats) -> Floats:
        """The chance that each claim is true."""
        weight = np.log(1 + 4 * accuracy / (1 - accuracy))
        vote = weight / np.maximum(np.einsum("ist,st->is", self.same, copying), 1)
        score = (self.same @ vote[:, :, None])[:, :, 0]
        odds = np.exp(score - score.max(axis=1, keepdims=True)) * self.told
        total = (odds / np.maximum(self.allies, 1)).sum(axis=1, keepdims=True)
        return np.asarray(odds / np.maximum(total, 1e-300))

    def accuracy(self, copying: Floats) -> Floats:
        accuracy = np.full(len(copying), 0.4)
        for _ in range(_ROUNDS):
            right = self.believe(accuracy, copying) * self.contested
            accuracy = (right.sum(axis=0) + 1) / (self.contested.sum(axis=0) + 2)
        return accuracy

    def scatter(self) -> float:
        """How many different values an item gets, on average."""
        values = (self.told / np.maximum(self.allies, 1)).sum()
        return float(values / max(self.told.any(axis=1).sum(), 1))

    def verdict(self, accuracy: Floats, copying: Floats) -> Verdict:
        belief = self.believe(accuracy, copying)
        best = np.arange(len(belief)), belief.argmax(axis=1)
        # A source that nobody contradicts or confirms can still be wrong.
        lone = (self.told.sum(axis=1) == 1) * (1 - accuracy[best[1]])
        return Verdict(self.claims[best], belief[best] - lone)


def weigh(columns: Sequence[Indices]) -> list[Verdict]:
    """One verdict for each matrix of claims, by item and source."""
    panels = [_Panel(claims[:: len(claims) // _ITEMS_COMPARED + 1]) for claims in columns]
    alike = sum(panel.agreed for panel in panels) / (sum(panel.met for panel in panels) + 1)
    copying = chance_from((alike - _COPIES) * 40)
    np.fill_diagonal(copying, 1)
    earned = [panel.accuracy(copying) for panel in panels]
    best = earned[int(np.argmax([panel.scatter() for panel in panels]))]
    verdicts = []
    for claims, panel, own in zip(columns, panels, earned, strict=True):
        overturned = panel.verdict(own, copying).winner != panel.verdict(best, copying).winner
        trust = best if overturned.mean() > 0.2 else own
        blocks = np.array_split(claims, len(claims) // _ITEMS_COMPARED + 1)
        parts = zip(*(_Panel(block).verdict(trust, copying) for block in blocks), strict=True)
        verdicts.append(Verdict(*map(np.concatenate, parts)))
    return verdicts
