"""Rewards are the same to the last digit in every Python, and in every release."""

import hashlib
import random

import pytest

import scrubgym
from scrubgym.runs.rollout import follow

RELEASED = {
    "null_hunter": "d1ac22c3f5fe5d3e",
    "full_cleanup": "d353cab3b0197b08",
    "master_audit": "8ec2daa7dc16f19a",
    "task_1_easy": "aa9b360e8ac19ab1",
    "structured_text_cleaning": "09123f13e52d2006",
}


@pytest.mark.parametrize("task", RELEASED)
def test_the_playbook_earns_exactly_what_it_did(task):
    env, figures = scrubgym.make(task), []
    for seed in range(4):
        step, rng = env.reset(seed), random.Random(seed)
        while not step.done:
            step = env.step(env.episode.policies["playbook"](step.observation, rng))
            figures.append(step.reward)
        figures.append(step.metrics.get("score"))
    assert hashlib.blake2b(repr(figures).encode(), digest_size=8).hexdigest() == RELEASED[task]


def test_a_trace_returns_exactly_what_its_episode_paid():
    env = scrubgym.make("master_audit")
    trace = follow(env, env.preset.episode.probes["stall"], "stall", 0)
    assert trace.total_reward == env.episode.total_reward
