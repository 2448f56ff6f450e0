"""The augmenter and the balancer: four ways to even out the classes that train the forest."""

from dataclasses import dataclass

import numpy as np

from scrubgym.envs.datacentric.dataset import Dataset, ImpactFinding
from scrubgym.envs.datacentric.specialists.estimates import SKEWED, cost, imbalance_cost, skewness
from scrubgym.ops import Op
from scrubgym.ops.rows import AddRows, DropRows
from scrubgym.table.column import Indices

_THIN = 0.7


def long_tailed(data: Dataset) -> float:
    """The share of the numeric columns that are skewed, whether by nature or by outliers."""
    columns = data.sample.columns[data.encoder.numeric][:, data.usable]
    return sum(abs(skewness(values)) > SKEWED for values in columns) / max(len(columns), 1)


def _shortfall(data: Dataset, only: int | None = None) -> Indices:
    """The rows that each thin class lacks. A class with no usable row has none to grow from."""
    counts = data.counts
    thin = (counts > 0) & (counts < _THIN * counts.max())
    if only is not None:
        thin &= np.arange(len(counts)) == only
    return np.where(thin, counts.max() - counts, 0)


def _members(data: Dataset, label: int) -> Indices:
    return np.flatnonzero(data.usable & (data.sample.labels == label))


def _sources(data: Dataset, wanted: Indices) -> Indices:
    """Positions to copy, each row of a class in turn."""
    return np.concatenate([np.resize(_members(data, c), n) for c, n in enumerate(wanted.tolist())])


def _gain(data: Dataset, wanted: Indices) -> float:
    return imbalance_cost(data.counts) - imbalance_cost(data.counts + wanted)


def _named(data: Dataset, wanted: Indices) -> str:
    return ", ".join(data.encoder.classes[label] for label in np.flatnonzero(wanted).tolist())


@dataclass(frozen=True)
class Augment:
    """Copies of a thin class's rows, plus Gaussian noise in each numeric column."""

    noise: float
    """In standard deviations of the column."""
    only: int | None = None

    def __call__(self, data: Dataset) -> ImpactFinding | None:
        wanted = _shortfall(data, self.only)
        if not wanted.any():
            return None
        impact = _gain(data, wanted) * min(0.45 + 0.8 * self.noise, 1)
        # A long tail sets the deviation, and noise that wide drowns the bulk of the column.
        confidence = 0.9 - self.noise * long_tailed(data)
        detail = f"add rows to class {_named(data, wanted)} with noise of {self.noise} deviations"
        sources = _sources(data, wanted)
        return data.propose("augment", sources, self._op(data, sources), impact, confidence, detail)

    def _op(self, data: Dataset, sources: Indices) -> Op:
        new, numeric = data.sample.take(sources), data.encoder.numeric
        deviations = data.sample.columns[numeric][:, data.usable].std(axis=1, keepdims=True)
        noise = data.rng("augment").standard_normal((len(numeric), len(new)))
        new.columns[numeric] += self.noise * deviations * noise
        return AddRows(rows=tuple(zip(*data.encoder.write(new).values(), strict=True)))


def oversample(data: Dataset) -> ImpactFinding | None:
    wanted = _shortfall(data)
    if not wanted.any():
        return None
    sources = _sources(data, wanted)
    op = AddRows(rows=tuple(zip(*data.table.take(sources).to_dict().values(), strict=True)))
    detail = f"repeat the rows of class {_named(data, wanted)}"
    return data.propose("oversample", sources, op, 0.2 * _gain(data, wanted), 0.9, detail)


def undersample(data: Dataset) -> ImpactFinding | None:
    if not _shortfall(data).any():
        return None
    counts = data.counts
    kept = int(counts[counts > 0].min())
    rng = data.rng("undersample")
    members = (_members(data, label) for label in range(len(counts)))
    surplus = np.concatenate([rng.permutation(rows)[kept:] for rows in members])
    op = DropRows(rows=tuple(data.table.ids[surplus].tolist()))
    impact = cost(counts) - cost(np.minimum(counts, kept))
    return data.propose("undersample", surplus, op, impact, 0.8, f"keep {kept} rows of each class")
