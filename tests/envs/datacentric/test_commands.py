import pytest

import scrubgym


@pytest.fixture
def env():
    env = scrubgym.make("task_0_tutorial")
    env.reset(0)
    return env


def after(env, *actions):
    return [env.step(action) for action in actions][-1]


def repairs(step):
    return {r.number: r.cure for r in step.observation.recommendations}


@pytest.mark.parametrize(
    ("command", "cost"),
    [("query_analyst", 2), ("query_validator", 2), ("query_cleaner", 1), ("dance", 1)],
)
def test_the_analyst_and_the_validator_cost_two(env, command, cost):
    seen = env.step(command).observation
    assert (seen.budget_remaining, seen.step_number) == (30 - cost, 1)


@pytest.mark.parametrize(
    "action",
    [{"message": "query_cleaner"}, "I will ask.\n```\nquery_cleaner\n```", "Query_Cleaner."],
)
def test_a_command_is_an_object_or_a_models_text(env, action):
    assert repairs(env.step(action)) == {1: "fill", 2: "drop"}


def test_observations_show_the_last_validation_until_the_end_and_then_the_test(env):
    truth, start = env.episode.truth, env.episode.data
    seen = after(env, "query_cleaner", "apply 1").observation
    assert seen.current_accuracy == seen.baseline_accuracy == start.accuracy(truth.validation)
    validated = env.step("validate").observation.current_accuracy
    assert validated == env.episode.data.accuracy(truth.validation) > seen.baseline_accuracy
    end = env.step("submit").observation
    assert end.current_accuracy == env.episode.data.accuracy(truth.test) != validated
    assert end.baseline_accuracy == start.accuracy(truth.test)


def test_undo_restores_the_table_and_its_validation(env):
    seen = after(env, "query_cleaner", "apply 1", "validate", "undo").observation
    assert env.episode.table == env.episode.task.table
    assert seen.validated and seen.current_accuracy == seen.baseline_accuracy
    assert env.step("undo").error == "nothing to undo"


def test_reject_closes_a_recommendation_and_leaves_the_rest_their_numbers(env):
    assert repairs(after(env, "query_cleaner", "reject 1")) == {2: "drop"}
    assert env.episode.table == env.episode.task.table


@pytest.mark.parametrize(
    "before",
    [
        [],
        ["query_cleaner", "reject 2"],
        ["query_cleaner", "apply 1"],
        ["query_cleaner", "apply 2", "undo"],
        ["query_cleaner", "query_analyst"],
    ],
)
def test_a_stale_recommendation_is_refused(env, before):
    after(env, "inspect_dataset", *before)
    table, step = env.episode.table, env.step("apply 2")
    assert "stale or unknown" in step.error and step.error in step.text
    assert env.episode.table == table


@pytest.mark.parametrize(
    "action", ["apply", "apply one", "apply 1.5", "apply -1", "apply " + "9" * 99]
)
def test_apply_needs_a_whole_number(env, action):
    assert "apply N" in after(env, "query_cleaner", action).error


@pytest.mark.parametrize(
    "reply", ["Submit is premature, since the gap is -8.", "Apply 1 would do harm, so I reject 1"]
)
def test_a_sentence_that_begins_with_a_command_does_not_carry_it_out(env, reply):
    assert not after(env, "query_cleaner", reply).done
    assert env.episode.table is env.episode.task.table


def test_the_augmenter_can_be_aimed_at_a_class(env):
    thin = int(env.episode.data.counts.argmin())
    assert set(repairs(env.step(f"query_augmenter {thin}")).values()) == {"augment", "jitter"}
    assert env.step(f"query_augmenter {1 - thin}").observation.response == "nothing to recommend"
    assert env.step("query_augmenter cat").error == 'no class "cat"; use one of "0", "1"'


def test_inspect_dataset_counts_what_the_table_holds(env):
    cells = env.episode.table.to_dict()
    gaps = sum(column.count(None) for column in cells.values())
    response = env.step("inspect_dataset").observation.response
    assert response.startswith(f"100 rows, 4 features, {gaps} gaps, 0 unreadable")
    assert response.endswith(f"/{cells['label'].count('1')}")


def test_inspect_model_is_no_free_validation(env):
    before = env.step("inspect_model").observation.response
    assert after(env, "query_cleaner", "apply 1", "inspect_model").observation.response == before
    assert after(env, "validate", "inspect_model").observation.response != before


def test_the_text_is_complete_without_the_history(env):
    actions = ["query_analyst", "query_balancer", "apply 1", "validate", "undo", "query_cleaner"]
    assert after(env, *actions, "reject 2").text.splitlines() == [
        "target 73",
        "found: gaps",
        "asked: analyst balancer cleaner",
        "rejected: drop",
        "undone: undersample -30",
        "1 fill +27 sure 75",
        "gap -23",
        "budget 22",
    ]
