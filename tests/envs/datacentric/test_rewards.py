import pytest
from hypothesis import given
from hypothesis import strategies as st

import scrubgym
from scrubgym.envs.datacentric.rewards import accuracy_reward, preservation_penalty
from scrubgym.runs.rollout import follow, replay

WIN = ["query_cleaner", "apply 1", "validate", "submit"]
COMMANDS = ["query_cleaner", "query_balancer", "query_augmenter", "query_analyst", "validate"]
COMMANDS += ["apply 1", "apply 2", "apply 3", "reject 1", "undo", "inspect_model"]


def play(actions, reward="classic", task="task_0_tutorial", seed=0):
    env = scrubgym.make(task, reward=reward)
    env.reset(seed)
    return [env.step(action) for action in actions]


def process(*actions, **where):
    return [step.components.get("process", 0) for step in play(actions, **where)]


def total(steps):
    return sum(step.reward for step in steps)


@pytest.mark.parametrize(
    ("accuracy", "left", "paid"),
    [
        (0.73, 25, 0.60),
        (0.73, 2, 0.37),
        (0.75, 15, 0.56),
        (0.99, 0, 0.50),
        (0.68, 25, -0.10),
        (0.53, 25, -0.40),
        (0.30, 25, -0.40),
    ],
)
def test_accuracy_pays_as_computed_by_hand(accuracy, left, paid):
    assert accuracy_reward(accuracy, 0.53, 0.73, left / 30) == pytest.approx(paid)


@pytest.mark.parametrize(("kept", "paid"), [(1, 0), (0.9, 0), (0.45, -0.1), (0, -0.2)])
def test_the_preservation_penalty_grows_under_ninety_percent(kept, paid):
    assert preservation_penalty(kept) == pytest.approx(paid)


def test_a_win_pays_each_rubric_by_name():
    *steps, end = play(WIN)
    assert [step.components for step in steps] == [{}, {"process": 0.05}, {"process": 0.04}]
    beyond = min(0.15, 3 * (end.metrics["accuracy"] - 0.73))
    assert end.components == pytest.approx({"accuracy": 0.61 + beyond, "preservation": 0})


def test_a_blind_apply_and_a_redundant_validate_cost():
    assert process("apply 1", "validate") == [-0.08, -0.08]
    assert (
        process("query_cleaner", "apply 1", "apply 1", "validate", "validate")[2::2] == [-0.08] * 2
    )


def test_undo_takes_back_the_bonuses_of_the_apply_and_its_validation():
    assert process(*WIN[:3], "undo") == pytest.approx([0, 0.05, 0.04, -0.09])


def test_bonuses_are_capped():
    actions = [step for number in "123" for step in (f"apply {number}", "validate")]
    paid = process("query_cleaner", *actions, task="task_2_medium", seed=7)
    assert paid == [0, 0.05, 0.04, 0.05, 0.04, 0, 0]


def test_a_cure_that_reverses_another_forfeits_like_an_undo():
    actions = ["query_balancer", "apply 2", "validate", "query_cleaner", "apply 2", "validate"]
    assert process(*actions) == pytest.approx([0, 0.05, 0.04, 0, -0.09, -0.08])


def test_dropping_rows_costs_at_the_end():
    end = play(["query_cleaner", "apply 2", "submit"])[-1]
    kept = end.observation.dataset_shape[0] / 100
    assert end.observation.rows_preserved_pct == pytest.approx(100 * kept)
    assert end.components["preservation"] == pytest.approx(-0.2 * (0.9 - kept) / 0.9)


def test_running_out_of_budget_submits():
    end = play([*WIN[:2], *["inspect_dataset"] * 28])[-1]
    assert (end.stop, end.success) == ("out_of_budget", True)
    assert end.reward == pytest.approx(0.35 + min(0.15, 3 * (end.metrics["accuracy"] - 0.73)))


def test_outcome_is_the_share_of_the_way_on_the_test_set_paid_once():
    *steps, end = play(["query_balancer", "apply 2", "validate", "submit"], "outcome")
    way = (end.metrics["accuracy"] - end.metrics["baseline"]) / (0.73 - end.metrics["baseline"])
    assert total(steps) == 0 and way not in (0, 1)
    assert end.reward == pytest.approx(way - (1 - end.metrics["preserved"]) - 0.05 * 4 / 30)


def test_outcome_charges_for_destroyed_rows_which_version_1_did_not():
    current = scrubgym.make("task_1_easy", reward="outcome")
    first = scrubgym.make(current.preset.of_version(1), reward="outcome")
    traces = (follow(current, current.preset.episode.oracle, "oracle", seed) for seed in range(40))
    trace = next(trace for trace in traces if trace.metrics["preserved"] < 0.15)
    before = follow(first, first.preset.episode.oracle, "oracle", trace.seed)
    assert trace.success and trace.total_reward < 0.15 and before.total_reward > 0.98
    assert (trace.version, before.version) == (2, 1)
    assert trace.content_hash == before.content_hash
    assert replay(before, current) == before


@pytest.mark.parametrize("reward", ["classic", "outcome"])
def test_of_two_wins_with_the_same_repairs_the_shorter_earns_more(reward):
    assert total(play(WIN, reward)) > total(play(["inspect_dataset", *WIN], reward))


@pytest.mark.parametrize("reward", ["classic", "outcome"])
@given(actions=st.lists(st.sampled_from(COMMANDS), max_size=12), seed=st.integers(0, 3))
def test_no_play_that_ends_where_it_began_beats_submitting_at_once(reward, actions, seed):
    env = scrubgym.make("task_2_medium", reward=reward)
    env.reset(seed)
    steps = [env.step(action) for action in actions]
    while env.episode.table.digest != env.episode.task.table.digest:
        steps.append(env.step("undo"))
    idle = total(play(["submit"], reward, "task_2_medium", seed))
    assert total([*steps, env.step("submit")]) <= idle + 1e-9
