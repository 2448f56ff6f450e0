"""Generated labelled rows: overlapping Gaussian classes, seen through columns of unlike scales."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scrubgym.truth.labelled.encoder import Encoder, Feature
from scrubgym.truth.labelled.forest import Sample

HELD_OUT_ROWS = 2000
_DECIMALS = 2
_SPREAD = 0.1
_LOG_SPREAD = 1.3


class Parts(NamedTuple):
    """Clean rows in three sets that share none. The last two are balanced."""

    encoder: Encoder
    pool: Sample
    validation: Sample
    test: Sample


@dataclass(frozen=True)
class Population:
    rows: int
    features: int
    classes: int
    separation: float
    """The distance between any two class means, in standard deviations."""

    def __call__(self, rng: np.random.Generator, huddled: int | None) -> Parts:
        """A new population. With `huddled`, its columns have long tails, and that class is at their
        short end, where noise as wide as a column drowns it.
        """
        directions = np.linalg.qr(rng.standard_normal((self.features, self.classes))).Q
        means = directions * self.separation / np.sqrt(2)
        scales = rng.permutation(np.geomspace(20, 400, self.features))[:, None]
        if huddled is not None:
            means *= -np.sign(means[:, huddled] - means.mean(axis=1))[:, None]

        def sample(per_class: int) -> Sample:
            labels = np.repeat(np.arange(self.classes), per_class)
            latent = rng.standard_normal((self.features, len(labels)))
            latent += np.repeat(means, per_class, axis=1)
            values = 1 + _SPREAD * latent if huddled is None else np.exp(_LOG_SPREAD * latent)
            return Sample((scales * values).round(_DECIMALS), labels, self.classes)

        encoder = Encoder(
            tuple(Feature(f"x{at + 1}", _DECIMALS, min=0) for at in range(self.features)),
            Feature("label", levels=tuple(map(str, range(self.classes)))),
        )
        held = -(-HELD_OUT_ROWS // self.classes)
        return Parts(encoder, sample(self.rows), sample(held), sample(held))
