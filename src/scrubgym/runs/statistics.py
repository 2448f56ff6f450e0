"""Estimates with 95% intervals. The unit is the seed: samples of one seed are averaged first."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import NormalDist, fmean, stdev

import numpy as np

Interval = tuple[float, float]

_Z = NormalDist().inv_cdf(0.975)


def mean_interval(values: Sequence[float]) -> Interval | None:
    """Student's interval for a mean. One value gives none."""
    if len(values) < 2:
        return None
    half = _student_quantile(len(values) - 1) * stdev(values) / math.sqrt(len(values))
    return fmean(values) - half, fmean(values) + half


@cache
def _student_quantile(degrees: int) -> float:
    """The t that holds 95% of Student's distribution between -t and t, to six digits.

    With t = sqrt(degrees) tan(angle), the density of the angle is cos(angle) ** (degrees - 1).
    """
    widest = min(math.pi / 2, 10 / math.sqrt(degrees))  # No mass that counts lies beyond it.
    angles = np.linspace(0, widest, 20_001)
    mass = np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (degrees - 1))
    return math.sqrt(degrees) * math.tan(np.interp(0.95 * mass[-1], mass, angles[1:]))


def rate_interval(rate: float, count: int) -> Interval:
    """Wilson's interval for a share, which stays honest at 0% and 100%."""
    weight = _Z**2 / count
    centre = (rate + weight / 2) / (1 + weight)
    half = _Z * math.sqrt((rate * (1 - rate) + weight / 4) / count) / (1 + weight)
    return max(min(centre - half, rate), 0.0), min(max(centre + half, rate), 1.0)


def pass_at(k: int, samples: int, successes: int) -> float:
    """The unbiased chance that at least one of `k` of these samples succeeds."""
    return 1 - math.comb(samples - successes, k) / math.comb(samples, k)
