"""Warm-up data: a teacher's episodes, and the examples that they give.

The teacher is a scripted agent, an oracle that acts only on what it was shown, or the successful
episodes of an earlier evaluation. At a detour a random action is played, and is never taught. So
the model meets the states that its own mistakes will lead to, and learns the way back (DAgger's
idea), but not the mistakes.
"""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count, islice
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from scrubgym.actions import Action, as_json
from scrubgym.agents.base import Scripted
from scrubgym.agents.conversation import Conversation, Exchange, Reply
from scrubgym.envs.environment import Environment
from scrubgym.errors import ScrubgymError
from scrubgym.observation import Observation
from scrubgym.runs.evaluation import Progress
from scrubgym.runs.folder import RunFolder
from scrubgym.runs.rollout import Rollout, rollout
from scrubgym.runs.roster import ORACLE
from scrubgym.runs.trace import Observed, Trace, TraceStep
from scrubgym.runs.workers import Workers
from scrubgym.seeds import derive
from scrubgym.train.config import Config, can_teach
from scrubgym.train.instances import Instances

Example = tuple[tuple[Conversation, Reply], ...]
"""Prompts with the replies to learn: one step, or the taught steps of one conversation."""

_AFTER_A_DETOUR = f"{ORACLE} after a detour"
_EPISODES_PER_JOB = 4
_JOBS_PER_ROUND = (4, 64)


@dataclass(frozen=True)
class _Stage:
    name: str
    """It seeds the stage's instances."""
    tasks: tuple[str, ...]
    examples: int


def demonstrate(
    config: Config, workers: Workers, progress: Progress, phase: str = "warm-up"
) -> list[Trace]:
    """The fewest episodes that hold the examples asked for: the same ones wherever they ran."""
    stages = _stages(config, phase)
    if folder := config.teacher_folder:
        return _enough(iter(_good_episodes(folder, config)), config, config.warmup.examples)
    traces: list[Trace] = []
    run, done, total = uuid4(), 0, sum(stage.examples for stage in stages)
    for stage in stages:
        for trace, found in _played(config, stage, workers, run):
            traces.append(trace)
            progress(done + min(found, stage.examples), total)
        done += stage.examples
    return traces


def examples(traces: Sequence[Trace], config: Config) -> list[Example]:
    """In the order of training: stage by stage, and each example once an epoch."""
    rng, left = random.Random(derive(config.seed, "labels")), iter(traces)
    instructions = config.levels()[0].episode.instructions
    shown: list[Example] = []
    stages, warmup = _stages(config, "warm-up"), config.warmup
    abridged = round(warmup.abridged * warmup.epochs * sum(stage.examples for stage in stages))
    for stage in stages:
        played = _enough(left, config, stage.examples)
        if config.episode.conversational:
            for trace in _epochs(played, warmup.epochs, rng):
                whole = len(shown) >= abridged
                shown.append(_conversation(trace, instructions, whole, config, rng))
        else:
            shown += _single_steps(played, instructions, config, rng, stage.examples)
    return shown


def _stages(config: Config, phase: str) -> list[_Stage]:
    easier = config.warmup.curriculum.items()
    stages = [_Stage(f"{phase} {task}", (task,), size) for task, size in easier]
    return [*stages, _Stage(phase, config.tasks, config.warmup.examples)]


def _good_episodes(folder: Path, config: Config) -> list[Trace]:
    """An evaluation's successes on the train split, in a seeded order."""
    stored, instances = RunFolder(folder), Instances(config)
    if not stored.traces_path.is_file():
        raise ScrubgymError(f"{folder} is not the folder of an evaluation: it has no traces.jsonl")
    traces = list(stored.traces())
    conditions = {
        f"is of {config.env}": lambda trace: trace.env == config.env,
        "is of the train split (eval --split train)": lambda trace: trace.split == "train",
        "is by an agent that acts only on what the observations show": (
            lambda trace: can_teach(config.episode, trace.agent)
        ),
        "is of a table that validation leaves": lambda trace: not instances.holds_out(trace.origin),
        "is a success": lambda trace: trace.success,
    }
    for condition, holds in conditions.items():
        if not (traces := list(filter(holds, traces))):
            raise ScrubgymError(f"{folder} has no episode to learn from: none {condition}")
    return random.Random(derive(config.seed, "episodes")).sample(traces, len(traces))


def _enough(traces: Iterator[Trace], config: Config, wanted: int) -> list[Trace]:
    taken: list[Trace] = []
    found: set[object] = set()
    while len(found) < wanted and (trace := next(traces, None)):
        taken.append(trace)
        found |= _example_keys(trace, config)
    return taken


def _example_keys(trace: Trace, config: Config) -> set[object]:
    """What makes the examples of a trace distinct from those of others."""
    if config.episode.conversational:
        return {(trace.task, trace.agent, trace.seed, trace.sample)}
    return {view.text for view, _ in _taught_steps(trace, config)}


def _played(
    config: Config, stage: _Stage, workers: Workers, run: UUID
) -> Iterator[tuple[Trace, int]]:
    """Each episode of a stage, with the number of examples so far."""
    firsts, (least, most) = count(0, _EPISODES_PER_JOB), _JOBS_PER_ROUND
    found: set[object] = set()
    episodes = 0
    while True:
        before = len(found)
        needed = (stage.examples - before) * episodes // max(before * _EPISODES_PER_JOB, 1)
        size = min(max(needed + 1, least), most)
        jobs = [(run, config.model_dump_json(), stage, first) for first in islice(firsts, size)]
        for trace in workers.run(_play, jobs):
            episodes += 1
            found |= _example_keys(trace, config)
            yield trace, len(found)
            if len(found) >= stage.examples:
                return
        if len(found) == before:
            raise ScrubgymError(f"these tasks give only {before} distinct warm-up examples")


