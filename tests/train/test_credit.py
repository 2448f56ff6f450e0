import pytest

from scrubgym.runs.trace import Trace, TraceStep, View
from scrubgym.train.credit import decisions


def episode(*moves):
    """From (observation, reply token, reward) for each step."""
    texts = [text for text, _, _ in moves]
    steps = [
        TraceStep.model_construct(text=after, token_ids=(token,), reward=reward)
        for (_, token, reward), after in zip(moves, [*texts[1:], "end"], strict=True)
    ]
    return Trace.model_construct(start=View.model_construct(text=texts[0]), steps=steps)


GROUP = [
    episode(("start", 1, 0.5), ("fork", 2, 0.0), ("good", 4, 1.0)),
    episode(("start", 1, 0.5), ("fork", 3, 0.0), ("bad", 4, 0.0)),
]


def advantages(group, forks_only):
    return {(d.text, *d.tokens): d.advantage for d in decisions(group, forks_only)}


def test_credit_goes_to_the_step_at_which_the_rollouts_parted():
    expected = {("fork", 2): 1 / 0.52, ("fork", 3): -1 / 0.52}
    assert advantages(GROUP, forks_only=True) == pytest.approx(expected)


def test_an_observation_met_once_may_take_its_episodes_advantage():
    found = advantages(GROUP, forks_only=False)
    assert found["good", 4] == -found["bad", 4] == pytest.approx(1 / 0.52)
    assert ("start", 1) not in found


def test_what_was_earned_before_a_step_is_not_its_doing():
    group = [
        episode(("start", 1, 0.9), ("meet", 3, 0.1)),
        episode(("start", 2, 0.0), ("meet", 4, 0.2)),
    ]
    found = advantages(group, forks_only=True)
    assert found["meet", 4] > 0 > found["start", 2]


def test_a_refused_reply_is_discouraged_even_if_every_rollout_gave_it():
    group = [episode(("start", 1, 0.0), ("again", 2, 1.0)) for _ in range(2)]
    for trace in group:
        trace.steps[0].error = "no such command"
    assert advantages(group, forks_only=True) == {("start", 1): -0.5}


def test_with_a_discount_a_step_that_achieves_nothing_loses():
    group = [episode(("start", 1, 1.0)), episode(("start", 2, 0.0), ("later", 1, 1.0))]
    assert not decisions(group, True)
    found = {d.tokens: d.advantage for d in decisions(group, True, discount=0.98)}
    assert found == pytest.approx({(1,): 0.02 / 0.03, (2,): -0.02 / 0.03})


def test_equal_returns_teach_nothing():
    assert not decisions([episode(("start", 1, 0.3)), episode(("start", 2, 0.3))], False)
