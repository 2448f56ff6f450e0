"""From a clean table to an instance of `repair`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from scrubgym.errors import ScrubgymError
from scrubgym.seeds import Draw
from scrubgym.table import Table
from scrubgym.truth.corruptions import InjectionState, find_corruption
from scrubgym.truth.corruptions.hiding import hide
from scrubgym.truth.domain import Original
from scrubgym.truth.instance import Task, Truth

ALREADY_CLEAN = 0.05
_MOST_FAULTS = 3000
"""So that a column's repairs fit in one command."""


@dataclass(frozen=True)
class RepairLevel:
    """How hard an instance is."""

    rows: int
    kinds: tuple[int, int]
    """The fewest and the most kinds of fault."""
    rate: float
    """The share of cells to corrupt. Fewer are, if too few would be left as evidence."""
    decoys: tuple[int, int]
    budget: int
    offered: tuple[str, ...]
    """The kinds for which detectors offer repairs. The order is part of the task's version."""
    unoffered: tuple[str, ...]
    unoffered_kinds: float = 1.0
    """How many of the kinds are of `unoffered`, on average."""
    hidden: float = 0.0
    """The chance that a fault which can hide behind another does so."""
    named: tuple[str, ...] = ()
    """The kinds to use, in place of a random choice."""


class NoPlace(ScrubgymError):
    """The table has no place for a kind of fault that was asked for by name."""


def inject_errors(original: Original, level: RepairLevel, draw: Draw) -> tuple[Task, Truth]:
    """An instance at this level: the table shuffled and, in most draws, with errors in it."""
    injector = _Injector(InjectionState(_shuffled(original, draw), draw.random("faults")), level)
    if draw.random("already clean").random() >= ALREADY_CLEAN:
        injector.make_faults()
    table, truth = _renumbered(injector.state, draw)
    brief = " ".join(injector.brief)
    return Task(draw, table, brief, level.budget, original.rules, original.name), truth


class _Injector:
    def __init__(self, state: InjectionState, level: RepairLevel) -> None:
        self.state, self.level, self.faults = state, level, state.faults
        self.brief = [state.original.brief]

    def make_faults(self) -> None:
        level, rng, (rows, columns) = self.level, self.state.rng, self.state.table.shape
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
                rng.sample(level.offered, len(level.offered)), wanted - len(kinds), share
            )
        # A kind takes one column at a time, and another only if the rate is still far off.
        while kinds and len(self.faults) < 0.6 * total:
            kinds = [k for k in kinds if len(self.faults) < total and self._corrupt(k, share)]
        dirty = self.state.dirty
        self.state.dirty = dirty.apply(hide(self.state, dirty, self.faults, level.hidden))

    def _first(self, kinds: Iterable[str], wanted: int, share: float) -> list[str]:
        """Makes faults of the first kinds for which the table has a place."""
        return list(islice((kind for kind in kinds if self._corrupt(kind, share)), wanted))

    def _corrupt(self, kind: str, share: float) -> bool:
        # One command for each faulty column must be enough to repair the table within the budget.
        if len({fault.column for fault in self.faults}) + 3 > self.level.budget:
            return False
        count = max(round(share * self.state.rng.uniform(0.6, 1.4)), 1)
        damage = self.state.corrupt(find_corruption(kind), count)
        if damage.faults and damage.note:
            self.brief.append(damage.note)
        return bool(damage.faults)


def _shuffled(original: Original, draw: Draw) -> Original:
    order = list(range(len(original.table)))
    draw.random("order").shuffle(order)
    decoys = np.argsort(order)[list(original.decoys)].tolist()
    return replace(original, table=original.table.take(np.array(order)), decoys=tuple(decoys))


def _renumbered(state: InjectionState, draw: Draw) -> tuple[Table, Truth]:
    """Shuffles again, and lets each added row displace one that plays no part, so that neither a
    row's id nor the number of rows tells of a duplicate."""
    clean, dirty = state.table, state.dirty
    displaced = state.shuffled(state.unused(*clean.names))[: len(dirty) - len(clean)]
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
        for fault in state.faults
    )
    return dirty.take(np.array(order)), Truth(kept, tuple(moved))
