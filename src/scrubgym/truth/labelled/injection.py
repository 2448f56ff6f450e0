"""The faults of a training table.

A forest shrugs off scattered damage, so a fault matters by falling on one class.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from scrubgym.table import Table
from scrubgym.table.column import Floats, Indices
from scrubgym.truth.instance import Fault
from scrubgym.truth.labelled.encoder import Encoder
from scrubgym.truth.labelled.forest import Sample
from scrubgym.truth.labelled.population import Parts

AffectedClasses = Mapping[str, int | None]
"""The faults to make, each with the class that it falls on, or None to scatter it."""

_NUMBER_FORMS = ("{} units", "${}", "{} ", "{} kg")
_FEWEST_ROWS = 3


@dataclass
class DirtySample:
    """A training table on its way from clean to dirty."""

    encoder: Encoder
    clean: Sample
    rng: np.random.Generator
    copies: Indices = field(default_factory=lambda: np.empty(0, dtype=int))
    """The rows that stand once more at the end of the table."""

    def __post_init__(self) -> None:
        self.columns, self.labels = self.clean.columns.copy(), self.clean.labels.copy()
        self.miswritten = np.zeros(self.columns.shape, dtype=bool)
        self._marks: list[tuple[str, Indices, Indices]] = []

    def pick(self, target_class: int | None, low: float, high: float) -> Indices:
        """That share of the affected class's rows. With none, a few rows of any class."""
        if target_class is None:
            rows, share = np.arange(len(self.labels)), self.rng.uniform(0.03, 0.1)
        else:
            rows, share = np.flatnonzero(self.labels == target_class), self.rng.uniform(low, high)
        return self.rng.permutation(rows)[: min(round(share * len(rows)), len(rows) - 1)]

    def mark(self, kind: str, columns: Indices | int, rows: Indices) -> None:
        self._marks.append((kind, np.broadcast_to(columns, rows.shape), rows))

    def telling(self, target_class: int | None) -> Floats:
        """How far each column sets the affected class apart."""
        columns = self.clean.columns
        apart = columns[:, self.clean.labels == (target_class or 0)].mean(axis=1) - columns.mean(
            axis=1
        )
        return np.asarray(np.abs(apart) / (columns.std(axis=1) + 1e-12))

    def table(self) -> Table:
        cells = self.encoder.write(Sample(self.columns, self.labels, self.clean.classes))
        for at, row in np.argwhere(self.miswritten).tolist():
            feature = self.encoder.features[at]
            form = "{} " if feature.levels else _NUMBER_FORMS[(at + row) % len(_NUMBER_FORMS)]
            if (cell := cells[feature.name][row]) is not None:
                cells[feature.name][row] = form.format(cell)
        copies = self.copies.tolist()
        return Table.of({name: c + [c[row] for row in copies] for name, c in cells.items()})

    def faults(self) -> tuple[Fault, ...]:
        names = [feature.name for feature in (*self.encoder.features, self.encoder.label)]
        cells = [
            Fault(kind, row, names[at], recoverable=kind not in ("missing", "outlier"))
            for kind, columns, rows in self._marks
            for at, row in zip(columns.tolist(), rows.tolist(), strict=True)
        ]
        surplus = enumerate(self.copies.tolist(), len(self.labels))
        return (*cells, *(Fault("duplicate", row, None, original=of) for row, of in surplus))


def _label_errors(dirty: DirtySample, target_class: int | None) -> None:
    rows = dirty.pick(target_class, 0.45, 0.6)
    shift = dirty.rng.integers(1, dirty.clean.classes)
    dirty.labels[rows] = (dirty.labels[rows] + shift) % dirty.clean.classes
    dirty.mark("label", len(dirty.columns), rows)


