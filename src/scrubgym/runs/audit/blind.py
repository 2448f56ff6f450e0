"""The search for the best blind script: fixed actions, sent whatever the observations show.

A task that such a script solves teaches a model a sequence, and not how to read a table. The
search is stochastic hill climbing on train seeds. It starts from what the scripted agents and the
oracle did there, and its result is measured on test seeds, so it is a lower bound.
"""

import json
import random
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from pydantic import BaseModel

from scrubgym.actions import Action
from scrubgym.envs.environment import Environment, Step
from scrubgym.envs.episode import Preset
from scrubgym.runs.audit.subject import SPLIT, Subject
from scrubgym.runs.rollout import Rollout, follow, rollout
from scrubgym.runs.roster import ORACLE, load_agent
from scrubgym.seeds import Split, derive

Actions = tuple[Any, ...]

_MOST_TRAIN_SEEDS = 16
_LONGEST_SPLICE = 3
_HOPELESS = 1.0
"""A script is given up once it trails the best by this much `outcome`, summed over seeds."""


class Performance(BaseModel):
    """On the audit's test seeds."""

    outcome: float
    success_rate: float


class BlindScript(Performance):
    actions: list[Any]


def best_blind_script(subject: Subject, trials: int) -> BlindScript:
    """Tries this many scripts on train seeds, and gives the best with its result on test seeds."""
    preset, seeds = subject.preset, subject.seeds[:_MOST_TRAIN_SEEDS]
    rng = random.Random(derive(preset.id, "blind"))
    examples = list(_examples(preset, seeds))
    starts = rng.sample(examples, min(len(examples), (trials + 1) // 2))
    best: Actions = ()
    earned = [_play(preset, best, seed, "train").reward for seed in seeds]
    tried: set[str] = set()
    for trial in range(trials):
        script = starts[trial] if trial < len(starts) else _mutated(best, examples, rng)
        if (key := json.dumps(script)) not in tried:
            tried.add(key)
            if better := _race(preset, script, seeds, earned):
                best, earned = script, better
    ends = [_play(preset, best, seed, SPLIT) for seed in subject.seeds]
    return BlindScript(
        outcome=fmean(end.reward for end in ends),
        success_rate=fmean(end.success for end in ends),
        actions=list(best),
    )


def heuristic_performance(subject: Subject) -> Performance | None:
    """What a script that does read its observations earns on the same seeds."""
    traces = [trace for trace in subject.scripted if trace.agent == "heuristic"]
    if not traces:
        return None
    return Performance(
        outcome=fmean(trace.metrics["outcome"] for trace in traces),
        success_rate=fmean(trace.success for trace in traces),
    )


def _examples(preset: Preset, seeds: Sequence[int]) -> Iterator[Actions]:
    """The actions of each episode that the oracle and the scripted agents play on train seeds."""
    for name in [name for name in preset.episode.policies if name != "random"]:
        episodes = (Rollout(Environment(preset), name, seed, "train") for seed in seeds)
        for trace in rollout(episodes, load_agent(name, preset)):
            yield tuple(step.action for step in trace.steps)
    for seed in () if preset.fixed else seeds:
        trace = follow(Environment(preset), preset.episode.oracle, ORACLE, seed, "train")
        yield tuple(step.action for step in trace.steps)


def _mutated(script: Actions, examples: Sequence[Actions], rng: random.Random) -> Actions:
    """The script with a few actions cut out, or with a few of an example's spliced in."""
    at, length = rng.randrange(max(len(script), 1)), rng.randint(1, _LONGEST_SPLICE)
    if not examples or (script and rng.random() < 0.4):
        return script[:at] + script[at + length :]
    donor = rng.choice(examples)
    start = rng.randrange(len(donor))
    return script[:at] + donor[start : start + length] + script[at:]


def _race(
    preset: Preset, script: Actions, seeds: Sequence[int], rival: Sequence[float]
) -> list[float] | None:
    """The script's `outcome` on each seed, if in all it earns more than its rival."""
    earned: list[float] = []
    lead = 0.0
    for seed, to_beat in zip(seeds, rival, strict=True):
        earned.append(_play(preset, script, seed, "train").reward)
        lead += earned[-1] - to_beat
        if lead < -_HOPELESS:
            return None
    return earned if lead > 0 else None


def _play(preset: Preset, script: Sequence[Action], seed: int, split: Split) -> Step:
    """The last step. An episode that outlasts the script is idled to its end."""
    with Environment(preset, "outcome") as env:
        step = env.reset(seed, split)
        for action in script:
            if (step := env.step(action)).done:
                return step
        idle = preset.episode.probes["idle"](env.episode)
        while not step.done:
            step = env.step(next(idle))
        return step
