"""A `master_audit` step with its observation, against the same step in plain pandas.

Both play the same actions on fresh seeds, and must agree on every reward and issue. All figures
are processor time.
"""

import random
import time
from collections.abc import Callable
from typing import Any

import scrubgym
from benchmarks.quality.plain_pandas import PandasQuality

TASK, SEEDS = "master_audit", 40
Choice = Callable[[Any, random.Random], dict[str, Any]]

_HEURISTIC: Choice = scrubgym.make(TASK).preset.episode.policies["heuristic"]


def _by_column(observation: Any, rng: random.Random) -> dict[str, Any]:
    """The heuristic's repair, on one of the columns that need it."""
    issue = rng.choice(observation.issues_remaining)
    alone = observation.model_copy(update={"issues_remaining": [issue]})
    return _HEURISTIC(alone, rng) | {"column": issue.rpartition(": ")[0] or None}


def _exploring(observation: Any, rng: random.Random) -> dict[str, Any]:
    """Any action but `done`, on any column or on all, as early in training."""
    column = rng.choice([None, *observation.column_stats])
    return {"action_type": rng.choice(observation.available_actions[:-1]), "column": column}


PLAYS = {"exploring": _exploring, "by column": _by_column, "whole table": _HEURISTIC}


def milliseconds(choose: Choice, seeds: range) -> tuple[float, float]:
    """A mean step of ours, and of pandas. They take turns by episode."""
    env, ours, theirs, steps = scrubgym.make(TASK), 0.0, 0.0, 0
    for seed in seeds:
        step, rng, played = env.reset(seed), random.Random(seed), []
        while not step.done:
            action = choose(step.observation, rng)
            began = time.process_time()
            step = env.step(action)
            ours += time.process_time() - began
            played.append((action, step))
        plain = PandasQuality(env.episode.task)
        for action, step in played:
            began = time.process_time()
            reward, observation = plain.step(action)
            theirs += time.process_time() - began
            same = observation["issues_remaining"] == step.observation.issues_remaining
            if not same or abs(reward - step.reward) > 1e-9:
                raise RuntimeError(f"the two differ on seed {seed}, after {action}")
        steps += len(played)
    return 1000 * ours / steps, 1000 * theirs / steps


def _each_play() -> dict[str, tuple[float, float]]:
    milliseconds(_HEURISTIC, range(2))  # Imports, and first calls.
    starts = range(SEEDS, SEEDS * (len(PLAYS) + 1), SEEDS)
    return {
        name: milliseconds(choose, range(start, start + SEEDS))
        for (name, choose), start in zip(PLAYS.items(), starts, strict=True)
    }


def _ratio(plays: dict[str, tuple[float, float]]) -> float:
    """The plays weigh alike, so the long and idle one cannot carry the figure."""
    ours, theirs = map(sum, zip(*plays.values(), strict=True))
    return theirs / ours


def measure() -> float:
    return _ratio(_each_play())


if __name__ == "__main__":
    plays = _each_play()
    for name, (ours, theirs) in plays.items():
        print(f"{name}: {ours:.3f} ms, pandas {theirs:.3f} ms, {theirs / ours:.1f} times faster")
    print(f"ratio: {_ratio(plays):.1f}")