def _swaps(dirty: DirtySample, target_class: int | None) -> None:
    """Two columns whose ranges do not meet trade places."""
    low, high = np.quantile(dirty.clean.columns, [0.01, 0.99], axis=1)
    telling, features = dirty.telling(target_class), dirty.encoder.features
    pairs = [
        [a, b]
        for a, b in combinations(dirty.encoder.numeric, 2)
        if max(low[a], low[b]) > 2 * min(high[a], high[b]) > 0
        and features[a].decimals == features[b].decimals
    ]
    if pairs:
        a, b = max(pairs, key=lambda pair: telling[pair].sum())
        rows = dirty.pick(target_class, 0.8, 0.95)
        dirty.columns[[[a], [b]], rows] = dirty.columns[[[b], [a]], rows]
        dirty.mark("inconsistent", a, rows)
        dirty.mark("inconsistent", b, rows)


def _units(dirty: DirtySample, target_class: int | None) -> None:
    telling, rows = dirty.telling(target_class), dirty.pick(target_class, 0.8, 0.95)
    for at in sorted(dirty.encoder.numeric, key=lambda at: -telling[at])[:2]:
        dirty.columns[at, rows] *= 1000
        dirty.mark("unit_mix", at, rows)


def _outliers(dirty: DirtySample, _: int | None) -> None:
    """Harmless to the forest, but they widen the augmenter's noise and drag a mean."""
    if numeric := dirty.encoder.numeric:
        rows = dirty.pick(None, 0, 0)
        at = dirty.rng.choice(numeric, len(rows))
        reach = dirty.rng.uniform(4, 12, len(rows)) * dirty.rng.choice([1, 1, -1], len(rows))
        ranges = np.ptp(dirty.clean.columns, axis=1)
        dirty.columns[at, rows] += (reach * ranges[at]).round()
        dirty.mark("outlier", at, rows)


def _type_errors(dirty: DirtySample, target_class: int | None) -> None:
    rows = dirty.pick(target_class, 0.92, 0.98)
    at = dirty.rng.choice(dirty.rng.permutation(len(dirty.columns))[:2], len(rows))
    dirty.miswritten[at, rows] = True
    dirty.mark("type_error", at, rows)


def _missing(dirty: DirtySample, target_class: int | None) -> None:
    rows = dirty.pick(target_class, 0.9, 0.97)
    at = dirty.rng.integers(len(dirty.columns), size=len(rows))
    dirty.columns[at, rows] = np.nan
    dirty.mark("missing", at, rows)


def _hollow(dirty: DirtySample, target_class: int | None) -> None:
    """Rows that lost most of their cells. Filled in, they teach little and hide the shortage."""
    rows, width = dirty.pick(target_class, 0.93, 0.96), len(dirty.columns)
    lost = dirty.rng.random((width, len(rows))).argsort(axis=0)[: width - max(width // 6, 1)]
    for at in lost:
        dirty.columns[at, rows] = np.nan
        dirty.mark("missing", at, rows)


_CELL_FAULTS: dict[str, Callable[[DirtySample, int | None], None]] = {
    "labels": _label_errors,
    "inconsistencies": _swaps,
    "units": _units,
    "outliers": _outliers,
    "type errors": _type_errors,
    "missing": _missing,
    "hollow": _hollow,
}


def inject_faults(
    parts: Parts, rows: int, affected: AffectedClasses, rng: np.random.Generator
) -> DirtySample:
    """A table of `rows` rows, or fewer if the pool runs short, with these faults."""
    pool = parts.pool
    rows = min(rows, len(pool))
    surplus = int(rows * rng.uniform(0.5, 0.75) / pool.classes) * ("duplicates" in affected)
    weights = np.ones(pool.classes)
    if (thin := affected.get("imbalance")) is not None:
        weights[thin] = rng.uniform(0.04, 0.075)
    shares = np.cumsum(weights) / weights.sum()
    counts = np.diff((shares * (rows - surplus)).round().astype(int), prepend=0)
    chosen = [
        rng.permutation(np.flatnonzero(pool.labels == label))[: max(count, _FEWEST_ROWS)]
        for label, count in enumerate(counts.tolist())
    ]
    dirty = DirtySample(parts.encoder, pool.take(rng.permutation(np.concatenate(chosen))), rng)
    for name, make in _CELL_FAULTS.items():
        if name in affected:
            make(dirty, affected[name])
    if surplus:
        copied = np.flatnonzero(dirty.labels == (affected["duplicates"] or 0))
        dirty.copies = rng.choice(copied, surplus)
    return dirty
