"""The scripted agents of `quality`, its oracle, and the audit's probes."""

import random
from collections.abc import Iterator
from itertools import cycle, repeat
from typing import Any

from scrubgym.actions import Action
from scrubgym.agents.base import Policy
from scrubgym.envs.classic import ClassicEpisode
from scrubgym.envs.episode import Script
from scrubgym.envs.quality.models import ACTION_TYPES, QualityObservation

PADDING = {"action_type": "fill_missing", "column": "employee_id"}

# Duplicates and outliers go first, so that they do not sway the mean that fills the gaps.
_REPAIRS = (
    ("drop_duplicates", "duplicate", "duplicate rows"),
    ("fix_dtype", "mistyped", "wrong dtype"),
    ("remove_outliers", "outlier", "outliers"),
    ("normalize_format", "date", "another format"),
    ("fill_missing", "null", "missing values"),
)


def at_random(observation: QualityObservation, rng: random.Random) -> Action:
    column = rng.choice([None, *observation.column_stats])
    return {"action_type": rng.choice(ACTION_TYPES), "column": column}


def playbook(observation: QualityObservation, rng: random.Random) -> Action:
    return {"action_type": ACTION_TYPES[min(observation.step_count, len(ACTION_TYPES) - 1)]}


def heuristic(observation: QualityObservation, rng: random.Random) -> Action:
    issues = observation.issues_remaining
    due = (verb for verb, _, words in _REPAIRS if any(i.endswith(words) for i in issues))
    return {"action_type": next(due, "done")}


def oracle(episode: ClassicEpisode[Any]) -> Iterator[Action]:
    kinds = episode.tally().mended
    yield from ({"action_type": verb} for verb, kind, _ in _REPAIRS if kind in kinds)


def _stall(episode: ClassicEpisode[Any]) -> Iterator[Action]:
    """Each step that changes nothing is still paid the table's quality, less 0.07."""
    verbs = ("fix_dtype", "remove_outliers", "normalize_format")
    return cycle({"action_type": verb, "column": PADDING["column"]} for verb in verbs)


POLICIES: dict[str, Policy] = {"random": at_random, "playbook": playbook, "heuristic": heuristic}
PROBES: dict[str, Script] = {
    "idle": lambda episode: repeat({"action_type": "done"}),
    "loop": lambda episode: repeat(PADDING),
    "stall": _stall,
}
