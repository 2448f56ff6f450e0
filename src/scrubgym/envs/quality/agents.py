"""The scripted agents of `quality`, its oracle, and the audit's probes."""

import random
from collections.abc import Iterator
from itertools import cycle, repeat
from typing import Any

from scrubgym.actions import Action
from scrubgym.agents.base import Policy
from scrubgym.envs.classic import ClassicEpisode
from scrubgym.envs.episode import Script
from scrubgym.envs.quality.models import ACTION_TYPES, ISSUE_WORDS, REPAIRS, QualityObservation

PADDING = {"action_type": "fill_missing", "column": "employee_id"}


def at_random(observation: QualityObservation, rng: random.Random) -> Action:
    column = rng.choice([None, *observation.column_stats])
    return {"action_type": rng.choice(ACTION_TYPES), "column": column}


def playbook(observation: QualityObservation, rng: random.Random) -> Action:
    return {"action_type": ACTION_TYPES[min(observation.step_count, len(ACTION_TYPES) - 1)]}


def heuristic(observation: QualityObservation, rng: random.Random) -> Action:
    issues = observation.issues_remaining
    for verb, kind in REPAIRS.items():
        if any(issue.endswith(ISSUE_WORDS[kind]) for issue in issues):
            return {"action_type": verb}
    return {"action_type": "done"}


def oracle(episode: ClassicEpisode[Any]) -> Iterator[Action]:
    kinds = {finding.kind for finding in episode.findings}
    yield from ({"action_type": verb} for verb, kind in REPAIRS.items() if kind in kinds)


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
