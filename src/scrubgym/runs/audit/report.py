"""Runs every check on a task, and gathers the verdicts."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from statistics import fmean

from pydantic import BaseModel, computed_field

from scrubgym.envs.environment import Environment
from scrubgym.envs.episode import Preset
from scrubgym.envs.registry import find
from scrubgym.errors import ScrubgymError
from scrubgym.runs.audit import garbage, integrity, rewards
from scrubgym.runs.audit.blind import (
    BlindScript,
    Performance,
    best_blind_script,
    heuristic_performance,
)
from scrubgym.runs.audit.subject import Subject

_CHECKS: dict[str, Callable[[Subject], Iterator[str]]] = {
    "oracle": rewards.oracle_succeeds,
    "probes": rewards.probes_earn_nothing,
    "stalling": rewards.stalling_never_pays,
    "replay": integrity.traces_replay,
    "splits": integrity.splits_are_disjoint,
    "leak": integrity.truth_stays_hidden,
    "garbage": garbage.garbage_never_raises,
}
_NOT_FOR_PAIRS = ("oracle", "splits")


class Check(BaseModel):
    name: str
    passed: bool
    problems: list[str]


class Report(BaseModel):
    task: str
    checks: list[Check]
    earnings: dict[str, dict[str, float]]
    """By reward, the mean return of each probe and of the oracle."""
    blind: BlindScript | None = None
    """The best fixed sequence of actions that a search found. It fails no check."""
    heuristic: Performance | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)


def audit(task: str | Preset | Environment, seeds: int = 3, search: int = 20) -> Report:
    """Audits a registered task, or your own preset or environment, on its first test seeds.

    `search` is how many blind scripts to try, once the checks have passed.
    """
    if seeds < 1:
        raise ScrubgymError("the audit needs at least one seed")
    preset = find(task) if isinstance(task, str) else task
    preset = preset.preset if isinstance(preset, Environment) else preset
    subject = Subject(preset, range(1 if preset.fixed else seeds))
    names = [name for name in _CHECKS if not (preset.fixed and name in _NOT_FOR_PAIRS)]
    checks = [_run(name, subject) for name in names]
    report = Report(task=preset.id, checks=checks, earnings=_earnings(subject))
    if report.passed and search > 0:
        report.blind = best_blind_script(subject, search)
        report.heuristic = heuristic_performance(subject)
    return report


def _run(name: str, subject: Subject) -> Check:
    try:
        problems = list(_CHECKS[name](subject))
    except Exception as error:  # A broken environment is what the audit is for.
        problems = [f"raised {error!a:.200}"]
    return Check(name=name, passed=not problems, problems=problems)


def _earnings(subject: Subject) -> dict[str, dict[str, float]]:
    returns: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    # Only what the checks could play without raising is cached on the subject.
    for played in (p for name in ("probed", "solved") for p in vars(subject).get(name, ())):
        returns[played.trace.reward][played.trace.agent].append(played.trace.total_reward)
    return {
        reward: {name: fmean(values) for name, values in by_name.items()}
        for reward, by_name in returns.items()
    }
