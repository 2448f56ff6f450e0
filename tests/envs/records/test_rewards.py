import pytest
from pytest import approx

from scrubgym.envs.records.rewards import final_terms
from tests.envs.records.actions import AGES, COPY, NAMES, NO_OP, SITE, TIER, action, drop

ALL = (NAMES, AGES, TIER, SITE, COPY)


def played(env, *actions):
    return [env.step(sent) for sent in actions][-1]


@pytest.mark.parametrize(
    ("sent", "terms"),
    [
        (AGES, {"fixed": 0.20}),
        (NAMES, {"fixed": 0.10}),
        (TIER, {"fixed": 0.10}),
        (action("standardize_format", "name", "uppercase"), {"changed": 0.05}),
        (AGES | {"value": 500}, {"changed": 0.05}),
        (AGES | {"condition": "age > 999"}, {}),
        (NO_OP, {}),
        (AGES | {"value": -1, "condition": "id == 1"}, {"new_issues": -0.20}),
        (action("convert_type", "id", "str"), {"new_issues": -0.20}),
    ],
)
def test_a_step_is_paid_by_the_issues_that_it_fixes_and_makes(small, sent, terms):
    assert small()[0].step(sent).components == terms


def test_the_same_action_costs_a_tenth_from_the_third_time_running(small):
    env, _ = small()
    sent = (AGES, AGES, AGES, AGES, NO_OP, AGES, AGES, "?", AGES)
    assert [env.step(one).reward for one in sent] == [0.20, 0, -0.10, -0.10, 0, 0, 0, 0, 0]


def test_the_score_weighs_cell_accuracy_by_length_and_adds_the_schema_score(small):
    # Of 25 cells 6 differ: " GOLD" does not, once trimmed and in lower case.
    env, seen = small(as_text=["id"])
    assert seen.score_so_far == round(0.7 * 19 / 25 * 5 / 6 + 0.3 * 1 / 2, 4) == 0.5933
    scores = [
        env.step(sent).observation.score_so_far
        for sent in (COPY, action("convert_type", "id", "int"), AGES, drop(1))
    ]
    assert scores == [0.682, 0.832, 0.916, 0.776]


@pytest.mark.parametrize(
    ("score", "steps", "bonus"),
    [
        (0.95, 10, 0.30),
        (1, 11, 0.15),
        (1, 15, 0.15),
        (1, 16, 0.05),
        (0.94, 1, 0.05),
        (0.8, 20, 0.05),
    ],
)
def test_the_final_bonus_depends_on_the_score_and_the_budget_used(score, steps, bonus):
    assert final_terms(score, steps, budget=20) == {"completion": bonus}


def test_it_ends_with_the_bonus_when_no_issue_is_left(small):
    step = played(small()[0], *ALL)
    assert step.components == {"fixed": 0.10, "completion": 0.30}
    assert (step.stop, step.success, step.observation.score_so_far) == ("finished", True, 1)


def test_a_score_under_four_fifths_earns_no_bonus(small):
    step = played(small()[0], *[NO_OP, "?"] * 10)
    assert (step.stop, step.observation.score_so_far, step.reward) == ("out_of_budget", 0.7433, 0)


@pytest.mark.parametrize(
    ("actions", "improvement", "success"),
    [
        (ALL, 1, True),
        ((NAMES, AGES | {"value": 31}, TIER, SITE, COPY), 4 / 5, False),
        ((NAMES | {"value": "Unknown"}, AGES, TIER, SITE, COPY), 4 / 5, False),
        ((AGES | {"condition": "id == 5"}, *ALL), 1 - 1 / 8, False),
        ((NAMES, AGES, TIER, drop(5), COPY), 4 / 5 - 4 / 8, False),
    ],
    ids=["all mended", "not the default", "letter case", "a cell damaged", "a record deleted"],
)
def test_outcome_is_the_mean_share_mended_by_kind_less_damage(small, actions, improvement, success):
    step = played(small("outcome")[0], *actions)
    assert (step.observation.issues, step.success) == ([], success)
    assert step.components == approx(
        {"improvement": improvement, "step_cost": -0.05 * len(actions) / 20}
    )


def test_stalling_adds_to_the_classic_return_and_takes_from_the_outcome(small):
    away = [AGES | {"value": 500 + turn} for turn in range(4)]

    def earned(reward, *actions):
        env, _ = small(reward)
        return sum(env.step(sent).reward for sent in actions)

    assert earned("classic", *ALL) == approx(0.90)
    assert earned("classic", *away, *ALL) == approx(0.90 + 4 * 0.05)
    assert earned("outcome", *away, *ALL) == approx(earned("outcome", *ALL) - 4 * 0.05 / 20)
