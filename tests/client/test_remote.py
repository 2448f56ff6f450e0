import subprocess
import sys

import numpy as np
import pytest

import scrubgym
from scrubgym.agents.base import Scripted
from scrubgym.client import connect
from scrubgym.envs.environment import OutOfTurn
from scrubgym.envs.registry import presets
from scrubgym.errors import ScrubgymError
from scrubgym.runs.rollout import Rollout, rollout

# The first task of each environment.
TASKS = sorted({preset.env: task for task, preset in reversed(presets().items())}.values())


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(("policy", "reward"), [("heuristic", None), ("random", "outcome")])
def test_a_remote_episode_leaves_the_same_trace_as_a_local_one(server_url, task, policy, reward):
    local = scrubgym.make(task, reward=reward)
    if (local.preset.env, policy) == ("sql", "heuristic"):
        policy = "playbook"  # That heuristic reads the whole table, which is never sent.
    agent = Scripted(local.preset.episode.policies[policy])
    with connect(server_url, task, reward) as remote:
        episodes = [Rollout(env, policy, 3, "test") for env in (local, remote)]
        here, there = rollout(episodes, agent)
        assert remote.instructions == local.instructions
    assert there == here
    assert episodes[1].last == episodes[0].last


@pytest.mark.parametrize("task", TASKS)
def test_a_bad_action_is_refused_remotely_as_it_is_locally(server_url, task):
    local = scrubgym.make(task)
    bad = ["", None, {"action": "x"}, {"message": object()}, "\ud800", "x" * 2_000_000]
    with connect(f"{server_url}/envs/{local.preset.env}", task) as remote:
        for action in bad:
            assert remote.reset(np.int64(1)) == local.reset(1)
            step = remote.step(action)
            assert step.error
            assert step == local.step(action)


def test_a_callers_mistake_raises(server_url):
    with pytest.raises(ScrubgymError, match=r"unknown task 'nope'; the tasks are .*null_hunter"):
        connect(server_url, "nope")
    with pytest.raises(ScrubgymError, match="it offers classic, outcome"):
        connect(server_url, "null_hunter", "fame")
    with connect(server_url, "null_hunter") as env:
        with pytest.raises(OutOfTurn, match="reset first"):
            env.step("anything")
        with pytest.raises(ScrubgymError, match="seed"):
            env.reset(-1)
        env.reset()
        assert env.step({"action_type": "done"}).done
        with pytest.raises(OutOfTurn, match="the episode is over"):
            env.step("anything")


def test_the_client_does_not_load_the_framework():
    probe = "import sys, scrubgym.client; sys.exit('openenv' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", probe]).returncode == 0
