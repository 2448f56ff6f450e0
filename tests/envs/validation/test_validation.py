from collections import Counter
from decimal import Decimal

import pytest
from pytest import approx

import scrubgym

EASY, MEDIUM, HARD = "easy_missing_values", "medium_mixed_errors", "hard_multi_constraint"
KINDS = {"missing", "type", "range", "format", "duplicate"}


def begun(task, seed=0, **options):
    env = scrubgym.make(task, **options)
    return env, env.reset(seed).observation


def error(seen, kind, field=None):
    return next(
        e for e in seen.errors_found if e["error_type"] == kind and field in (None, e["field"])
    )


def fix(found, value, verb=None):
    return {
        "action_type": verb or f"fix_{found['error_type']}",
        "target_row": found["row"],
        "target_field": found["field"],
        "new_value": value,
    }


def right(env, found):
    return fix(found, env.episode.truth.clean[found["field"]][found["row"]])


@pytest.mark.parametrize(
    ("task", "rows", "errors", "kinds"),
    [(EASY, 5, 3, {"missing"}), (MEDIUM, 7, 6, KINDS), (HARD, 10, 10, KINDS)],
)
def test_each_task_lists_exactly_its_faults_and_never_their_answers(task, rows, errors, kinds):
    for seed in range(30):
        env, seen = begun(task, seed)
        listed = [(e["error_type"], e["row"], e["field"]) for e in seen.errors_found]
        assert Counter(listed) == Counter(fault[:3] for fault in env.episode.truth.faults)
        assert (len(seen.dataset), seen.errors_total) == (rows, errors)
        assert {kind for kind, _, _ in listed} == kinds
        for found in seen.errors_found:
            assert found["current_value"] == seen.dataset[found["row"]][found["field"]]
            assert right(env, found)["new_value"] not in found["description"]


def test_the_observation_has_the_established_fields():
    env, seen = begun(EASY)
    first = seen.errors_found[0]
    assert first.keys() == {"error_type", "row", "field", "current_value", "description"}
    assert first["current_value"] == ""
    env.step(fix(first, "?"))
    shown = env.step(right(env, first)).observation.model_dump()
    assert shown.keys() >= {"task_description", "task_hint", "dataset", "errors_found"}
    expected = {
        "task_name": EASY,
        "errors_remaining": 2,
        "errors_total": 3,
        "errors_fixed": 1,
        "step_count": 2,
        "max_steps": 10,
        "reward": approx(1 / 3),
        "cumulative_reward": approx(1 / 3 - 0.05),
        "done": False,
        "last_action_result": f"Row {first['row']} {first['field']}: fixed.",
        "progress_pct": 33.3,
        "field_names": ["id", "name", "email", "age", "department"],
    }
    assert {name: shown[name] for name in expected} == expected


def test_each_right_fix_pays_its_share_and_the_last_ends_the_episode():
    env, seen = begun(MEDIUM)
    steps = [env.step(right(env, found)) for found in seen.errors_found]
    assert [step.components for step in steps] == [approx({"fix": 1 / 6})] * 6
    assert [step.done for step in steps] == [False] * 5 + [True]
    last = steps[-1]
    assert (last.success, last.observation.done, last.observation.progress_pct) == (True, True, 100)


def test_a_wrong_value_action_type_or_cell_costs_five_hundredths_and_writes_nothing():
    env, seen = begun(MEDIUM)
    found = error(seen, "missing")
    attempts = {
        "wrong value": fix(found, "groceries"),
        "the error is of type missing": right(env, found) | {"action_type": "fix_type"},
        "no error there": right(env, found) | {"target_field": "product"},
    }
    for objection, action in attempts.items():
        step = env.step(action)
        assert step.components == {"wrong": -0.05}
        assert objection in step.observation.last_action_result
        assert step.observation.dataset == seen.dataset


