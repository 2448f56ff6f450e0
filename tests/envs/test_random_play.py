"""Seeded random legal play in every environment: nothing raises, and rewards stay in bounds."""

import math
import random

import pytest

import scrubgym
from scrubgym.envs.registry import presets
from scrubgym.ops import op_types

# The first task of an environment is its smallest.
TASKS = list({preset.env: task for task, preset in reversed(presets().items())}.values())
ODD_VALUES = ["", " ", "x", "0", "-1", "1e400", "2021-02-30", "N/A", "é"]


def workbench_command(table, rng):
    """Any op with any value, since `random` itself keeps to the findings."""
    column = rng.choice(table.names)
    value = rng.choice([*ODD_VALUES, *table[column].values[:3]])
    row = rng.choice(table.ids.tolist() or [0])
    return rng.choice(
        [
            f'run fill column={column} value="{value}"',
            f'set {row} {column} "{value}"',
            f"set {row} {column} null",
            f"run {rng.choice(sorted(op_types()))} column={column}",
            f"run null_outside column={column} min=0 max=0",
            f"run cast column={column} to={rng.choice(['integer', 'date'])} failures=replace",
            f"run drop_duplicates columns=[{column}]",
            f"run drop_rows rows={table.ids.tolist()[rng.randint(0, 3) :]}",
        ]
    )


def play(task, seed):
    env, rng = scrubgym.make(task, reward="outcome"), random.Random(seed)
    steps = [env.reset(seed)]
    policies = env.episode.policies
    while not steps[-1].done:
        policy = policies[rng.choice(["random", "random", "random", "heuristic"])]
        action = policy(steps[-1].observation, rng)
        if env.preset.env == "repair" and (action == "submit" or rng.random() < 0.7):
            action = workbench_command(env.episode.table, rng)
        steps.append(env.step(action))
    return steps


@pytest.mark.parametrize("task", TASKS)
def test_random_play_ends_with_an_outcome_within_its_bounds(task):
    for seed in range(12):
        *steps, last = play(task, seed)
        assert not any(step.reward for step in steps)
        assert -1 <= last.reward <= 1 and last.reward == last.metrics["outcome"]
        assert all(map(math.isfinite, last.metrics.values()))


def test_a_column_of_empty_texts_with_one_value_can_be_surveyed():
    env = scrubgym.make("repair_easy")
    env.reset(seed=5)
    assert env.step('run fill column=meal value=""').error is None
    assert env.step("set 2 meal x").error is None
