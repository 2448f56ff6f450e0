"""The rules of thumb behind the specialists' estimates. They read class counts, never a score."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrubgym.envs.datacentric.dataset import Dataset
from scrubgym.table.column import Floats, Mask

SKEWED = 1.0
"""The skewness beyond which a column counts as long-tailed."""


def imbalance_cost(counts: NDArray[Any]) -> float:
    """The accuracy that a forest loses by learning from classes of these sizes."""
    shortfall = 1 - np.sqrt(counts / max(counts.max(), 1))
    return 0.8 * float((shortfall**2).sum()) / len(counts)


def cost(counts: NDArray[Any]) -> float:
    """The same, with what it loses by having few rows at all."""
    return imbalance_cost(counts) + 0.32 / float(np.sqrt(counts.sum() / len(counts) + 1))


def rescue_gain(data: Dataset, rows: Mask) -> float:
    """From letting these rows train. It is negative if they swell a class that is already large."""
    present = data.sample.counts(data.usable & data.distinct)
    rescued = data.sample.counts(rows & data.distinct)
    # Another fault may be starving another class, which would make this rescue look useless.
    whole = data.sample.counts(data.distinct)
    return max(cost(present) - cost(present + rescued), cost(whole - rescued) - cost(whole))


def repair_gain(data: Dataset, rows: Mask, restored: float) -> float:
    """From mending rows that already train, if that restores this share of their worth."""
    usable = data.usable & data.distinct
    faulty = data.sample.counts(rows & usable) / np.maximum(data.sample.counts(usable), 1)
    return restored * imbalance_cost(1 - faulty)


def known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def skewness(values: Floats) -> float:
    centred = values - values.sum() / max(len(values), 1)
    squares = centred * centred
    if not (spread := float(squares.sum())):
        return 0.0
    return float((squares * centred).sum() / spread**1.5 * len(values) ** 0.5)


def surprise(values: Floats, among: Floats) -> Floats:
    """How many robust standard deviations each value lies from the bulk of a column.

    A long tail is measured on a log scale, where it is no surprise.
    """
    ordered = np.sort(known(among))
    if not len(ordered):
        return np.zeros(len(values))
    low, high = _densest_half(ordered)
    if low > 0 and high > 2 * low:
        values, ordered = (np.log(np.maximum(v, low * 1e-6)) for v in (values, ordered))
        low, high = _densest_half(ordered)
    if high == low:
        return np.zeros(len(values))
    return np.asarray(np.abs(values - (low + high) / 2) * 1.349 / (high - low))


def _densest_half(ordered: Floats) -> tuple[float, float]:
    """Unlike the quartiles, it stays in the bulk when a whole class lies elsewhere."""
    half = len(ordered) // 2
    start = int((ordered[half:] - ordered[: len(ordered) - half]).argmin())
    return float(ordered[start]), float(ordered[start + half])
