"""One state of the training table, with all that has been worked out about it."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from scrubgym.envs.datacentric.cache import BYTES_PER_CELL, SHARED
from scrubgym.ops import Op
from scrubgym.seeds import derive
from scrubgym.table import Table
from scrubgym.table.column import Indices, Mask
from scrubgym.table.groups import first_alike
from scrubgym.truth.labelled.forest import Forest, Sample
from scrubgym.truth.labelled.schema import Schema

T = TypeVar("T")


@dataclass(frozen=True)
class Advice:
    """What a cure would do to one table, as far as that table shows."""

    rows: int
    impact: float
    """The estimated change in accuracy."""
    confidence: float
    detail: str
    ops: Callable[[], Sequence[Op]]
    """Built only if the advice is taken."""


Cure = Callable[["Dataset"], Advice | None]
"""Gives None where it has nothing to do."""


class Dataset:
    """Holds nothing of the truth, so specialists and episodes can share one."""

    def __init__(self, table: Table, schema: Schema) -> None:
        self.table, self.schema = table, schema
        self.sample = schema.read(table)
        self.usable = self.sample.complete
        self.counts = self.sample.counts(self.usable)
        """The rows of each class that train the forest."""
        self._known: dict[Hashable, Any] = {}
        self._hits: WeakKeyDictionary[Sample, Indices] = WeakKeyDictionary()

    @classmethod
    def of(cls, table: Table, schema: Schema) -> "Dataset":
        return SHARED.get(_key(table, schema), lambda: cls(table, schema), _size)

    def shared(self) -> "Dataset":
        """Makes it the one that `of` gives."""
        return SHARED.get(_key(self.table, self.schema), lambda: self, _size)

    def advice(self, cure: Cure) -> Advice | None:
        return self._once(cure, lambda: cure(self))

    def after(self, cure: Cure) -> "Dataset":
        def treat() -> Dataset:
            table, advice = self.table, self.advice(cure)
            for op in advice.ops() if advice else ():
                table = table.apply(op.run(table).patch)
            return Dataset(table, self.schema)

        return SHARED.get((_key(self.table, self.schema), cure), treat, _size)

    def hits(self, held_out: Sample) -> Indices:
        """How many held-out rows of each class the forest gets right."""
        if held_out not in self._hits:
            forest = self._once("forest", lambda: Forest.fit(self.sample))
            self._hits[held_out] = forest.hits(held_out)
        return self._hits[held_out]

    def accuracy(self, held_out: Sample) -> float:
        return int(self.hits(held_out).sum()) / len(held_out)

    @property
    def originals(self) -> Indices:
        """For each row, the position of the first one like it."""
        return self._once("originals", lambda: first_alike(self.table.columns.values()))

    @property
    def distinct(self) -> Mask:
        return np.asarray(self.originals == np.arange(len(self.table)))

    @property
    def quality(self) -> float:
        """The mean of the share of usable rows, that of distinct rows, and the class balance."""
        rows, counts = max(len(self.table), 1), self.counts
        shares = counts.sum() / rows + self.distinct.sum() / rows
        return float(shares + counts.min() / max(counts.max(), 1)) / 3

    def rng(self, purpose: str) -> np.random.Generator:
        """Seeded by the table, so that asking again cannot reroll a cure."""
        return np.random.default_rng(derive(self.table.digest, purpose))

    def _once(self, key: Hashable, compute: Callable[[], T]) -> T:
        # Not `cached_property`: on Python 3.11 its one lock would make all threads' fits queue.
        if key not in self._known:
            self._known[key] = compute()
        known: T = self._known[key]
        return known


def _key(table: Table, schema: Schema) -> Hashable:
    return table.digest, table.ids.tobytes(), table.next_id, schema


def _size(dataset: Dataset) -> int:
    rows, columns = dataset.table.shape
    return (rows + 10) * columns * BYTES_PER_CELL
