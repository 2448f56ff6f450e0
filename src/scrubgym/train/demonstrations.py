"""Warm-up data: what a scripted teacher does at each step of real episodes, detours included.

At a detour a random action is played, yet the example still holds the teacher's. So the model meets
the states that its own mistakes will lead to, and learns the way back, but not the mistakes.
"""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from scrubgym.actions import Action, as_json
from scrubgym.agents.base import Scripted
from scrubgym.envs.environment import Environment
from scrubgym.errors import ScrubgymError
from scrubgym.observation import Observation
from scrubgym.runs.evaluation import Progress
from scrubgym.runs.rollout import Game, rollout
from scrubgym.runs.trace import Trace
from scrubgym.runs.workers import Workers
from scrubgym.seeds import derive
from scrubgym.train.config import Config
from scrubgym.train.seeds import training_seed

_EPISODES_PER_JOB = 4
_JOBS_PER_ROUND = (4, 64)


@dataclass(frozen=True)
class Example:
    text: str
    action: str


def demonstrate(config: Config, workers: Workers, progress: Progress) -> list[Trace]:
    """The fewest episodes that hold the examples asked for: the same ones wherever they ran."""
    wanted, numbers = config.warmup.examples, count(0, _EPISODES_PER_JOB)
    traces: list[Trace] = []
    texts: set[str] = set()
    least, most = _JOBS_PER_ROUND
    while True:
        before = len(texts)
        needed = (wanted - before) * len(traces) // (before * _EPISODES_PER_JOB) if before else 0
        jobs = [(config, next(numbers)) for _ in range(min(max(needed + 1, least), most))]
        for trace in workers.run(_play, jobs):
            traces.append(trace)
            texts.update(view.text for view, _ in trace.decisions())
            progress(min(len(texts), wanted), wanted)
            if len(texts) >= wanted:
                return traces
        if len(texts) == before:
            raise ScrubgymError(f"these tasks give only {before} distinct warm-up examples")


def examples(traces: list[Trace], config: Config) -> list[Example]:
    """In the order of training: each distinct observation once an epoch, with its draws together.

    Each epoch has labels of its own, so that no draw is memorised.
    """
    episode, warmup = config.levels()[0].episode, config.warmup
    names = [warmup.teacher, *warmup.variety]
    shares = [1 - sum(warmup.variety.values()), *warmup.variety.values()]
    views = {view.text: view for trace in traces for view, _ in trace.decisions()}
    texts, chance = list(views)[: warmup.examples], random.Random(derive(config.seed, "labels"))
    labelled = []
    for _ in range(warmup.epochs):
        for text in chance.sample(texts, len(texts)):
            seen = episode.observation_model.model_validate(views[text].observation)
            for name in chance.choices(names, shares, k=warmup.draws):
                labelled.append(Example(text, _as_text(episode.policies[name](seen, chance))))
    return labelled


def _play(job: tuple[Config, int]) -> Iterator[Trace]:
    config, first = job
    levels, warmup = config.levels(), config.warmup
    policies = levels[0].episode.policies

    def wander(observation: Observation, chance: random.Random) -> Action:
        policy = "random" if chance.random() < warmup.detours else warmup.teacher
        return policies[policy](observation, chance)

    games = (
        Game(
            Environment(levels[number % len(levels)], config.reward),
            f"{warmup.teacher} with detours",
            training_seed(config.seed, "warm-up", number),
        )
        for number in range(first, first + _EPISODES_PER_JOB)
    )
    return rollout(games, Scripted(wander))


def _as_text(action: Action) -> str:
    plain = as_json(action)
    if isinstance(plain, dict) and list(plain) == ["message"]:
        plain = plain["message"]
    return plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)
