"""One state of the training table, with all that has been worked out about it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import InstanceOf

from scrubgym.detect import Finding
from scrubgym.envs.datacentric.cache import BYTES_PER_CELL, SHARED
from scrubgym.ops import Effect, Op
from scrubgym.seeds import derive
from scrubgym.table import Patch, Table
from scrubgym.table.column import Indices, Mask
from scrubgym.table.groups import first_alike
from scrubgym.truth.labelled.encoder import Encoder
from scrubgym.truth.labelled.forest import Forest, Sample

T = TypeVar("T")


@dataclass(frozen=True, eq=False, kw_only=True)
class ImpactFinding(Finding):
    """A specialist's finding, with what its repair is expected to do for the classifier."""

    impact: float
    """The estimated change in accuracy."""


class Together(Op):
    """Ops on the cells of different columns, as one."""

    parts: tuple[InstanceOf[Op], ...]

    def named_columns(self) -> tuple[str, ...]:
        return tuple(name for op in self.parts for name in op.named_columns())

    def effect(self, table: Table) -> Effect:
        return Effect(Patch.of(*(e for op in self.parts for e in op.run(table).patch.edits)))


RepairAction = Callable[["Dataset"], ImpactFinding | None]
"""Gives None where it has nothing to do."""


class Dataset:
    """Holds nothing of the truth, so specialists and episodes can share one."""

    def __init__(self, table: Table, encoder: Encoder) -> None:
        self.table, self.encoder = table, encoder
        self.sample = encoder.read(table)
        self.usable = self.sample.complete
        self.counts = self.sample.counts(self.usable)
        """The rows of each class that train the forest."""
        self._known: dict[Hashable, Any] = {}
        self._hits: WeakKeyDictionary[Sample, Indices] = WeakKeyDictionary()

    @classmethod
    def of(cls, table: Table, encoder: Encoder) -> "Dataset":
        return SHARED.get(_key(table, encoder), lambda: cls(table, encoder), _size)

    def shared(self) -> "Dataset":
        """Makes it the one that `of` gives."""
        return SHARED.get(_key(self.table, self.encoder), lambda: self, _size)

    def finding(self, repair: RepairAction) -> ImpactFinding | None:
        return self._once(repair, lambda: repair(self))

    def propose(
        self, kind: str, rows: Mask | Indices, op: Op, impact: float, confidence: float, reason: str
    ) -> ImpactFinding:
        """A finding on the rows at these positions."""
        ids = self.table.ids[rows]
        return ImpactFinding(
            kind, op.named_columns(), ids, op, confidence, reason=reason, impact=impact
        )

    def after(self, repair: RepairAction) -> "Dataset":
        def treat() -> Dataset:
            table = self.table
            if finding := self.finding(repair):
                table = table.apply(finding.op.run(table).patch)
            return Dataset(table, self.encoder)

        return SHARED.get((_key(self.table, self.encoder), repair), treat, _size)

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
        """Seeded by the table, so that asking again cannot reroll a repair."""
        return np.random.default_rng(derive(self.table.digest, purpose))

    def _once(self, key: Hashable, compute: Callable[[], T]) -> T:
        # Not `cached_property`: on Python 3.11 its one lock would make all threads' fits queue.
        if key not in self._known:
            self._known[key] = compute()
        known: T = self._known[key]
        return known


def _key(table: Table, encoder: Encoder) -> Hashable:
    return table.digest, table.ids.tobytes(), table.next_id, encoder


def _size(dataset: Dataset) -> int:
    rows, columns = dataset.table.shape
    return (rows + 10) * columns * BYTES_PER_CELL
