"""The cleaner: gaps, type errors, duplicates, mixed units and outliers."""

import numpy as np

from scrubgym.envs.datacentric.dataset import Dataset, ImpactFinding, Together
from scrubgym.envs.datacentric.specialists.estimates import (
    SKEWED,
    imbalance_cost,
    known,
    repair_gain,
    rescue_gain,
    skewness,
    surprise,
)
from scrubgym.ops import Op
from scrubgym.ops.cells import Fill, Replace, SetCells
from scrubgym.ops.numbers import Rescale
from scrubgym.ops.rows import DropDuplicates, DropRows
from scrubgym.table import Cell
from scrubgym.table.column import Floats, Mask
from scrubgym.table.numbers import read_number
from scrubgym.truth.labelled.encoder import Feature

OUTLYING = 5.0
_UNIT_FACTOR = 1000


def gaps(data: Dataset) -> Mask:
    """By feature, then row."""
    return np.array([data.table[feature.name].nulls for feature in data.encoder.features])


def fill(data: Dataset) -> ImpactFinding | None:
    empty, ops, ways = gaps(data), list[Op](), list[str]()
    for feature, values, holes in zip(
        data.encoder.features, data.sample.columns, empty, strict=True
    ):
        if holes.any() and len(present := known(values)):
            way, value = _typical(feature, present)
            ops.append(Fill(column=feature.name, value=str(feature.write(np.array([value]))[0])))
            ways.append(f"{feature.name} with its {way}")
    if not ops:
        return None
    rows = np.asarray(empty.any(axis=0))
    observed = 1 - float(empty[:, rows].mean())
    detail = f"fill the gaps: {', '.join(ways)}"
    return data.propose(
        "fill", rows, Together(parts=tuple(ops)), rescue_gain(data, rows), observed, detail
    )


def _typical(feature: Feature, values: Floats) -> tuple[str, float]:
    if feature.levels:
        return "mode", float(np.bincount(values.astype(int)).argmax())
    if abs(skewness(values)) > SKEWED:
        return "median", float(np.median(values))
    return "mean", float(values.mean())


def drop(data: Dataset) -> ImpactFinding | None:
    """These rows do not train anyway, so dropping them can only lose rows that could be saved."""
    rows = np.flatnonzero(gaps(data).any(axis=0))
    if not len(rows):
        return None
    op = DropRows(rows=tuple(data.table.ids[rows].tolist()))
    return data.propose("drop", rows, op, 0.0, 0.9, "drop the rows with a gap")


def cast(data: Dataset) -> ImpactFinding | None:
    unreadable, ops = np.isnan(data.sample.columns) & ~gaps(data), list[Replace]()
    for feature, cells in zip(data.encoder.features, unreadable, strict=True):
        if cells.any():
            texts = data.table[feature.name].take(cells).values
            mapping = {text: _readable(feature, text) for text in texts}
            ops.append(Replace(column=feature.name, mapping=mapping))
    if not ops:
        return None
    rows = np.asarray(unreadable.any(axis=0))
    read = [cell is not None for op in ops for cell in op.mapping.values()]
    detail = f"read the miswritten cells of {', '.join(op.column for op in ops)}"
    confidence = 0.95 * sum(read) / len(read)
    return data.propose(
        "cast", rows, Together(parts=tuple(ops)), rescue_gain(data, rows), confidence, detail
    )


def _readable(feature: Feature, text: str) -> Cell:
    if feature.levels:
        return next((level for level in feature.levels if level.strip() == text.strip()), None)
    return amount.plain if (amount := read_number(text)) else None


def dedupe(data: Dataset) -> ImpactFinding | None:
    """Copies teach the forest little, but they hide the true class sizes from the balancer."""
    if data.distinct.all():
        return None
    seen, true = data.sample.counts(), data.sample.counts(data.distinct)
    impact = 0.2 * abs(imbalance_cost(true) - imbalance_cost(seen))
    return data.propose(
        "dedupe", ~data.distinct, DropDuplicates(), impact, 0.95, "drop the repeated rows"
    )


def rescale(data: Dataset) -> ImpactFinding | None:
    rows, ops = np.zeros(len(data.table), dtype=bool), list[Rescale]()
    for at in data.encoder.numeric:
        feature, values = data.encoder.features[at], data.sample.columns[at]
        present = np.sort(known(values))
        if not len(present) or (usual := present[len(present) * 2 // 5]) <= 0:
            continue
        large = values >= (cut := float(usual * _UNIT_FACTOR**0.5))
        ratio = np.median(values[large]) / usual if large.sum() >= 0.03 * len(present) else 0
        if _UNIT_FACTOR / 8 < ratio < _UNIT_FACTOR * 8:
            rows |= large
            places, factor = feature.decimals, 1 / _UNIT_FACTOR
            ops.append(Rescale(column=feature.name, factor=factor, min=cut, decimals=places))
    if not ops:
        return None
    detail = f"divide by {_UNIT_FACTOR} the large values of {', '.join(op.column for op in ops)}"
    return data.propose(
        "rescale", rows, Together(parts=tuple(ops)), repair_gain(data, rows, 0.6), 0.9, detail
    )


def outliers(data: Dataset) -> ImpactFinding | None:
    """It cannot tell a wild value from one in another unit or column, and overwrites them all."""
    wild = {}
    for at in data.encoder.numeric:
        values = data.sample.columns[at]
        if (cells := surprise(values, values) > OUTLYING).any():
            wild[at] = cells
    if not wild:
        return None

    def overwrite(at: int) -> Op:
        feature = data.encoder.features[at]
        median = feature.write(np.median(known(data.sample.columns[at]), keepdims=True))[0]
        ids = data.table.ids[wild[at]].tolist()
        return SetCells(column=feature.name, cells=dict.fromkeys(ids, median))

    rows = np.any(list(wild.values()), axis=0)
    impact = min(0.3 * float(rows.mean()), 0.02)
    detail = "replace the outliers with their column's median"
    op = Together(parts=tuple(map(overwrite, wild)))
    return data.propose("outliers", rows, op, impact, 0.7, detail)
