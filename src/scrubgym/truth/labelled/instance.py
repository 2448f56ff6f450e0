"""The two halves of a labelled instance."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from scrubgym.truth.instance import Task, Truth
from scrubgym.truth.labelled.encoder import Encoder
from scrubgym.truth.labelled.forest import Sample


@dataclass(frozen=True, kw_only=True)
class LabelledTask(Task):
    encoder: Encoder
    target: float
    """The test accuracy that counts as success."""


@dataclass(frozen=True, kw_only=True)
class LabelledTruth(Truth):
    """The held-out sets stay numbers: nothing but the forest ever reads them."""

    validation: Sample
    test: Sample
    repairs: tuple[str, ...]
    """Applied in this order, they reach the target."""

    def scrambled(self) -> Self:
        """Another test set. Validation figures are shown, so that set has to stay."""
        labels = np.roll(self.test.labels, len(self.test) // self.test.classes)
        return replace(self, test=replace(self.test, labels=labels))
