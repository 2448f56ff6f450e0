"""The scorer: gradient-boosted trees from a candidate's features to a calibrated probability.

`python -m refit` writes `scorer.json`, with the calibration folded into the leaves. It holds an
ensemble for each generator, as their features differ, and a rare kind of fault would otherwise
get none of the trees.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scrubgym.detect.candidates import Features
from scrubgym.table.column import Floats

WEIGHTS = Path(__file__).with_name("scorer.json")

_BLOCK = 128
"""The candidates scored at once, so that their paths stay in the processor's cache."""


def feature_matrix(features: Features, count: int, index: Mapping[str, int]) -> NDArray[np.float32]:
    """A row for each of `count` candidates, and a column for each feature in `index`."""
    matrix = np.zeros((len(index), count), dtype=np.float32)
    for name, values in features.items():
        if name in index:
            matrix[index[name]] = values
    return matrix.T


def among_readings(probability: Floats, ambiguous: ArrayLike) -> Floats:
    """Shares a probability out between the two readings of an ambiguous text.

    No data can teach this: an injected error that reads as a valid value is always an error.
    """
    return np.asarray(probability / (1 + np.asarray(ambiguous, dtype=float)))


class Ensemble:
    """Each tree is a list of nodes, the root first, with the two children of a split side by side.

    A split is `[feature, threshold, left child]`, and a leaf is `[log odds]`.
    """

    def __init__(self, features: Sequence[str], bias: float, trees: Sequence[Any]) -> None:
        self.index = {name: at for at, name in enumerate(features)}
        self._bias = bias
        nodes: list[tuple[int, float, int, float]] = []
        roots, depths = [], {}
        for tree in trees:
            roots.append(root := len(nodes))
            depths[root] = 0
            for at, node in enumerate(tree, root):
                if len(node) == 1:
                    nodes.append((0, np.inf, at, node[0]))  # A leaf leads to itself.
                else:
                    nodes.append((node[0], node[1], left := root + node[2], 0.0))
                    depths[left] = depths[left + 1] = depths[at] + 1
        feature, threshold, child, self._leaf = np.array(nodes).T.copy()
        self._feature, self._child = feature.astype(np.intp), child.astype(np.intp)
        self._threshold = threshold.astype(np.float32)
        self._roots, self._depth = np.array(roots), max(depths.values())

    def probabilities(self, matrix: NDArray[np.float32]) -> Floats:
        """For each row of a feature matrix, the probability that its change is right."""
        log_odds = np.empty(len(matrix))
        for start in range(0, len(matrix), _BLOCK):
            block = matrix[start : start + _BLOCK]
            values, offset = block.ravel(), np.arange(len(block))[:, None] * block.shape[1]
            node = np.broadcast_to(self._roots, (len(block), len(self._roots)))
            for _ in range(self._depth):
                tested = values.take(self._feature.take(node) + offset)
                node = self._child.take(node) + (tested > self._threshold.take(node))
            log_odds[start : start + _BLOCK] = self._leaf.take(node).sum(axis=1)
        return np.asarray(1 / (1 + np.exp(-log_odds - self._bias)))


@cache
def _weights() -> Any:
    return json.loads(WEIGHTS.read_bytes())


@cache
def shipped_ensemble(generator: str) -> Ensemble:
    """The trees that come with the package for one generator's candidates."""
    return Ensemble(**_weights()[generator])


def probabilities(generator: str, features: Features, count: int) -> Floats:
    """For each of a generator's candidates, the probability that its change is right."""
    ensemble = shipped_ensemble(generator)
    estimate = ensemble.probabilities(feature_matrix(features, count, ensemble.index))
    return among_readings(estimate, features.get("ambiguous", 0))


def weights_hash() -> str:
    """A short hash of the shipped weights, whatever the file's line endings."""
    return hashlib.sha256(b"".join(WEIGHTS.read_bytes().split())).hexdigest()[:8]
