"""The faults of a training table.

A forest shrugs off scattered damage, so a fault matters by falling on one class, its victim.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from scrubgym.table import Table
from scrubgym.table.column import Floats, Indices
from scrubgym.truth.instance import Fault
from scrubgym.truth.labelled.forest import Sample
from scrubgym.truth.labelled.population import Parts
from scrubgym.truth.labelled.schema import Schema

Victims = Mapping[str, int | None]
"""The faults to make, each with the class that it falls on, or None to scatter it."""

_NUMBER_FORMS = ("{} units", "${}", "{} ", "{} kg")
_FEWEST_ROWS = 3


@dataclass
class Draft:
    """A training table on its way from clean to dirty."""

    schema: Schema
    clean: Sample
    rng: np.random.Generator
    copies: Indices = field(default_factory=lambda: np.empty(0, dtype=int))
    """The rows that stand once more at the end of the table."""

    def __post_init__(self) -> None:
        self.columns, self.labels = self.clean.columns.copy(), self.clean.labels.copy()
        self.miswritten = np.zeros(self.columns.shape, dtype=bool)
        self._marks: list[tuple[str, Indices, Indices]] = []

    def pick(self, victim: int | None, low: float, high: float) -> Indices:
        """That share of the victim's rows. With no victim, a few rows of any class."""
        if victim is None:
            rows, share = np.arange(len(self.labels)), self.rng.uniform(0.03, 0.1)
        else:
            rows, share = np.flatnonzero(self.labels == victim), self.rng.uniform(low, high)
        return self.rng.permutation(rows)[: min(round(share * len(rows)), len(rows) - 1)]

    def mark(self, kind: str, columns: Indices | int, rows: Indices) -> None:
        self._marks.append((kind, np.broadcast_to(columns, rows.shape), rows))

    def telling(self, victim: int | None) -> Floats:
        """How far each column sets the victim apart."""
        columns = self.clean.columns
        apart = columns[:, self.clean.labels == (victim or 0)].mean(axis=1) - columns.mean(axis=1)
        return np.asarray(np.abs(apart) / (columns.std(axis=1) + 1e-12))

    def table(self) -> Table:
        cells = self.schema.write(Sample(self.columns, self.labels, self.clean.classes))
        for at, row in np.argwhere(self.miswritten).tolist():
            feature = self.schema.features[at]
            form = "{} " if feature.levels else _NUMBER_FORMS[(at + row) % len(_NUMBER_FORMS)]
            if (cell := cells[feature.name][row]) is not None:
                cells[feature.name][row] = form.format(cell)
        copies = self.copies.tolist()
        return Table.of({name: c + [c[row] for row in copies] for name, c in cells.items()})

    def faults(self) -> tuple[Fault, ...]:
        names = [feature.name for feature in (*self.schema.features, self.schema.label)]
        cells = [
            Fault(kind, row, names[at], recoverable=kind not in ("missing", "outlier"))
            for kind, columns, rows in self._marks
            for at, row in zip(columns.tolist(), rows.tolist(), strict=True)
        ]
        surplus = enumerate(self.copies.tolist(), len(self.labels))
        return (*cells, *(Fault("duplicate", row, None, original=of) for row, of in surplus))


def _label_errors(draft: Draft, victim: int | None) -> None:
    rows = draft.pick(victim, 0.45, 0.6)
    shift = draft.rng.integers(1, draft.clean.classes)
    draft.labels[rows] = (draft.labels[rows] + shift) % draft.clean.classes
    draft.mark("label", len(draft.columns), rows)


