import json

import pytest

from scrubgym.envs.curriculum import Curriculum
from scrubgym.errors import ScrubgymError

LEVELS = ["easy", "medium", "hard"]


def after(results, **settings):
    curriculum = Curriculum(LEVELS, **settings)
    for success in results:
        curriculum.record(success)
    return curriculum


@pytest.mark.parametrize(
    ("results", "task"),
    [
        ([True] * 19, "easy"),
        ([False] * 6 + [True] * 14, "medium"),
        ([False] * 7 + [True] * 13, "easy"),
        ([False] * 50 + [True] * 14, "medium"),
        ([True] * 39, "medium"),
        ([True] * 100, "hard"),
    ],
)
def test_it_moves_up_at_70_percent_of_the_last_20_episodes(results, task):
    assert after(results).task == task


def test_both_figures_are_settings():
    assert after([True, False], threshold=0.5, window=2).task == "medium"


def test_late_episodes_of_an_earlier_level_do_not_count():
    curriculum = after([True], window=1)
    assert not curriculum.record(True, task="easy")
    assert curriculum.record(True, task="medium")


def test_a_restored_curriculum_carries_on_where_it_was():
    restored = Curriculum(LEVELS)
    restored.restore(json.loads(json.dumps(after([True] * 39).state())))
    assert restored.task == "medium"
    assert restored.record(True)


def test_the_state_of_another_curriculum_is_refused():
    with pytest.raises(ScrubgymError, match="'easy' is not in this curriculum"):
        Curriculum(["other"]).restore(after([]).state())


@pytest.mark.parametrize("settings", [{"threshold": 70}, {"window": 0}])
def test_senseless_settings_are_refused(settings):
    with pytest.raises(ScrubgymError, match=next(iter(settings))):
        Curriculum(LEVELS, **settings)
