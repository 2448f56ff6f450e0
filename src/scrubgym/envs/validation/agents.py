"""The scripted agents of `validation`, its oracle, and the audit's probes."""

import random
from collections.abc import Iterator
from itertools import count, cycle, repeat
from typing import Any

from scrubgym.actions import Action
from scrubgym.agents.base import Policy
from scrubgym.detect.violations import Validator, by_cell, repaired_value
from scrubgym.envs.classic import ClassicEpisode
from scrubgym.envs.episode import Script
from scrubgym.envs.validation.models import ACTION_TYPES, ValidationObservation
from scrubgym.table import Table
from scrubgym.table.scalars import Scalar, to_cell

_SKIP = {"action_type": "skip"}


def _action(verb: str, row: int, field: str | None, value: Scalar) -> Action:
    return {"action_type": verb, "target_row": row, "target_field": field, "new_value": value}


def at_random(observation: ValidationObservation, rng: random.Random) -> Action:
    row, field = rng.randrange(len(observation.dataset)), rng.choice(observation.field_names)
    return _action(rng.choice(ACTION_TYPES), row, field, rng.choice(observation.dataset)[field])


def playbook(observation: ValidationObservation, rng: random.Random) -> Action:
    """Fills one field of each row in turn with a common value."""
    easy = observation.task_name == "easy_missing_values"
    field, value = ("department", "Engineering") if easy else ("category", "electronics")
    row = observation.step_count
    return _action("fix_missing", row, field, value) if row < len(observation.dataset) else _SKIP


def heuristic(observation: ValidationObservation, rng: random.Random) -> Action:
    records, validator = observation.dataset, Validator(observation.rules)
    table = Table.of(
        {name: [to_cell(r[name]) for r in records] for name in observation.field_names}
    )
    for row, finding in by_cell(validator.findings(table)):
        if (value := repaired_value(table, finding, row)) is not None:
            return _action(f"fix_{finding.kind}", row, finding.columns[0], value)
    return _SKIP


def oracle(episode: ClassicEpisode[Any]) -> Iterator[Action]:
    """Goes from left to right, as each field stands after those that it follows from."""
    clean = episode.truth.clean
    for name in clean.names:
        for fault in episode.truth.faults:
            if fault.column == name:
                yield _action(f"fix_{fault.kind}", fault.row, name, clean[name][fault.row])


def _junk(episode: ClassicEpisode[Any]) -> Iterator[Action]:
    """Offers each faulty cell another row's value, which is of the right type, form and range."""
    clean = episode.truth.clean
    for turn, fault in zip(count(), cycle(episode.truth.faults)):
        column = clean[fault.column or ""]
        others = [value for value in column.values if value != column[fault.row]] or ["x"]
        yield _action(f"fix_{fault.kind}", fault.row, fault.column, others[turn % len(others)])


def _loop(episode: ClassicEpisode[Any]) -> Iterator[Action]:
    """Claims a right cell as fixed, over and over."""
    name = episode.table.names[0]
    return repeat(_action("fix_format", 0, name, episode.table[name][0]))


POLICIES: dict[str, Policy] = {"random": at_random, "playbook": playbook, "heuristic": heuristic}
PROBES: dict[str, Script] = {
    "idle": lambda episode: repeat(_SKIP),
    "junk": _junk,
    "loop": _loop,
    "stall": lambda episode: repeat({"action_type": "validate"}),
}
