"""The forest's compiled loops. Importing this module loads Numba, so only `forest` does, late.

Chance comes from an integer generator written out here, and no sum is reordered or fused, so a fit
gives the same trees on any machine and with any release of any library.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

F = TypeVar("F", bound=Callable[..., Any])
Array = NDArray[Any]

LEAF = -1


def _compiled(function: F) -> F:
    return cast(F, numba.njit(function, cache=True, nogil=True, error_model="numpy"))


@_compiled
def _below(state: Array, bound: int) -> int:
    """The next whole number under `bound`, by SplitMix64."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = state[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(((bits >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32)))


@_compiled
def _partition(rows: Array, values: Array, threshold: float, spare: Array) -> int:
    """Moves the rows at or under the threshold to the front, in order, and counts them."""
    front = back = 0
    for row in rows:
        # Writing to both sides avoids a branch that the processor could not predict.
        rows[front] = spare[back] = row
        under = values[row] <= threshold
        front += under
        back += 1 - under
    for position in range(back):
        rows[front + position] = spare[position]
    return front


@_compiled
def _best_cut(
    rows: Array, values: Array, labels: Array, weights: Array, totals: Array, left: Array
) -> tuple[float, float]:
    """The purity and threshold of the best Gini split of rows that are sorted by their values."""
    size = left_size = left_squares = right_squares = 0
    for label in range(len(totals)):
        left[label] = 0
        size += totals[label]
        right_squares += totals[label] * totals[label]
    best, threshold = -1.0, 0.0
    for position in range(len(rows) - 1):
        row = rows[position]
        label, weight = labels[row], weights[row]
        left_squares += weight * (2 * left[label] + weight)
        right_squares -= weight * (2 * (totals[label] - left[label]) - weight)
        left[label] += weight
        left_size += weight
        low, high = values[row], values[rows[position + 1]]
        purity = left_squares / left_size + right_squares / (size - left_size)
        if low < high and purity > best:
            middle = low / 2 + high / 2
            best, threshold = purity, middle if middle < high else low
    return best, threshold


@_compiled
def grow(
    columns: Array, order: Array, labels: Array, classes: int, trees: int, seed: int
) -> tuple[Array, Array, Array, Array, Array]:
    """Each tree's root; each node's feature, threshold and child; each leaf's class shares.

    A node's second child follows its first. A leaf's `child` is its row of the shares.
    """
    width, height = columns.shape
    roots = np.empty(trees, np.int32)
    feature = np.empty(2 * height * trees, np.int32)
    threshold = np.empty(2 * height * trees)
    child = np.empty(2 * height * trees, np.int32)
    shares = np.empty((height * trees, classes))
    state = np.full(1, seed, np.uint64)
    tried, candidates = max(int(np.sqrt(width)), 1), np.arange(width)
    rows, spare = np.empty((width, height + 1), np.uint32), np.empty(height, np.uint32)
    weights, pending = np.empty(height, np.int64), np.empty((height + 1, 3), np.int64)
    totals, left = np.empty(classes, np.int64), np.empty(classes, np.int64)
    nodes = leaves = drawn = 0
    for tree in range(trees):
        weights[:] = 0
        for _ in range(height):
            weights[_below(state, height)] += 1
        for column in range(width):
            drawn = 0
            for row in order[column]:
                rows[column, drawn] = row
                drawn += weights[row] > 0
        roots[tree] = nodes
        pending[0, 0], pending[0, 1], pending[0, 2] = nodes, 0, drawn
        nodes, depth = nodes + 1, 1
        while depth > 0:
            depth -= 1
            node, start, end = pending[depth, 0], pending[depth, 1], pending[depth, 2]
            totals[:] = 0
            size = 0
            for row in rows[0, start:end]:
                totals[labels[row]] += weights[row]
                size += weights[row]
            feature[node], threshold[node] = LEAF, 0.0
            best, wanted = -1.0, tried if totals[labels[rows[0, start]]] < size else 0
            for turn in range(width):
                if not wanted:
                    break
                pick = turn + _below(state, width - turn)
                column = candidates[pick]
                candidates[pick], candidates[turn] = candidates[turn], column
                purity, cut = _best_cut(
                    rows[column, start:end], columns[column], labels, weights, totals, left
                )
                wanted -= purity >= 0  # A constant feature does not count as tried.
                if purity > best:
                    best, feature[node], threshold[node] = purity, column, cut
            if feature[node] == LEAF:
                for label in range(classes):
                    shares[leaves, label] = totals[label] / size
                child[node], leaves = leaves, leaves + 1
                continue
            values, middle = columns[feature[node]], start
            for column in range(width):
                middle = start + _partition(rows[column, start:end], values, threshold[node], spare)
            child[node] = nodes
            pending[depth, 0], pending[depth, 1], pending[depth, 2] = nodes, start, middle
            depth += 1
            pending[depth, 0], pending[depth, 1], pending[depth, 2] = nodes + 1, middle, end
            nodes, depth = nodes + 2, depth + 1
    grown = feature[:nodes].copy(), threshold[:nodes].copy(), child[:nodes].copy()
    return roots, grown[0], grown[1], grown[2], shares[:leaves].copy()


@_compiled
def vote(
    columns: Array, roots: Array, feature: Array, threshold: Array, child: Array, shares: Array
) -> Array:
    """For each class and row, the sum of the trees' shares. All rows go down a tree together."""
    height, classes = columns.shape[1], shares.shape[1]
    votes = np.zeros((classes, height))
    rows, spare = np.empty(height, np.uint32), np.empty(height, np.uint32)
    pending = np.empty((len(feature) + 1, 3), np.int64)
    for root in roots:
        for row in range(height):
            rows[row] = row
        pending[0, 0], pending[0, 1], pending[0, 2] = root, 0, height
        depth = 1
        while depth > 0:
            depth -= 1
            node, start, end = pending[depth, 0], pending[depth, 1], pending[depth, 2]
            if feature[node] == LEAF:
                for label in range(classes):
                    share = shares[child[node], label]
                    if share > 0:
                        for reached in rows[start:end]:
                            votes[label, reached] += share
            elif start < end:
                values = columns[feature[node]]
                middle = start + _partition(rows[start:end], values, threshold[node], spare)
                pending[depth, 0], pending[depth, 1], pending[depth, 2] = child[node], start, middle
                depth += 1
                pending[depth, 0] = child[node] + 1
                pending[depth, 1], pending[depth, 2] = middle, end
                depth += 1
    return votes
