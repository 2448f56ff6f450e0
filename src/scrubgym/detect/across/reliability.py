"""Which of several conflicting claims is true, when nobody says which source to trust.

Truth and reliability are estimated in turn, each from the other. Sources that make the same
mistakes copy each other, and together get about one vote.
"""

from typing import NamedTuple

import numpy as np

from scrubgym.detect.across.tally import Floats, chance_from
from scrubgym.table.column import Indices

_ROUNDS = 8
_ITEMS_COMPARED = 2000


class Verdict(NamedTuple):
    """By item."""

    winner: Indices
    chance: Floats


def weigh(claims: Indices) -> Verdict:
    """`claims[item, source]` is the code of a value, or -1 where the source is silent."""
    sample = claims[:: len(claims) // _ITEMS_COMPARED + 1]
    told = sample >= 0
    same = (sample[:, :, None] == sample[:, None, :]) & told[:, :, None]
    contested = (same.sum(axis=2) < told.sum(axis=1)[:, None]) & told
    met = contested.T.astype(float) @ contested
    alike = (same & contested[:, :, None]).sum(axis=0) / (met + 1)
    copying = chance_from((alike - 0.88) * 30)
    weight = np.ones(claims.shape[1])
    for _ in range(_ROUNDS):
        np.fill_diagonal(copying, 1)
        belief, _ = _believe(sample, weight, copying)
        accuracy = ((belief * contested).sum(axis=0) + 1) / (contested.sum(axis=0) + 2)
        weight = np.log(1 + 3 * accuracy / (1 - accuracy))
    blocks = np.array_split(claims, len(claims) // _ITEMS_COMPARED + 1)
    belief = np.concatenate([_believe(block, weight, copying)[0] for block in blocks])
    best, items = belief.argmax(axis=1), np.arange(len(claims))
    return Verdict(claims[items, best], belief[items, best])


def _believe(claims: Indices, weight: Floats, copying: Floats) -> tuple[Floats, Floats]:
    """The chance that each claim is true."""
    told = claims >= 0
    same = (claims[:, :, None] == claims[:, None, :]) & told[:, :, None]
    vote = weight / np.maximum(np.einsum("ist,st->is", same, copying), 1)
    score = np.einsum("ist,it->is", same, vote)
    odds = np.exp(score - score.max(axis=1, keepdims=True)) * told
    total = (odds / np.maximum(same.sum(axis=2), 1)).sum(axis=1, keepdims=True)
    return odds / np.maximum(total, 1e-300), score
