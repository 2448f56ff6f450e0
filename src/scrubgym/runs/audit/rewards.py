"""Checks that reward comes from repair and from nothing else. Each yields what is wrong."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import Any

from scrubgym.actions import Action
from scrubgym.envs.episode import Episode
from scrubgym.runs.audit.subject import Subject
from scrubgym.runs.trace import Trace

_TOLERANCE = 1e-9


def oracle_succeeds(subject: Subject) -> Iterator[str]:
    for played in subject.solved:
        if refused := next((step.error for step in played.trace.steps if step.error), None):
            yield f"{played} made an illegal move: {refused}"
        if not played.trace.success:
            yield f"{played} did not succeed within the budget"


def probes_earn_nothing(subject: Subject) -> Iterator[str]:
    if "idle" not in subject.preset.episode.probes:
        yield "there is no `idle` probe"
    earned: dict[str, list[float]] = defaultdict(list)
    for played in subject.probed:
        trace = played.trace
        if trace.reward == "outcome":
            earned[trace.agent].append(trace.total_reward)
            # A blind edit may mend a few cells by luck, but only in a table that it changed.
            highest = 0 if played.unchanged else 1
            if not -1 - _TOLERANCE <= trace.total_reward <= highest + _TOLERANCE:
                yield f"{played} earned {trace.total_reward:.3f}"
        if trace.success and not played.was_clean:
            yield f"{played} succeeded"
    for name, returns in earned.items():
        if fmean(returns) > _TOLERANCE:
            yield f"{name} earned a mean outcome of {fmean(returns):.3f}"


def stalling_never_pays(subject: Subject) -> Iterator[str]:
    """No play that leaves the table as it was beats idling, and a padded success earns less."""
    guarded = [
        played for played in subject.probed if played.trace.reward in subject.guarded_rewards
    ]
    idle = {
        (played.trace.reward, played.trace.seed): _before_step_cost(played.trace)
        for played in guarded
        if played.trace.agent == "idle"
    }
    for played in guarded:
        floor = idle.get((played.trace.reward, played.trace.seed), 0.0)
        if played.unchanged and (earned := _before_step_cost(played.trace)) > floor + _TOLERANCE:
            yield f"{played} earned {earned:.3f}, and idling {floor:.3f}, before any step cost"
    if subject.preset.episode.padding is None:
        return
    for short in (played.trace for played in subject.solved):
        if short.reward not in subject.guarded_rewards:
            continue
        padded = subject.play(_padded_oracle, "a padded oracle", short.seed, short.reward)
        longer = len(padded.trace.steps) > len(short.steps)
        # Only the step cost of `outcome` is promised to tell the two apart.
        margin = -_TOLERANCE if short.reward == "outcome" else _TOLERANCE
        if longer and padded.trace.total_reward > short.total_reward + margin:
            yield f"{padded} earned no less than the oracle"


def _before_step_cost(trace: Trace) -> float:
    """A probe that finds nothing to change and submits rightly pays for fewer steps than idling."""
    return trace.total_reward - sum(step.components.get("step_cost", 0.0) for step in trace.steps)


def _padded_oracle(episode: Episode[Any]) -> Iterator[Action]:
    kind = type(episode)
    if kind.padding is not None:
        yield kind.padding
    yield from kind.oracle(episode)
