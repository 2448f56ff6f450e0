"""A run's adapters beside the baselines, on the same test seeds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from scrubgym.runs.evaluation import evaluate
from scrubgym.runs.folder import RunFolder
from scrubgym.runs.plan import Plan
from scrubgym.runs.roster import BUILT_IN, ORACLE
from scrubgym.runs.summary import Figures, Row, summarise
from scrubgym.runs.workers import Workers
from scrubgym.train.config import Config
from scrubgym.train.phase import Bars

POOLED = "all"
"""The task of the rows that pool every level."""

ADAPTERS = {"warm-up": "warmup", "control": "control", "GRPO": "adapter"}
"""Each trained agent's title, and its folder in the run."""


class Comparison(BaseModel):
    format: Literal[1] = 1
    rows: dict[float, list[Row]] = {}
    """By temperature."""


def compare(
    config: Config, base: str, reply_limit: int, out: Path, workers: Workers, bars: Bars
) -> Comparison:
    """The adapters are loaded from their folders, as a user's would be."""
    settings = config.evaluation

    def play(
        title: str, agents: Sequence[str], seeds: int, temperature: float
    ) -> Iterator[Figures]:
        folder = RunFolder(out / "eval" / f"{title}-{temperature:g}")
        limit = folder.plan().max_tokens if folder.traces_path.exists() else reply_limit
        plan = Plan(
            sources=tuple(map(config.source, config.tasks)),
            agents=tuple(agents),
            episodes=seeds,
            temperature=temperature,
            reward=config.reward,
            max_tokens=limit,
        )
        with bars(f"test episodes, {title}, temperature {temperature:g}") as progress:
            evaluate(plan, folder.path, workers, progress)
        return map(Figures.of, folder.traces())

    if not settings.episodes:
        return Comparison()
    levels = config.levels()
    tasks = [level.id for level in levels]
    shown = [*tasks, POOLED]
    not_held_out = () if all(level.held_out and not level.fixed for level in levels) else shown
    models = {"untrained": (base, min(settings.untrained, settings.episodes))}
    for title, name in ADAPTERS.items():
        if (out / name).exists():
            models[title] = str(out / name), settings.episodes
    order = [*(name for name in BUILT_IN if name != ORACLE), *models, ORACLE]
    scripted = list(play("scripted", BUILT_IN, settings.episodes, 0.0))
    rows = {}
    for temperature in settings.temperatures:
        scores = {score.key: score for score in scripted}
        for title, (model, seeds) in models.items():
            for score in play(title, [f"hf:{model}"], seeds, temperature) if seeds else ():
                key = (score.key[0], title, *score.key[2:])
                scores[key] = replace(score, key=key)
        pooled = [_pooled(score, tasks) for score in scores.values()]
        rows[temperature] = summarise([*scores.values(), *pooled], shown, order, not_held_out)
    return Comparison(rows=rows)


def _pooled(score: Figures, tasks: Sequence[str]) -> Figures:
    """One seed gives unrelated instances of different tasks, so each stays a unit of its own."""
    task, agent, seed, sample = score.key
    return replace(score, key=(POOLED, agent, seed * len(tasks) + tasks.index(task), sample))
