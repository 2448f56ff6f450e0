"""From episodes to one row per task and agent."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from pydantic import BaseModel, ConfigDict

from scrubgym.runs.statistics import Interval, mean_interval, pass_at, rate_interval
from scrubgym.runs.trace import Trace

Key = tuple[str, str, int, int]
"""Task, agent, seed and sample."""


@dataclass(frozen=True)
class Score:
    """The little of a trace that a summary needs."""

    key: Key
    reward: str
    total_reward: float
    success: bool
    steps: int
    metrics: Mapping[str, float]
    failure: str | None

    @classmethod
    def of(cls, trace: Trace) -> "Score":
        key = (trace.task, trace.agent, trace.seed, trace.sample)
        figures = trace.total_reward, trace.success, len(trace.steps), trace.metrics
        return cls(key, trace.reward, *figures, trace.failure)


class Difference(BaseModel):
    """This agent less another, on the seeds that both finished."""

    seeds: int
    mean_return: float
    return_interval: Interval | None
    success_rate: float
    success_interval: Interval | None


class Row(BaseModel):
    """The means of the grader's figures (`outcome`, `f1`, ...) stand beside these fields.

    Errored episodes are counted, and left out of everything else.
    """

    model_config = ConfigDict(extra="allow")

    task: str
    agent: str
    reward: str
    episodes: int
    errored: int
    failure: str | None = None
    success_rate: float | None = None
    success_interval: Interval | None = None
    mean_return: float | None = None
    return_interval: Interval | None = None
    mean_steps: float | None = None
    pass_at: dict[int, float] = {}
    versus: dict[str, Difference] = {}


_BySeed = Mapping[int, Sequence[Score]]


def summarise(scores: Iterable[Score], tasks: Sequence[str], agents: Sequence[str]) -> list[Row]:
    """The same rows, to the last digit, in whatever order the episodes ended."""
    played: dict[tuple[str, str], list[Score]] = defaultdict(list)
    for score in sorted(scores, key=lambda score: score.key):
        played[score.key[:2]].append(score)
    rows = []
    for task in tasks:
        present = {agent: _by_seed(played[task, agent]) for agent in agents if played[task, agent]}
        for agent, mine in present.items():
            others = ((name, _difference(mine, theirs)) for name, theirs in present.items())
            versus = {name: gap for name, gap in others if gap and name != agent}
            rows.append(_row(played[task, agent], mine).model_copy(update={"versus": versus}))
    return rows


def _by_seed(scores: Iterable[Score]) -> _BySeed:
    seeds: dict[int, list[Score]] = defaultdict(list)
    for score in scores:
        if score.failure is None:
            seeds[score.key[2]].append(score)
    return seeds


def _returns(seeds: _BySeed) -> dict[int, float]:
    return {seed: fmean(s.total_reward for s in samples) for seed, samples in seeds.items()}


def _successes(seeds: _BySeed) -> dict[int, float]:
    return {seed: fmean(s.success for s in samples) for seed, samples in seeds.items()}


def _row(played: Sequence[Score], seeds: _BySeed) -> Row:
    scored = [score for samples in seeds.values() for score in samples]
    task, agent, *_ = played[0].key
    counts = Row(
        task=task,
        agent=agent,
        reward=played[0].reward,
        episodes=len(scored),
        errored=len(played) - len(scored),
        failure=next((score.failure for score in played if score.failure), None),
    )
    if not scored:
        return counts
    returns, rate = list(_returns(seeds).values()), fmean(_successes(seeds).values())
    tries = [(len(samples), sum(s.success for s in samples)) for samples in seeds.values()]
    names = dict.fromkeys(name for score in scored for name in score.metrics)
    metrics = {n: fmean(s.metrics[n] for s in scored if n in s.metrics) for n in names}
    estimates = {
        "success_rate": rate,
        "success_interval": rate_interval(rate, len(seeds)),
        "mean_return": fmean(returns),
        "return_interval": mean_interval(returns),
        "mean_steps": fmean(score.steps for score in scored),
        "pass_at": {
            k: fmean(pass_at(k, *counted) for counted in tries) for k in range(1, min(tries)[0] + 1)
        },
    }
    return Row.model_validate(metrics | dict(counts) | estimates)


def _difference(mine: _BySeed, theirs: _BySeed) -> Difference | None:
    if not (shared := [seed for seed in mine if seed in theirs]):
        return None
    returns = _gaps(_returns(mine), _returns(theirs), shared)
    successes = _gaps(_successes(mine), _successes(theirs), shared)
    return Difference(
        seeds=len(shared),
        mean_return=fmean(returns),
        return_interval=mean_interval(returns),
        success_rate=fmean(successes),
        success_interval=mean_interval(successes),
    )


def _gaps(mine: Mapping[int, float], theirs: Mapping[int, float], seeds: list[int]) -> list[float]:
    return [mine[seed] - theirs[seed] for seed in seeds]
