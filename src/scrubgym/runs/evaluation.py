"""Evaluation: plays a plan into a run folder, skipping what the folder already holds."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from threading import Condition
from uuid import UUID, uuid4

from cachetools import LRUCache, cached

from scrubgym.agents.base import Agent
from scrubgym.agents.models import load_model_agent, weights_digest
from scrubgym.envs.curriculum import Curriculum
from scrubgym.envs.environment import Environment
from scrubgym.envs.episode import Preset
from scrubgym.envs.registry import Source, by_id
from scrubgym.errors import ScrubgymError
from scrubgym.runs.folder import RunFolder
from scrubgym.runs.plan import Plan
from scrubgym.runs.rollout import Rollout, follow, rollout
from scrubgym.runs.roster import BUILT_IN, ORACLE, check_name, is_model, load_agent
from scrubgym.runs.summary import Figures, Key, Row, summarise
from scrubgym.runs.trace import Trace
from scrubgym.runs.workers import Workers

Progress = Callable[[int, int], None]
"""Called with the episodes done and the episodes in all."""

_SCRIPTED_SEEDS_PER_JOB = 5
_MODEL_SEEDS_PER_JOB = 256


@dataclass(frozen=True)
class _Job:
    plan: Plan
    source: Source
    task: str
    agent: str
    episodes: tuple[tuple[int, int], ...]
    """Seed and sample."""


def evaluate(
    plan: Plan, out: Path, workers: Workers | None = None, progress: Progress | None = None
) -> list[Row]:
    """Errored episodes stay out of the scores, and the next call plays them again."""
    sources = tuple(dict.fromkeys(plan.sources))
    built = {source: source.preset() for source in sources}
    presets = by_id(built.values())
    sources = tuple({preset.id: source for source, preset in built.items()}.values())
    agents = tuple(dict.fromkeys(plan.agents))
    plan = plan.model_copy(update={"sources": sources, "agents": agents})
    _check(plan, presets)
    plan = _pinned(plan, presets)
    folder, total = RunFolder(out), plan.episode_count
    with folder.recording(plan) as store:
        stored = (Figures.of(trace) for trace in folder.traces())
        scores = {score.key: score for score in stored if score.failure is None}
        schedule = _follow_curriculum if plan.curriculum else _sweep
        # A curriculum picks each job from the results so far, so its jobs cannot run side by side.
        workers = workers if workers and not plan.curriculum else Workers()
        for line, score in workers.run(partial(_play, uuid4()), schedule(plan, presets, scores)):
            store(line)
            scores[score.key] = score
            if progress:
                progress(len(scores), total)
        one_table = [task for task, preset in presets.items() if not preset.held_out]
        rows = summarise(scores.values(), list(presets), agents, one_table)
        folder.write_summary(rows)
    return rows


def _check(plan: Plan, presets: Mapping[str, Preset]) -> None:
    """A task skips a scripted agent that it does not have. One that no task has is a mistake."""
    for agent in plan.agents:
        if agent not in BUILT_IN and not any(plan.plays(agent, p) for p in presets.values()):
            check_name(agent, next(iter(presets.values())))
    if plan.curriculum:
        for preset in presets.values():
            for agent in plan.agents:
                check_name(agent, preset)
    if not _episode_count(plan, presets):
        if plan.agents == (ORACLE,):
            raise ScrubgymError("a real pair has no oracle: choose another agent")
        raise ScrubgymError(f"no task has the agent {' or '.join(plan.agents)}: choose another")


def _pinned(plan: Plan, presets: Mapping[str, Preset]) -> Plan:
    """The plan with all that its scores depend on, so that it cannot resume once that changes."""
    digests = zip(presets, (source.digest() for source in plan.sources), strict=True)
    versions = (preset.episode.detectors for preset in presets.values())
    pins = {
        "instances": {task: _first_instance(plan, preset) for task, preset in presets.items()},
        "files": {task: files for task, files in digests if files},
        "weights": {agent: digest for agent in plan.agents if (digest := weights_digest(agent))},
        "detectors": next(filter(None, versions), None),
        "total": _episode_count(plan, presets),
    }
    return plan.model_copy(update=pins)


def _episode_count(plan: Plan, presets: Mapping[str, Preset]) -> int:
    seeds = [
        [len(plan.seeds(preset)) * plan.plays(agent, preset) for agent in plan.agents]
        for preset in presets.values()
    ]
    return plan.samples * sum(map(sum, seeds[:1] if plan.curriculum else seeds))


def _first_instance(plan: Plan, preset: Preset) -> str:
    with Environment(preset, plan.reward) as env:
        env.reset(plan.first_seed, plan.split)
        return f"{preset.version}:{env.identity.content_hash}"


def _sweep(
    plan: Plan, presets: Mapping[str, Preset], done: Mapping[Key, Figures]
) -> Iterator[_Job]:
    """Scripted agents take turns on a few seeds, while those instances are still cached.

    A model plays all its tasks before the next is loaded.
    """
    scripted = [agent for agent in plan.agents if not is_model(agent)]
    rounds = [(scripted, _SCRIPTED_SEEDS_PER_JOB)]
    rounds += [([agent], _MODEL_SEEDS_PER_JOB) for agent in plan.agents if is_model(agent)]
    for agents, size in rounds:
        for task, preset in presets.items():
            seeds = plan.seeds(preset)
            for start in range(0, len(seeds), size):
                for agent in (agent for agent in agents if plan.plays(agent, preset)):
                    yield from _missing(plan, task, agent, seeds[start : start + size], done)


def _follow_curriculum(
    plan: Plan, presets: Mapping[str, Preset], done: Mapping[Key, Figures]
) -> Iterator[_Job]:
    for agent in plan.agents:
        curriculum = Curriculum(list(presets))
        for seed in plan.seeds(presets[curriculum.task]):
            task = curriculum.task
            yield from _missing(plan, task, agent, [seed], done)
            scores = [done[task, agent, seed, sample] for sample in range(plan.samples)]
            if any(score.failure is not None for score in scores):
                break  # The level of every later seed depends on this one.
            for score in scores:
                curriculum.record(score.success, task)


def _missing(
    plan: Plan, task: str, agent: str, seeds: Iterable[int], done: Mapping[Key, Figures]
) -> Iterator[_Job]:
    wanted = ((seed, sample) for seed in seeds for sample in range(plan.samples))
    if episodes := tuple(episode for episode in wanted if (task, agent, *episode) not in done):
        yield _Job(plan, plan.sources[list(plan.instances).index(task)], task, agent, episodes)


def _play(evaluation: UUID, job: _Job) -> Iterator[tuple[str, Figures]]:
    plan, split = job.plan, job.plan.split
    preset = _preset(job.source, plan.files.get(job.task), evaluation)
    traces: Iterable[Trace]
    if job.agent == ORACLE:
        env = Environment(preset, plan.reward)
        oracle = preset.episode.oracle
        traces = (
            follow(env, oracle, ORACLE, seed, split, sample, plan.history)
            for seed, sample in job.episodes
        )
    else:
        episodes = (
            Rollout(Environment(preset, plan.reward), job.agent, seed, split, sample, plan.history)
            for seed, sample in job.episodes
        )
        if is_model(job.agent):
            traces = rollout(episodes, _model(job.agent, plan, evaluation))
        else:
            traces = rollout(episodes, load_agent(job.agent, preset))
    for trace in traces:
        yield trace.model_dump_json(), Figures.of(trace)


@cached(LRUCache(1), key=lambda name, _, evaluation: (name, evaluation), condition=Condition())
def _model(name: str, plan: Plan, _evaluation: UUID) -> Agent:
    """By the next evaluation, the same name may stand for other weights or another endpoint."""
    return load_model_agent(
        name, plan.temperature, max_tokens=plan.max_tokens, extra_body=plan.extra_body
    )


@lru_cache(maxsize=4)
def _preset(source: Source, digest: str | None, _evaluation: UUID) -> Preset:
    """Reads a user's files once per process and evaluation, and only those of the plan."""
    if source.digest() != digest:
        raise ScrubgymError(
            f"{source.pair or source.table or source.corpus} has changed since the run began, "
            "or differs on a worker"
        )
    return source.preset()
