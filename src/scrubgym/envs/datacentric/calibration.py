"""Drawing instances until one fails untouched and can be won by legal commands."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from scrubgym.envs.datacentric.cache import BYTES_PER_CELL, SHARED
from scrubgym.envs.datacentric.dataset import Dataset
from scrubgym.envs.datacentric.specialists import REPAIR_ACTIONS
from scrubgym.errors import ScrubgymError
from scrubgym.seeds import Draw
from scrubgym.table import Table
from scrubgym.truth.labelled.forest import Forest
from scrubgym.truth.labelled.injection import AffectedClasses, DirtySample, inject_faults
from scrubgym.truth.labelled.instance import LabelledTask, LabelledTruth
from scrubgym.truth.labelled.population import Parts

Instance = tuple[LabelledTask, LabelledTruth]

ROOM = 0.05
"""How far under its target an untouched table scores, at least."""
_MARGIN = 0.01
_HOLLOW = 0.4
_SKEWED = 0.4
_SCENARIOS = 24
_TRIES_PER_SCENARIO = 8
_STARVING = ("imbalance", "missing", "type errors", "inconsistencies", "units", "labels")
_REPAIR_FOR = {
    "inconsistencies": "unswap",
    "type errors": "cast",
    "units": "rescale",
    "duplicates": "dedupe",
    "missing": "fill",
    "outliers": "outliers",
    "labels": "relabel",
}


class Scenario(NamedTuple):
    affected: AffectedClasses
    thin: int | None
    """The class that no repair restores, so that the table has to be balanced."""
    skewed: bool


@dataclass(frozen=True, eq=False)
class Calibration:
    """Draws the instances of one task."""

    source: Callable[[np.random.Generator, int | None], Parts]
    rows: int
    classes: int
    faults: tuple[str, ...]
    budget: int
    target: float | None
    """If None, each instance gets one between its dirty and its reference accuracy."""

    def __call__(self, draw: Draw) -> Instance:
        # Version 2 changed a reward and no instance, so both draw from the streams of version 1.
        seeded = replace(draw, version=1)
        task, truth = SHARED.get((self, seeded), lambda: self._calibrated(seeded), _size)
        return replace(task, draw=draw), truth

    def _calibrated(self, draw: Draw) -> Instance:
        # A scenario gets several tries, or those that pass most easily would crowd out the rest.
        for round_ in range(_SCENARIOS):
            scenario = self._scenario(draw.numpy("scenario", round_))
            for attempt in range(_TRIES_PER_SCENARIO):
                if instance := self._tried(draw, scenario, draw.numpy("draft", round_, attempt)):
                    return instance
        raise ScrubgymError(
            f"{draw.task} has no room between dirty and reference accuracy: in "
            f"{_SCENARIOS * _TRIES_PER_SCENARIO} tries, no damage cost {ROOM} of accuracy that "
            "cleaning won back. The other columns may say too little about the target, or give it "
            "away"
        )

    def _scenario(self, rng: np.random.Generator) -> Scenario:
        """Which faults an instance has, and on which class each falls."""
        while True:
            present = [fault for fault in self.faults if rng.random() < 0.75]
            aimed = [
                f for f in present if f in _STARVING and (f == "imbalance" or rng.random() < 0.6)
            ]
            if aimed:
                break
        if self.target is None:
            # A user's table may be small, and there a class does not survive two faults.
            aimed = rng.permutation(aimed)[: self.classes - 1].tolist()
            present = [fault for fault in present if fault != "imbalance" or fault in aimed]
        order = rng.permutation(self.classes).tolist()
        affected: dict[str, int | None] = dict.fromkeys(present)
        # One class is spared, or starving them all alike would leave the table balanced.
        affected |= {fault: order[at % (self.classes - 1)] for at, fault in enumerate(aimed)}
        if "duplicates" in affected:
            affected["duplicates"] = order[0]
        # A shortage of usable rows is an imbalance too, so hollow rows can stand for both faults.
        if "missing" in affected and "imbalance" in affected and rng.random() < _HOLLOW:
            del affected["missing"]
            affected["hollow"] = affected.pop("imbalance")
        thin = affected.get("imbalance", affected.get("hollow"))
        # In a long tail, a swapped or rescaled cell cannot be told from a sound one.
        skewed = rng.random() < _SKEWED and not {"inconsistencies", "units"} & set(aimed)
        return Scenario(affected, thin, skewed)

    def _tried(self, draw: Draw, scenario: Scenario, rng: np.random.Generator) -> Instance | None:
        parts = self.source(rng, (scenario.thin or 0) if scenario.skewed else None)
        sample = inject_faults(parts, self.rows, scenario.affected, rng)
        held_out = parts.test, parts.validation
        start = Dataset(sample.table(), parts.encoder)
        dirty = max(map(start.accuracy, held_out))
        target = self.target or _between(dirty, min(map(Forest.fit(parts.pool).accuracy, held_out)))
        if dirty > target - ROOM:
            return None
        start = start.shared()
        for repairs, data in _treatments(start, scenario):
            if all(data.accuracy(rows) >= target + _MARGIN for rows in held_out):
                return self._instance(draw, parts, sample, start.table, target, repairs)
        return None

    def _instance(
        self,
        draw: Draw,
        parts: Parts,
        sample: DirtySample,
        table: Table,
        target: float,
        repairs: tuple[str, ...],
    ) -> Instance:
        encoder, clean = parts.encoder, Table.of(parts.encoder.write(sample.clean))
        brief = f"Clean the table until a forest predicts {encoder.label.name} at {target:.0%}."
        task = LabelledTask(
            draw, table, brief, self.budget, encoder.rules, encoder=encoder, target=target
        )
        truth = LabelledTruth(
            clean, sample.faults(), validation=parts.validation, test=parts.test, repairs=repairs
        )
        return task, truth


def _between(dirty: float, reference: float) -> float:
    return math.floor(100 * (dirty + 0.65 * (reference - dirty))) / 100


def _treatments(data: Dataset, scenario: Scenario) -> Iterator[tuple[tuple[str, ...], Dataset]]:
    """The repairs for the faults that were aimed, then each way of balancing that may suit."""
    repairs: tuple[str, ...] = ()
    for fault, name in _REPAIR_FOR.items():
        needed = scenario.affected.get(fault) is not None
        if (needed or (fault == name and fault in scenario.affected)) and data.finding(
            REPAIR_ACTIONS[name]
        ):
            repairs, data = (*repairs, name), data.after(REPAIR_ACTIONS[name])
    if scenario.thin is None:
        yield repairs, data
    for name in ("undersample", "jitter") if scenario.skewed else ("augment", "jitter"):
        if data.finding(REPAIR_ACTIONS[name]):
            yield (*repairs, name), data.after(REPAIR_ACTIONS[name])


def _size(instance: Instance) -> int:
    task, truth = instance
    rows, columns = task.table.shape
    return 2 * rows * columns * BYTES_PER_CELL + truth.validation.nbytes + truth.test.nbytes
