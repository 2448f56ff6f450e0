"""From a clean table to an instance of `repair`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from scrubgym.errors import ScrubgymError
from scrubgym.seeds import Draw
from scrubgym.table import Table
from scrubgym.truth.corruptions import OFFERED, UNOFFERED, Scene, find_corruption
from scrubgym.truth.corruptions.hiding import hide
from scrubgym.truth.domain import Original
from scrubgym.truth.instance import Fault, Task, Truth

ALREADY_CLEAN = 0.05
_MOST_FAULTS = 3000
"""So that a column's repairs fit in one command."""


@dataclass(frozen=True)
class Level:
    """How hard an instance is."""

    rows: int
    kinds: tuple[int, int]
    """The fewest and the most kinds of fault."""
    rate: float
    """The share of cells to spoil. Fewer are, if too few would be left as evidence."""
    decoys: tuple[int, int]
    budget: int
    unoffered: tuple[str, ...] = tuple(UNOFFERED)
    unoffered_kinds: float = 1.0
    """How many of the kinds are of `unoffered`, on average."""
    hidden: float = 0.0
    """The chance that a fault which can hide behind another does so."""
    named: tuple[str, ...] = ()
    """The kinds to use, in place of a random choice."""


class NoPlace(ScrubgymError):
    """The table has no place for a kind of fault that was asked for by name."""


def spoil(original: Original, level: Level, draw: Draw) -> tuple[Task, Truth]:
    spoiler = _Spoiler(Scene(_shuffled(original, draw), draw.random("faults")), level)
    if draw.random("already clean").random() >= ALREADY_CLEAN:
        spoiler.make_faults()
    table, truth = _renumbered(spoiler.scene, spoiler.dirty, spoiler.faults, draw)
    return Task(draw, table, " ".join(spoiler.brief), level.budget, original.rules), truth


class _Spoiler:
    def __init__(self, scene: Scene, level: Level) -> None:
        self.scene, self.level, self.dirty = scene, level, scene.table
        self.faults: list[Fault] = []
        self.brief = [scene.original.brief]

    def make_faults(self) -> None:
        level, rng, (rows, columns) = self.level, self.scene.rng, self.dirty.shape
        wanted = len(level.named) or rng.randint(*level.kinds)
        total = min(max(level.rate * rows * columns, wanted), _MOST_FAULTS)
        share = total / wanted
        if level.named:
            kinds = self._first(level.named, wanted, share)
            if missing := [kind for kind in level.named if kind not in kinds]:
                raise NoPlace(f"the table has no place for {' or '.join(missing)} faults")
        else:
            unoffered = min(int(level.unoffered_kinds + rng.random()), wanted - 1)
            kinds = self._first(rng.sample(level.unoffered, len(level.unoffered)), unoffered, share)
            kinds += self._first(
                rng.sample(list(OFFERED), len(OFFERED)), wanted - len(kinds), share
            )
        # A kind takes one column at a time, and another only if the rate is still far off.
        while kinds and len(self.faults) < 0.6 * total:
            kinds = [k for k in kinds if len(self.faults) < total and self._corrupt(k, share)]
        self.dirty = self.dirty.apply(hide(self.scene, self.dirty, self.faults, level.hidden))

    def _first(self, kinds: Iterable[str], wanted: int, share: float) -> list[str]:
        """Makes faults of the first kinds for which the table has a place."""
        return list(islice((kind for kind in kinds if self._corrupt(kind, share)), wanted))

    def _corrupt(self, kind: str, share: float) -> bool:
        # One command for each spoiled column must be enough to repair the table within the budget.
        if len({fault.column for fault in self.faults}) + 3 > self.level.budget:
            return False
        count = max(round(share * self.scene.rng.uniform(0.6, 1.4)), 1)
        patch, faults, note = find_corruption(kind)(self.scene, count)
        if faults:
            self.scene.record(faults)
            self.dirty = self.dirty.apply(patch)
            self.faults += faults
            self.brief += [note] if note else []
        return bool(faults)


def _shuffled(original: Original, draw: Draw) -> Original:
    order = list(range(len(original.table)))
    draw.random("order").shuffle(order)
    decoys = np.argsort(order)[list(original.decoys)].tolist()
    return replace(original, table=original.table.take(np.array(order)), decoys=tuple(decoys))


def _renumbered(scene: Scene, dirty: Table, faults: list[Fault], draw: Draw) -> tuple[Table, Truth]:
    """Shuffles again, and lets each added row displace one that plays no part, so that neither a
    row's id nor the number of rows tells of a duplicate."""
    clean = scene.table
    displaced = scene.shuffled(scene.unused(*clean.names))[: len(dirty) - len(clean)]
    order: list[int] = np.setdiff1d(dirty.ids, displaced).tolist()
    draw.random("ids").shuffle(order)
    new_id = {old: new for new, old in enumerate(order)}
    real = np.array(order) < len(clean)
    kept = Table(clean.take(np.array(order)[real]).columns, np.flatnonzero(real), len(order))
    moved = (
        fault._replace(
            row=new_id[fault.row],
            original=None if fault.original is None else new_id[fault.original],
        )
        for fault in faults
    )
    return dirty.take(np.array(order)), Truth(kept, tuple(moved))
