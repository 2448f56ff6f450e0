"""From episodes to one row per task and agent."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from pydantic import BaseModel, ConfigDict

from scrubgym.agents.conversation import FinishReason, describe_incomplete
from scrubgym.envs.episode import Preset
from scrubgym.envs.registry import NOT_HELD_OUT
from scrubgym.runs.statistics import Interval, mean_interval, pass_at, rate_interval
from scrubgym.runs.trace import Trace

Key = tuple[str, str, int, int]
"""Task, agent, seed and sample."""

_SHARE = "share/"
"""Begins the name of a metric that gives the share restored of one kind of incident."""


@dataclass(frozen=True)
class Figures:
    """The little of a trace that a summary needs."""

    key: Key
    reward: str
    total_reward: float
    success: bool
    steps: int
    metrics: Mapping[str, float]
    failure: str | None
    origin: str | None = None
    incomplete_replies: Counter[FinishReason] = field(default_factory=Counter)

    @property
    def outcome(self) -> float:
        """The `outcome` reward, whichever reward was paid."""
        return self.metrics.get("outcome", self.total_reward)

    @classmethod
    def of(cls, trace: Trace) -> "Figures":
        key = (trace.task, trace.agent, trace.seed, trace.sample)
        figures = trace.total_reward, trace.success, len(trace.steps), trace.metrics
        return cls(
            key, trace.reward, *figures, trace.failure, trace.origin, trace.incomplete_replies()
        )


class Difference(BaseModel):
    """This agent less another, on the seeds that both finished."""

    seeds: int
    mean_return: float
    return_interval: Interval | None
    success_rate: float
    success_interval: Interval | None
    outcome: float | None = None
    outcome_interval: Interval | None = None


class Estimate(BaseModel):
    """A mean over some of a row's seeds."""

    seeds: int
    mean: float
    interval: Interval | None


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
    outcome_interval: Interval | None = None
    by_kind: dict[str, Estimate] = {}
    """For each kind of incident, the share of its cells that were restored."""
    by_table: dict[str, Estimate] = {}
    """For each table or domain, the `outcome`."""
    incomplete_replies: dict[FinishReason, int] = {}
    """By finish reason, the model's replies that were cut off, filtered or refused."""
    held_out: bool = True
    """False for a task on one table, whose test instances share their rows with train's."""


_BySeed = Mapping[int, Sequence[Figures]]


def summarise(
    scores: Iterable[Figures],
    tasks: Sequence[str],
    agents: Sequence[str],
    not_held_out: Collection[str] = (),
) -> list[Row]:
    """The same rows, to the last digit, in whatever order the episodes ended."""
    played: dict[tuple[str, str], list[Figures]] = defaultdict(list)
    for score in sorted(scores, key=lambda score: score.key):
        played[score.key[:2]].append(score)
    rows = []
    for task in tasks:
        present = {agent: _by_seed(played[task, agent]) for agent in agents if played[task, agent]}
        for agent, mine in present.items():
            others = ((name, _difference(mine, theirs)) for name, theirs in present.items())
            versus = {name: gap for name, gap in others if gap and name != agent}
            context = {"versus": versus, "held_out": task not in not_held_out}
            rows.append(_row(played[task, agent], mine).model_copy(update=context))
    return rows


def caveats(rows: Sequence[Row], presets: Mapping[str, Preset]) -> Iterator[str]:
    """Why some of these figures may mislead. `presets` need hold only the registered tasks."""
    farmable = {
        row.task: None
        for row in rows
        if row.reward == "classic" and row.task in presets and presets[row.task].episode.farmable
    }
    if farmable:
        yield (
            f"the classic reward of {', '.join(farmable)} can be earned without repairing: "
            "compare and train by outcome (--reward outcome)"
        )
    for row in rows:
        if row.incomplete_replies:
            yield f"{row.agent} on {row.task}: {describe_incomplete(row.incomplete_replies)}"
    for task in dict.fromkeys(row.task for row in rows if not row.held_out):
        yield f"{task}: {NOT_HELD_OUT}"


def _by_seed(scores: Iterable[Figures]) -> _BySeed:
    seeds: dict[int, list[Figures]] = defaultdict(list)
    for score in scores:
        if score.failure is None:
            seeds[score.key[2]].append(score)
    return seeds


def _means(seeds: _BySeed, figure: str) -> dict[int, float]:
    """For each seed, the mean over its samples of one attribute of their scores."""
    return {seed: fmean(getattr(s, figure) for s in samples) for seed, samples in seeds.items()}


def _breakdown(
    seeds: _BySeed, figures: Callable[[Figures], Mapping[str, float]]
) -> dict[str, Estimate]:
    """The mean of each named figure, over the seeds whose episodes have it."""
    values: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for seed, samples in seeds.items():
        for score in samples:
            for name, value in figures(score).items():
                values[name][seed].append(value)
    estimates = {}
    for name in sorted(values):
        means = [fmean(samples) for samples in values[name].values()]
        estimates[name] = Estimate(
            seeds=len(means), mean=fmean(means), interval=mean_interval(means)
        )
    return estimates


def _shares(score: Figures) -> dict[str, float]:
    metrics = score.metrics.items()
    return {name.removeprefix(_SHARE): x for name, x in metrics if name.startswith(_SHARE)}


def _outcome_of_origin(score: Figures) -> dict[str, float]:
    return {} if score.origin is None else {score.origin: score.outcome}


def _row(played: Sequence[Figures], seeds: _BySeed) -> Row:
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
    returns = list(_means(seeds, "total_reward").values())
    rate = fmean(_means(seeds, "success").values())
    tries = [(len(samples), sum(s.success for s in samples)) for samples in seeds.values()]
    graded = dict.fromkeys(name for score in scored for name in score.metrics)
    names = [name for name in graded if not name.startswith(_SHARE)]
    metrics = {n: fmean(s.metrics[n] for s in scored if n in s.metrics) for n in names}
    estimates = {
        "success_rate": rate,
        "success_interval": rate_interval(rate, len(seeds)),
        "mean_return": fmean(returns),
        "return_interval": mean_interval(returns),
        "outcome_interval": mean_interval(list(_means(seeds, "outcome").values())),
        "incomplete_replies": sum((s.incomplete_replies for s in scored), Counter[FinishReason]()),
        "by_kind": _breakdown(seeds, _shares),
        "by_table": _breakdown(seeds, _outcome_of_origin),
        "mean_steps": fmean(score.steps for score in scored),
        "pass_at": {
            k: fmean(pass_at(k, *counted) for counted in tries) for k in range(1, min(tries)[0] + 1)
        },
    }
    return Row.model_validate(metrics | dict(counts) | estimates)


def _difference(mine: _BySeed, theirs: _BySeed) -> Difference | None:
    if not (shared := [seed for seed in mine if seed in theirs]):
        return None

    def gaps(figure: str) -> list[float]:
        own, other = _means(mine, figure), _means(theirs, figure)
        return [own[seed] - other[seed] for seed in shared]

    returns, successes, outcomes = gaps("total_reward"), gaps("success"), gaps("outcome")
    return Difference(
        seeds=len(shared),
        mean_return=fmean(returns),
        return_interval=mean_interval(returns),
        success_rate=fmean(successes),
        success_interval=mean_interval(successes),
        outcome=fmean(outcomes),
        outcome_interval=mean_interval(outcomes),
    )
