"""What holds for all nine tasks of `quality`, `validation` and `records`."""

import json
import random

import pytest

import scrubgym
from scrubgym.envs.registry import presets
from scrubgym.runs.rollout import Rollout, rollout
from scrubgym.runs.roster import load_agent

BUDGETS = {
    "null_hunter": 15,
    "full_cleanup": 25,
    "master_audit": 40,
    "easy_missing_values": 10,
    "medium_mixed_errors": 15,
    "hard_multi_constraint": 20,
    "basic_tabular_cleaning": 20,
    "structured_text_cleaning": 25,
    "realworld_multimodal_cleaning": 30,
}
pytestmark = pytest.mark.parametrize("task", BUDGETS)


def test_the_heuristic_mends_everything_with_no_action_refused(task):
    games = (Rollout(scrubgym.make(task, reward="outcome"), "", seed, "test") for seed in range(20))
    for trace in rollout(games, load_agent("heuristic", presets()[task])):
        assert (trace.success, trace.stop, trace.metrics["damaged"]) == (True, "finished", 0)
        assert not any(step.error for step in trace.steps)
        *unpaid, last = (step.reward for step in trace.steps)
        assert not any(unpaid)
        assert last == pytest.approx(1 - 0.05 * len(trace.steps) / BUDGETS[task])


def test_an_untouched_table_has_improved_by_nothing_and_never_succeeds(task):
    env = scrubgym.make(task)
    for seed in range(100):
        env.reset(seed, "test")
        grade = env.episode.grade()
        assert (grade.improvement, grade.success) == (0, False)


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ({}, "action_type: Field required"),
        ({"action_type": "polish"}, "action_type: Input should be"),
        ("Let me think about it.", "no action found"),
        ('{"action_type": "fill_', "no action found"),
        ([], "text or an object"),
    ],
)
def test_a_bad_action_costs_a_step_and_is_named_until_the_budget_is_gone(task, action, cause):
    env = scrubgym.make(task)
    step, table = env.reset(0), env.episode.table
    while not step.done:
        step = env.step(action)
        assert cause in step.error
        assert cause in step.observation.last_action_result
        assert cause in step.text
    assert (step.observation.step_count, step.stop) == (BUDGETS[task], "out_of_budget")
    assert env.episode.table is table
    assert not step.success


def test_an_action_as_text_or_with_a_clients_own_keys_plays_as_the_object_does(task):
    env = scrubgym.make(task)
    action = env.preset.episode.policies["heuristic"](env.reset(0).observation, random.Random(0))
    steps = []
    for form in (action, f"Next:\n{json.dumps(action)}", action | {"metadata": {}}):
        env.reset(0)
        steps.append(env.step(form))
    assert steps[0].reward > 0
    assert steps[0] == steps[1] == steps[2]


def test_every_term_that_is_paid_is_declared(task):
    preset = presets()[task]
    for agent in preset.episode.policies:
        [trace] = rollout([Rollout(scrubgym.make(task), agent, 0)], load_agent(agent, preset))
        assert {name for step in trace.steps for name in step.components} <= {*preset.episode.terms}
