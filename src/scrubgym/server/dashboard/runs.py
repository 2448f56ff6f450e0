"""The run folders that `serve --runs` offers. A client picks from their names, never a path."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import BaseModel, ValidationError

from scrubgym.errors import ScrubgymError, explain
from scrubgym.runs.folder import RunFolder
from scrubgym.runs.summary import Key, Row, Score, summarise
from scrubgym.runs.trace import Trace, locate_traces, trace_at

router = APIRouter(prefix="/runs", tags=["Dashboard"])

_DEPTH = 4
_PHASES = ("sft", "grpo")


class Log(BaseModel):
    format: Literal[1]
    steps: list[dict[str, float | None]]


class Results(BaseModel):
    format: Literal[1]
    rows: dict[float, list[Row]]


class Run(BaseModel):
    tables: dict[str, list[Row]]
    """An evaluation has one; a training run has one for each temperature."""
    curves: dict[str, list[dict[str, float | None]]]
    """By phase of training, the figures logged at each step."""
    has_episodes: bool


class Played(BaseModel):
    agent: str
    seed: int
    sample: int
    total_reward: float
    success: bool
    failure: str | None


def _offered(request: Request) -> dict[str, Path]:
    named: dict[str, Path] = {}
    for root in map(Path.resolve, request.app.state.settings.runs):
        for folder in _walk(root, _DEPTH):
            name = folder.relative_to(root.parent).as_posix()
            while named.setdefault(name, folder) != folder:
                name += "'"
    return named


def _walk(folder: Path, depth: int) -> Iterator[Path]:
    if RunFolder(folder).traces_path.is_file() or (folder / "logs/sft.json").is_file():
        yield folder
    if depth:
        for inner in sorted(folder.glob("[!.]*/")):
            yield from _walk(inner, depth - 1)


Offered = Annotated[dict[str, Path], Depends(_offered)]


def _chosen(offered: Offered, run: str) -> RunFolder:
    if run not in offered:
        raise HTTPException(404, "there is no such run; /runs lists them")
    return RunFolder(offered[run])


Chosen = Annotated[RunFolder, Depends(_chosen)]


@router.get("")
def runs(offered: Offered) -> list[str]:
    """The names of the evaluations and training runs."""
    return list(offered)


@router.get("/summary")
def summary(folder: Chosen) -> Run:
    """Worked out from the traces, so a run can be watched while it goes on."""
    tables = {}
    if scores := [score for score, _ in _index(folder).values()]:
        plan = folder.plan()
        tables[f"{plan.split} split"] = summarise(scores, list(plan.instances), plan.agents)
    logs = {phase: folder.path / f"logs/{phase}.json" for phase in _PHASES}
    try:
        curves = {
            phase: Log.model_validate_json(path.read_bytes()).steps
            for phase, path in logs.items()
            if path.is_file()
        }
        if (results := folder.path / "results.json").is_file():
            rows = Results.model_validate_json(results.read_bytes()).rows
            tables |= {f"temperature {heat:g}": table for heat, table in rows.items()}
    except ValidationError as error:
        raise ScrubgymError(f"the run's logs cannot be read: {explain(error)}") from None
    return Run(tables=tables, curves=curves, has_episodes=bool(scores))


@router.get("/episodes")
def episodes(folder: Chosen, task: str) -> list[Played]:
    """The outcome of each episode of one task."""
    return [
        Played(agent=key[1], seed=key[2], sample=key[3], **vars(score))
        for key, (score, _) in sorted(_index(folder).items())
        if key[0] == task
    ]


@router.get("/episode")
def episode(folder: Chosen, task: str, agent: str, seed: int, sample: int = 0) -> Trace:
    """One whole trace."""
    if (found := _index(folder).get((task, agent, seed, sample))) is None:
        raise HTTPException(404, "the run holds no such episode")
    return trace_at(folder.traces_path, found[1])


def _index(folder: RunFolder) -> dict[Key, tuple[Score, int]]:
    if not (path := folder.traces_path).is_file():
        return {}
    return _read_index(path, path.stat().st_size, path.stat().st_mtime_ns)


@lru_cache(maxsize=8)
def _read_index(path: Path, _size: int, _changed: int) -> dict[Key, tuple[Score, int]]:
    """Each episode's last try, and where its line begins."""
    scores = ((Score.of(trace), offset) for offset, trace in locate_traces(path))
    return {score.key: (score, offset) for score, offset in scores}