def test_an_action_identical_to_any_earlier_one_costs_a_tenth():
    env, seen = begun(EASY)
    good, bad = right(env, seen.errors_found[0]), fix(seen.errors_found[1], "?")
    rewards = [env.step(action).reward for action in (good, bad, good, bad, bad)]
    assert rewards == approx([1 / 3, -0.05, -0.10, -0.10, -0.10])


def test_validate_and_skip_always_pay_nothing():
    env, _ = begun(EASY)
    steps = [env.step({"action_type": verb}) for verb in ("skip", "skip", "validate", "validate")]
    assert [step.reward for step in steps] == [0] * 4
    assert steps[-1].observation.last_action_result == "3 of 3 errors remain."


@pytest.mark.parametrize("verb", ["skip", "validate"])
def test_validate_and_skip_ignore_the_fields_that_they_do_not_take(verb):
    env, _ = begun(EASY)
    step = env.step({"action_type": verb, "target_row": "", "target_field": 0, "new_value": []})
    assert (step.reward, step.error) == (0, None)


def test_a_total_follows_from_the_visible_price_and_quantity():
    env, seen = begun(HARD)
    price, total = error(seen, "type", "price"), error(seen, "range", "total")
    row = env.step(right(env, price)).observation.dataset[price["row"]]
    assert env.step(fix(total, row["price"] * row["quantity"])).components == {"fix": 0.1}
    written = env.episode.table["total"][total["row"]]
    assert Decimal(written) == Decimal(str(row["price"])) * row["quantity"]


def test_a_fix_that_came_too_early_counts_when_sent_again_and_is_charged_as_a_repeat():
    env, seen = begun(HARD)
    total = right(env, error(seen, "range", "total"))
    early = env.step(total)
    assert (early.reward, "fix price first" in early.text) == (-0.05, True)
    env.step(right(env, error(seen, "type", "price")))
    step = env.step(total)
    assert (step.components, step.observation.errors_fixed) == ({"fix": 0.1, "repeat": -0.1}, 2)


@pytest.mark.parametrize(
    ("value", "taken"),
    [(5000, True), ("77777", True), (6000.0, True), (0, False), (1.5, False), ("x", False)],
)
def test_a_repeated_id_takes_any_unused_one(value, taken):
    env, seen = begun(MEDIUM)
    found = error(seen, "duplicate")
    assert env.step(fix(found, seen.dataset[0]["id"])).reward == -0.05
    assert env.step(fix(found, value)).reward == approx(1 / 6 if taken else -0.05)
    assert env.episode.grade().improvement == approx(1 / 5 if taken else 0)


@pytest.mark.parametrize("form", [float, str, "{}00".format])
def test_a_number_is_right_however_it_is_written(form):
    env, seen = begun(MEDIUM)
    action = right(env, error(seen, "type", "price"))
    assert env.step(action | {"new_value": form(action["new_value"])}).reward == approx(1 / 6)


def test_outcome_is_the_share_mended_less_the_steps_used():
    env, seen = begun(EASY, reward="outcome")
    step = env.step(right(env, seen.errors_found[0]))
    while not step.done:
        step = env.step("skip")
    assert step.components == approx({"improvement": 1 / 3, "step_cost": -0.05})
    assert not step.success


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"target_row": 5}, "unknown row; the rows are 0 to 4"),
        ({"target_row": -1}, "unknown row"),
        ({"target_row": "first"}, "target_row: Input should be a valid integer"),
        ({"target_row": None}, "fix_missing needs target_row"),
        ({"target_field": "phone"}, 'unknown column "phone"'),
        ({"target_field": None}, "fix_missing needs target_field"),
        ({"new_value": None}, "fix_missing needs new_value"),
        ({"new_value": "x" * 201}, "longer than 200 characters"),
        ({"new_value": ["x"]}, "new_value"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(change, cause):
    env, seen = begun(EASY)
    step = env.step(right(env, seen.errors_found[0]) | change)
    assert cause in step.observation.last_action_result
    assert (step.reward, step.observation.dataset) == (-0.05, seen.dataset)
