"""The frozen classifier. It is part of each task's definition, so no library release may move it.

Its settings are those of scikit-learn's `RandomForestClassifier(n_estimators=20)`: bootstrap
samples, Gini splits among the square root of the features, full depth, averaged class shares.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from scrubgym.table.column import Floats, Indices, Mask

TREES = 20
_SEED = 42
_FOLDS = 3


@dataclass(frozen=True, eq=False)
class Sample:
    """Labelled rows as numbers. `columns[j, i]` is feature `j` of row `i`, or NaN if unreadable."""

    columns: Floats
    labels: Indices
    """From 0, or -1 if unreadable."""
    classes: int

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def complete(self) -> Mask:
        return np.asarray(~np.isnan(self.columns).any(axis=0) & (self.labels >= 0))

    @property
    def nbytes(self) -> int:
        return self.columns.nbytes + self.labels.nbytes

    def take(self, rows: Indices | Mask) -> "Sample":
        return Sample(np.ascontiguousarray(self.columns[:, rows]), self.labels[rows], self.classes)

    def counts(self, rows: Indices | Mask | slice = slice(None)) -> Indices:
        """How many of these rows each class has."""
        return np.bincount(self.labels[rows] + 1, minlength=self.classes + 1)[1:]


@dataclass(frozen=True, eq=False)
class Forest:
    arrays: tuple[NDArray[Any], ...]

    @classmethod
    def fit(cls, sample: Sample) -> Self:
        """Learns from the complete rows. With none, every class gets no vote."""
        from scrubgym.truth.labelled.trees import grow

        usable = sample.take(sample.complete)
        order = usable.columns.argsort(axis=1, kind="stable").astype(np.uint32)
        labels, trees = usable.labels.astype(np.uint32), TREES if len(usable) else 0
        return cls(grow(usable.columns, order, labels, sample.classes, trees, _SEED))

    def probabilities(self, sample: Sample) -> Floats:
        """By class, then row."""
        from scrubgym.truth.labelled.trees import vote

        return vote(np.ascontiguousarray(sample.columns), *self.arrays) / TREES

    def hits(self, sample: Sample) -> Indices:
        """How many rows of each class it gets right."""
        return sample.counts(self.probabilities(sample).argmax(axis=0) == sample.labels)

    def accuracy(self, sample: Sample) -> float:
        return int(self.hits(sample).sum()) / len(sample)


def out_of_fold(sample: Sample) -> Floats:
    """Each row's class probabilities, from a forest that did not learn from it."""
    folds = np.arange(len(sample)) % _FOLDS
    probabilities = np.zeros((sample.classes, len(sample)))
    for fold in range(_FOLDS):
        held = folds == fold
        probabilities[:, held] = Forest.fit(sample.take(~held)).probabilities(sample.take(held))
    return probabilities
