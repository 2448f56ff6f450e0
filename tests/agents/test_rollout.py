import pytest

import scrubgym
from scrubgym.agents.base import Reply, Scripted
from scrubgym.envs.environment import OutOfTurn
from scrubgym.errors import ScrubgymError
from scrubgym.runs.rollout import Rollout, follow, replay, rollout


def test_an_errored_or_abandoned_episode_is_closed():
    errored, abandoned = (Rollout(scrubgym.make("null_hunter"), "", 0) for _ in range(2))
    errored.play(Reply("", failure="no answer"))
    with pytest.raises(ZeroDivisionError):
        list(rollout([abandoned], Scripted(lambda *_: 1 / 0)))
    for episode in (errored, abandoned):
        with pytest.raises(OutOfTurn, match="reset first"):
            episode.env.step("done")
    assert errored.trace().failure == "no answer"


def test_a_replay_that_differs_names_other_detectors_as_the_cause():
    env = scrubgym.make("repair_easy")
    trace = follow(env, lambda _: iter(["apply 1", "submit"]), "script", 0)
    trace.detectors = "earlier"
    assert replay(trace, env).steps == trace.steps
    trace.steps[0].text = "other findings"
    with pytest.warns(UserWarning, match=r"other detectors \(earlier, now "):
        replay(trace, env)
    trace.steps.pop()
    with pytest.raises(ScrubgymError, match=r"other detectors.*ran out of actions"):
        replay(trace, env)