@lru_cache(maxsize=1)
def _loaded(_run: UUID, settings: str) -> tuple[Config, Instances]:
    """A worker reads the data once for each run."""
    config = Config.model_validate_json(settings)
    return config, Instances(config)


def _play(job: tuple[UUID, str, _Stage, int]) -> Iterator[Trace]:
    run, settings, stage, first = job
    config, instances = _loaded(run, settings)
    warmup, policies = config.warmup, config.episode.policies

    def wander(observation: Observation, rng: random.Random) -> Action:
        policy = "random" if rng.random() < warmup.detours else warmup.teacher
        return policies[policy](observation, rng)

    for number in range(first, first + _EPISODES_PER_JOB):
        task = stage.tasks[number % len(stage.tasks)]
        seed = instances.training_seed(task, config.seed, stage.name, number)
        with instances.environment(task) as env:
            if warmup.teacher != ORACLE:
                episode = Rollout(env, f"{warmup.teacher} with detours", seed)
                yield from rollout([episode], Scripted(wander))
            elif env.preset.fixed:
                raise ScrubgymError("a real pair has no oracle: choose another teacher, or none")
            elif (trace := _oracle_episode(env, seed, warmup.detours)).success:
                yield trace


def _oracle_episode(env: Environment, seed: int, detours: float) -> Trace:
    """An oracle plans from the untouched table, so a detour comes first, and is undone."""
    rng = random.Random(derive(seed, "detour"))
    strays = rng.random() < detours
    episode = Rollout(env, _AFTER_A_DETOUR if strays else ORACLE, seed)
    live: Any = env.episode
    if strays:
        episode.play(Reply(live.policies["random"](episode.last.observation, rng)))
        if not episode.over and live.task.table.changes_to(live.table):
            episode.play(Reply("undo"))
    actions = env.preset.episode.oracle(live)
    while not episode.over:
        episode.play(Reply(next(actions)))
    return episode.trace()


def _is_taught(trace: Trace, number: int) -> bool:
    step = trace.steps[number]
    is_detour = number == 0 and trace.agent == _AFTER_A_DETOUR
    return not is_detour and step.error is None and step.finish_reason is None


def _taught_steps(trace: Trace, config: Config) -> list[tuple[Observed, TraceStep]]:
    """A scripted teacher can label any observation. Others have only the actions they took."""
    steps = list(trace.decisions())
    if config.warmup.teacher in config.episode.policies:
        return steps
    return [step for number, step in enumerate(steps) if _is_taught(trace, number)]


def _epochs(traces: list[Trace], epochs: int, rng: random.Random) -> Iterator[Trace]:
    yield from traces  # Episodes come in a random order already.
    for _ in range(1, epochs):
        yield from rng.sample(traces, len(traces))


def _conversation(
    trace: Trace, instructions: str, whole: bool, config: Config, rng: random.Random
) -> Example:
    history: tuple[Exchange, ...] = ()
    taught = []
    for number, (view, step) in enumerate(trace.decisions()):
        prompt, reply = Conversation(instructions, view.text, history), _recorded(step, config)
        if not whole:
            seen = config.episode.observation_model.model_validate(view.observation)
            prompt = Conversation("", seen.abridged(), history)
        if _is_taught(trace, number):
            taught.append((prompt, reply))
        history += (Exchange(prompt.text, reply),)
    if len(taught) > 1 and rng.random() >= config.warmup.endings:
        taught.pop()
    return tuple(taught)


def _single_steps(
    traces: list[Trace], instructions: str, config: Config, rng: random.Random, most: int
) -> Iterator[Example]:
    """An observation's draws lie together. Each epoch draws anew, so that none is memorised."""
    episode, warmup = config.episode, config.warmup
    names = [warmup.teacher, *warmup.variety]
    shares = [1 - sum(warmup.variety.values()), *warmup.variety.values()]
    steps = {view.text: (view, step) for t in traces for view, step in _taught_steps(t, config)}
    texts = list(steps)[:most]
    for _ in range(warmup.epochs):
        for text in rng.sample(texts, len(texts)):
            view, step = steps[text]
            seen = episode.observation_model.model_validate(view.observation)
            for name in rng.choices(names, shares, k=warmup.draws):
                if name in episode.policies:
                    reply = Reply(_as_text(episode.policies[name](seen, rng)))
                else:
                    reply = _recorded(step, config)
                yield ((Conversation(instructions, text), reply),)


def _recorded(step: TraceStep, config: Config) -> Reply:
    """The reply as text alone, since the teacher's tokens may be another tokenizer's."""
    text = _as_text(step.action)
    if config.warmup.reasoning and step.reasoning and text:
        text = f"<think>\n{step.reasoning.strip()}\n</think>\n\n{text}"
    return replace(step.reply, action=text, token_ids=None, logprobs=None)


def _as_text(action: Action) -> str:
    plain = as_json(action)
    if isinstance(plain, dict) and list(plain) == ["message"]:
        plain = plain["message"]
    return plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)
