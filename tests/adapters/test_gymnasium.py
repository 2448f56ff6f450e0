import gymnasium
import pytest
from gymnasium.utils.env_checker import check_env

import scrubgym

ID = "scrubgym.adapters.gymnasium:scrubgym/Text-v0"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "task",
    ["repair_easy", "task_1_easy", "null_hunter", "easy_missing_values", "basic_tabular_cleaning"],
)
def test_every_environment_passes_gymnasiums_checker(task):
    check_env(gymnasium.make(ID, task=task).unwrapped)


def test_a_seed_gives_the_same_episode_as_in_scrubgym():
    adapted, native = gymnasium.make(ID, task="repair_easy"), scrubgym.make("repair_easy")
    assert adapted.reset(seed=4)[0] == native.reset(seed=4).text
    for action in ("apply 1", "submit"):
        step = native.step(action)
        assert adapted.step(action)[:4] == (step.text, step.reward, step.done, False)
    assert step.reward > 0


@pytest.mark.parametrize("mode", ["sync", "async"])
@pytest.mark.parametrize("task", ["repair_easy", "easy_missing_values", "null_hunter"])
def test_a_vector_of_environments_plays_as_each_does_alone(mode, task):
    vector = gymnasium.make_vec(ID, 2, vectorization_mode=mode, task=task)
    alone = [scrubgym.make(task), scrubgym.make(task)]
    try:
        texts, _ = vector.reset(seed=4)
        assert texts == tuple(env.reset(seed=4 + n).text for n, env in enumerate(alone))
        actions = ("rows city = 'Zürich 東京'", "submit")
        texts, rewards, *_ = vector.step(actions)
        steps = [env.step(action) for env, action in zip(alone, actions, strict=True)]
        assert texts == tuple(step.text for step in steps)
        assert list(rewards) == [step.reward for step in steps]
    finally:
        vector.close()


@pytest.mark.parametrize("actions", [("SELECT 1", "submit"), ("submit", "SELECT 1")])
def test_a_vector_holds_one_episode_that_begins_beside_one_that_goes_on(actions):
    vector = gymnasium.make_vec(ID, 2, vectorization_mode="sync", task="sql_easy")
    vector.reset(seed=4)
    vector.step(actions)
    *_, info = vector.step(("SELECT 2", "SELECT 2"))
    assert list(info["observation"]["_overview"]) == [action == "submit" for action in actions]
