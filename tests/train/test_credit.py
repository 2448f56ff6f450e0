import pytest

from scrubgym.runs.trace import Observed, Trace, TraceStep
from scrubgym.train.config import GrpoSettings
from scrubgym.train.credit import decisions


def episode(*moves, history=False):
    """From (observation, reply token, reward) for each step."""
    texts = [text for text, _, _ in moves]
    steps = [
        TraceStep.model_construct(action="", text=after, token_ids=(token,), reward=reward)
        for (_, token, reward), after in zip(moves, [*texts[1:], "end"], strict=True)
    ]
    start = Observed.model_construct(text=texts[0])
    return Trace.model_construct(start=start, steps=steps, instructions="play", history=history)


GROUP = [
    episode(("start", 1, 0.5), ("fork", 2, 0.0), ("good", 4, 1.0)),
    episode(("start", 1, 0.5), ("fork", 3, 0.0), ("bad", 4, 0.0)),
]


def advantages(group, **settings):
    found = decisions(group, GrpoSettings(steps=1, **settings))
    return {(d.prompt.text, *d.tokens): d.advantage for d in found}


def test_credit_goes_to_the_step_at_which_the_rollouts_parted():
    expected = {("fork", 2): 1 / 0.52, ("fork", 3): -1 / 0.52}
    assert advantages(GROUP, credit="forks") == pytest.approx(expected)


def test_an_observation_met_once_may_take_its_episodes_advantage():
    found = advantages(GROUP, credit="all")
    assert found["good", 4] == -found["bad", 4] == pytest.approx(1 / 0.52)
    assert ("start", 1) not in found


def test_what_was_earned_before_a_step_is_not_its_doing():
    group = [
        episode(("start", 1, 0.9), ("meet", 3, 0.1)),
        episode(("start", 2, 0.0), ("meet", 4, 0.2)),
    ]
    found = advantages(group, credit="forks")
    assert found["meet", 4] > 0 > found["start", 2]


def test_a_refused_reply_is_discouraged_even_if_every_rollout_gave_it():
    group = [episode(("start", 1, 0.0), ("again", 2, 1.0)) for _ in range(2)]
    for trace in group:
        trace.steps[0].error = "no such command"
    assert advantages(group, credit="forks") == {("start", 1): -0.5}


def test_with_a_discount_a_step_that_achieves_nothing_loses():
    group = [episode(("start", 1, 1.0)), episode(("start", 2, 0.0), ("later", 1, 1.0))]
    assert not advantages(group, credit="forks")
    found = advantages(group, credit="forks", discount=0.98)
    assert found == pytest.approx({("start", 1): 0.02 / 0.03, ("start", 2): -0.02 / 0.03})


def test_equal_returns_teach_nothing():
    assert not advantages([episode(("start", 1, 0.3)), episode(("start", 2, 0.3))])


def test_a_high_floor_leaves_out_what_only_saves_a_step():
    group = [episode(("start", 1, -0.0125)), episode(("start", 2, -0.025))]
    assert advantages(group, least_advantage=0.1)["start", 1] > 0.4
    assert not advantages(group, least_advantage=0.1, spread_floor=0.3)


def test_in_a_conversation_the_same_words_after_other_replies_are_another_state():
    def group(history):
        return [
            episode(("start", 1, 0.0), ("3 cells changed", 3, 1.0), history=history),
            episode(("start", 2, 0.0), ("3 cells changed", 4, 0.0), history=history),
        ]

    assert ("3 cells changed", 3) in advantages(group(False), credit="forks")
    assert set(advantages(group(True), credit="forks")) == {("start", 1), ("start", 2)}
