import json
from dataclasses import replace
from itertools import count

import pytest

import scrubgym
from scrubgym.envs.episode import Grade, Move
from scrubgym.envs.registry import find, presets
from scrubgym.envs.repair.episode import RepairEpisode

SOUND = find("repair_easy")


class PaysForNothing(RepairEpisode):
    def grade(self):
        honest = super().grade()
        return replace(honest, improvement=0.5 + honest.improvement / 2)


class PassesUntouchedTables(RepairEpisode):
    def grade(self):
        return replace(super().grade(), success=True)


class PaysPerStep(RepairEpisode):
    rewards = ("outcome", "classic")

    def act(self, action):
        return replace(super().act(action), classic={"undo": 0.1 * (action.message == "undo")})


class CannotBeSolved(RepairEpisode):
    def grade(self):
        return Grade(super().grade().improvement, success=False)


class CountsTheFaults(RepairEpisode):
    def observe(self):
        hint = f"{len(self.truth.faults)} faults"
        return super().observe().model_copy(update={"brief": hint})


class ChokesOnNumbers(RepairEpisode):
    def act(self, action):
        if action.message.startswith("apply "):
            int(action.message.split(" ")[1])
        return super().act(action)


class RefusesForFree(RepairEpisode):
    def refuse(self, message):
        super().refuse(message)
        return Move(cost=0 if "no command found" in message else 1)


class RemembersOtherEpisodes(RepairEpisode):
    begun = count()

    def __init__(self, task, truth):
        super().__init__(task, truth)
        self.bench.result = f"episode {next(self.begun)}"


def ignoring_the_split(draw):
    return SOUND.build(replace(draw, split="train"))


def failures(preset):
    return {check.name for check in scrubgym.audit(preset, 1, search=0).checks if not check.passed}


@pytest.mark.parametrize("task", presets())
def test_every_registered_task_passes(task):
    report = scrubgym.audit(task, seeds=1, search=0)
    assert [check for check in report.checks if not check.passed] == []
    earned = report.earnings["outcome"]
    assert earned["oracle"] > 0 >= earned["idle"]


@pytest.mark.parametrize(
    ("episode", "check"),
    [
        (PaysForNothing, "probes"),
        (PassesUntouchedTables, "probes"),
        (PaysPerStep, "stalling"),
        (CannotBeSolved, "oracle"),
        (CountsTheFaults, "leak"),
        (ChokesOnNumbers, "garbage"),
        (RefusesForFree, "garbage"),
    ],
)
def test_a_broken_environment_fails_the_check_that_concerns_it(episode, check):
    assert failures(replace(SOUND, episode=episode)) == {check}


def test_a_probe_that_changes_nothing_may_save_steps_by_submitting():
    class SubmitsAtOnce(RepairEpisode):
        probes = {**RepairEpisode.probes, "submit": lambda _: iter(["submit"])}  # noqa: RUF012

    assert not failures(replace(SOUND, episode=SubmitsAtOnce))


def test_an_environment_that_does_not_repeat_fails():
    assert "replay" in failures(replace(SOUND, episode=RemembersOtherEpisodes))


def test_splits_that_share_instances_fail():
    assert failures(replace(SOUND, build=ignoring_the_split)) == {"splits"}


def test_the_search_finds_a_blind_script_that_repairs():
    report = scrubgym.audit("task_0_tutorial", seeds=4, search=10)
    assert report.blind.success_rate == report.heuristic.success_rate == 1
    env = scrubgym.make("task_0_tutorial")
    env.reset(3, "test")
    assert [env.step(action) for action in report.blind.actions][-1].success


def test_a_script_that_fits_only_its_train_instances_earns_little():
    report = scrubgym.audit("easy_missing_values", seeds=2, search=6)
    assert report.blind.actions
    assert report.blind.outcome < 0.5 < report.heuristic.outcome


def test_the_command_reports_what_stalling_earns_under_the_classic_reward(cli):
    result = cli("audit", "--task", "null_hunter", "--seeds", 1, "--json")
    (report,) = json.loads(result.stdout)
    assert (result.returncode, report["passed"]) == (0, True)
    assert {"idle", "oracle"} <= set(report["earnings"]["classic"])