def _swaps(draft: Draft, victim: int | None) -> None:
    """Two columns whose ranges do not meet trade places."""
    low, high = np.quantile(draft.clean.columns, [0.01, 0.99], axis=1)
    telling, features = draft.telling(victim), draft.schema.features
    pairs = [
        [a, b]
        for a, b in combinations(draft.schema.numeric, 2)
        if max(low[a], low[b]) > 2 * min(high[a], high[b]) > 0
        and features[a].decimals == features[b].decimals
    ]
    if pairs:
        a, b = max(pairs, key=lambda pair: telling[pair].sum())
        rows = draft.pick(victim, 0.8, 0.95)
        draft.columns[[[a], [b]], rows] = draft.columns[[[b], [a]], rows]
        draft.mark("inconsistent", a, rows)
        draft.mark("inconsistent", b, rows)


def _units(draft: Draft, victim: int | None) -> None:
    telling, rows = draft.telling(victim), draft.pick(victim, 0.8, 0.95)
    for at in sorted(draft.schema.numeric, key=lambda at: -telling[at])[:2]:
        draft.columns[at, rows] *= 1000
        draft.mark("unit_mix", at, rows)


def _outliers(draft: Draft, _: int | None) -> None:
    """Harmless to the forest, but they widen the augmenter's noise and drag a mean."""
    if numeric := draft.schema.numeric:
        rows = draft.pick(None, 0, 0)
        at = draft.rng.choice(numeric, len(rows))
        reach = draft.rng.uniform(4, 12, len(rows)) * draft.rng.choice([1, 1, -1], len(rows))
        ranges = np.ptp(draft.clean.columns, axis=1)
        draft.columns[at, rows] += (reach * ranges[at]).round()
        draft.mark("outlier", at, rows)


def _type_errors(draft: Draft, victim: int | None) -> None:
    rows = draft.pick(victim, 0.92, 0.98)
    at = draft.rng.choice(draft.rng.permutation(len(draft.columns))[:2], len(rows))
    draft.miswritten[at, rows] = True
    draft.mark("type_error", at, rows)


def _missing(draft: Draft, victim: int | None) -> None:
    rows = draft.pick(victim, 0.9, 0.97)
    at = draft.rng.integers(len(draft.columns), size=len(rows))
    draft.columns[at, rows] = np.nan
    draft.mark("missing", at, rows)


def _hollow(draft: Draft, victim: int | None) -> None:
    """Rows that lost most of their cells. Filled in, they teach little and hide the shortage."""
    rows, width = draft.pick(victim, 0.93, 0.96), len(draft.columns)
    lost = draft.rng.random((width, len(rows))).argsort(axis=0)[: width - max(width // 6, 1)]
    for at in lost:
        draft.columns[at, rows] = np.nan
        draft.mark("missing", at, rows)


_CELL_FAULTS: dict[str, Callable[[Draft, int | None], None]] = {
    "labels": _label_errors,
    "inconsistencies": _swaps,
    "units": _units,
    "outliers": _outliers,
    "type errors": _type_errors,
    "missing": _missing,
    "hollow": _hollow,
}


def damaged(parts: Parts, rows: int, victims: Victims, rng: np.random.Generator) -> Draft:
    """A table of `rows` rows, or fewer if the pool runs short, with these faults."""
    pool = parts.pool
    rows = min(rows, len(pool))
    surplus = int(rows * rng.uniform(0.5, 0.75) / pool.classes) * ("duplicates" in victims)
    weights = np.ones(pool.classes)
    if (thin := victims.get("imbalance")) is not None:
        weights[thin] = rng.uniform(0.04, 0.075)
    shares = np.cumsum(weights) / weights.sum()
    counts = np.diff((shares * (rows - surplus)).round().astype(int), prepend=0)
    chosen = [
        rng.permutation(np.flatnonzero(pool.labels == label))[: max(count, _FEWEST_ROWS)]
        for label, count in enumerate(counts.tolist())
    ]
    draft = Draft(parts.schema, pool.take(rng.permutation(np.concatenate(chosen))), rng)
    for name, make in _CELL_FAULTS.items():
        if name in victims:
            make(draft, victims[name])
    if surplus:
        copied = np.flatnonzero(draft.labels == (victims["duplicates"] or 0))
        draft.copies = rng.choice(copied, surplus)
    return draft
