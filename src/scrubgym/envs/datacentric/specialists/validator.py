"""The validator: declared rules, columns that contradict each other, and suspect labels."""

from itertools import combinations

import numpy as np

from scrubgym.envs.datacentric.dataset import Dataset, ImpactFinding, Together
from scrubgym.envs.datacentric.specialists.estimates import repair_gain, surprise
from scrubgym.ops import Op
from scrubgym.ops.cells import SetCells
from scrubgym.ops.numbers import Clip
from scrubgym.truth.labelled.forest import out_of_fold

_FEWEST_ROWS = 5


def clip(data: Dataset) -> ImpactFinding | None:
    rows, ops = np.zeros(len(data.table), dtype=bool), list[Clip]()
    for feature, values in zip(data.encoder.features, data.sample.columns, strict=True):
        if feature.min is not None and (under := values < feature.min).any():
            rows |= under
            ops.append(Clip(column=feature.name, min=feature.min, decimals=feature.decimals))
    if not ops:
        return None
    detail = f"raise to the declared minimum the values of {', '.join(op.column for op in ops)}"
    return data.propose(
        "clip", rows, Together(parts=tuple(ops)), repair_gain(data, rows, 0.05), 0.9, detail
    )


def unswap(data: Dataset) -> ImpactFinding | None:
    """Finds the two columns with the most rows whose cells each fit only the other column."""
    columns = data.sample.columns
    odd = {at: surprise(columns[at], columns[at]) > 3 for at in data.encoder.numeric}
    best, rows = (0, 0), np.zeros(len(data.table), dtype=bool)
    for a, b in combinations(odd, 2):
        if (both := odd[a] & odd[b]).sum() >= _FEWEST_ROWS:
            both &= (
                np.maximum(surprise(columns[a], columns[b]), surprise(columns[b], columns[a])) < 4
            )
            if both.sum() > rows.sum():
                best, rows = (a, b), both
    if rows.sum() < _FEWEST_ROWS:
        return None
    names, ids = [data.encoder.features[at].name for at in best], data.table.ids[rows].tolist()
    cells = [dict(zip(ids, data.table[name].take(rows).cells(), strict=True)) for name in names]
    ops = [SetCells(column=name, cells=c) for name, c in zip(names, cells[::-1], strict=True)]
    detail = f"swap back {names[0]} and {names[1]}"
    return data.propose(
        "unswap", rows, Together(parts=tuple(ops)), repair_gain(data, rows, 0.6), 0.9, detail
    )


def relabel(data: Dataset) -> ImpactFinding | None:
    """Looks for one class that is filed under another, by out-of-fold predictions.

    A row is suspect when another class gets more of its vote than that class's own rows get on
    average. Mere overlap makes suspects both ways, so only the excess of one way counts.
    """
    at = np.flatnonzero(data.usable & data.distinct)
    sample = data.sample.take(at)
    counts = sample.counts()
    if (counts >= _FEWEST_ROWS).sum() < 2:
        return None
    votes, labels = out_of_fold(sample), sample.labels
    usual = np.bincount(labels, votes[labels, np.arange(len(at))], sample.classes)
    usual = np.where(counts >= _FEWEST_ROWS, usual / np.maximum(counts, 1), 1)
    relative = votes / np.maximum(usual, 0.25)[:, None]
    likely = np.where(relative.max(axis=0) >= 1, relative.argmax(axis=0), labels)
    joint = np.zeros((sample.classes, sample.classes))
    np.add.at(joint, (labels, likely), 1)
    excess = joint - joint.T
    given, true = np.unravel_index(excess.argmax(), excess.shape)
    if excess[given, true] < _FEWEST_ROWS:
        return None
    rows = at[(labels == given) & (likely == true)]
    ids = data.table.ids[rows].tolist()
    classes = data.encoder.classes
    op: Op = SetCells(column=data.encoder.label.name, cells=dict.fromkeys(ids, classes[true]))
    lopsided = float(excess[given, true] / (joint[given, true] + joint[true, given]))
    detail = f"relabel suspect rows from class {classes[given]} to class {classes[true]}"
    impact = 0.6 * float(excess[given, true]) / len(at)
    return data.propose("relabel", rows, op, impact, 0.8 * lopsided, detail)
