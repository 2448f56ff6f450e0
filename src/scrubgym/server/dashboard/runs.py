"""The run folders that `serve --runs` offers. A client picks from their names, never a path."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import BaseModel, Field, ValidationError

from scrubgym.actions import split_thinking
from scrubgym.envs.registry import find, find_environment, presets
from scrubgym.envs.view import View
from scrubgym.errors import Mistake, ScrubgymError, explain
from scrubgym.runs.curves import Entry, Panel, panels, read_logs
from scrubgym.runs.folder import RunFolder
from scrubgym.runs.roster import is_model
from scrubgym.runs.summary import Figures, Key, Row, caveats, summarise
from scrubgym.runs.trace import Trace, TraceStep, locate_traces, trace_at

router = APIRouter(prefix="/runs", tags=["Dashboard"])

_DEPTH = 4

State = Literal["running", "finished", "stopped"]


class Results(BaseModel):
    format: Literal[1]
    rows: dict[float, list[Row]]


class Run(BaseModel):
    state: State = Field(description="`stopped` is before its end, as by a kill.")
    played: int
    planned: int | None = Field(None, description="The episodes of a whole evaluation.")
    temperature: float | None = None
    tables: dict[str, list[Row]] = Field(description="Of a training run, one per temperature.")
    caveats: list[str] = Field(description="The warnings that the command prints.")
    curves: dict[str, list[Entry]] = Field({}, description="By phase, each step's figures.")
    panels: list[Panel] = []
    has_episodes: bool
    agents: dict[str, list[str]] = Field(description="By task, those that have episodes.")


class EpisodeOutcome(BaseModel):
    agent: str
    seed: int
    sample: int
    total_reward: float
    outcome: float
    success: bool
    steps: int
    failure: str | None
    origin: str | None


class ParsedReply(BaseModel):
    """One reply, taken apart."""

    action: Any = Field(description="What the environment read in it, or null.")
    reasoning: str
    answer: Any


class ParsedTrace(Trace):
    readings: list[ParsedReply]
    playable: bool = Field(description="Whether this server offers its task.")


class _Stored(NamedTuple):
    score: Figures
    path: Path
    offset: int


def _offered(request: Request) -> dict[str, Path]:
    named: dict[str, Path] = {}
    for root in map(Path.resolve, request.app.state.settings.runs):
        for folder in _walk(root, _DEPTH):
            name = folder.relative_to(root.parent).as_posix()
            while named.setdefault(name, folder) != folder:
                name += "'"
    return named


def _walk(folder: Path, depth: int) -> Iterator[Path]:
    if RunFolder(folder).traces_path.is_file() or _is_training(folder):
        yield folder
    if depth:
        for inner in sorted(folder.glob("[!.]*/")):
            yield from _walk(inner, depth - 1)


def _is_training(folder: Path) -> bool:
    """A run that has only just begun holds no more than its config and its lock."""
    begun = (folder / "config.toml").is_file() and (folder / ".lock").exists()
    return begun or any((folder / f"logs/{phase}.json").is_file() for phase in ("sft", "grpo"))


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
    # Asked first: a run that ends in between must not look as if it had stopped short.
    running = folder.is_running
    scores = [stored.score for stored in _index(folder).values()]
    agents: dict[str, dict[str, None]] = {}
    for task, agent, *_ in (score.key for score in scores):
        agents.setdefault(task, {})[agent] = None
    describe = _training if _is_training(folder.path) else _evaluation
    whole, parts = describe(folder, scores)
    rows = [row for table in parts["tables"].values() for row in table]
    return Run(
        state="running" if running else "finished" if whole else "stopped",
        played=len(scores),
        caveats=list(dict.fromkeys(caveats(rows, presets()))),
        has_episodes=bool(scores),
        agents={task: list(names) for task, names in agents.items()},
        **parts,
    )


def _evaluation(folder: RunFolder, scores: list[Figures]) -> tuple[bool, dict[str, Any]]:
    """Whether the run is whole, and its own fields of `Run`."""
    plan = folder.plan()
    sources = zip(plan.instances, plan.sources, strict=False)
    one_table = [task for task, source in sources if source.table is not None]
    rows = summarise(scores, list(plan.instances), plan.agents, one_table)
    return len(scores) >= plan.episode_count, {
        "planned": plan.episode_count,
        "temperature": plan.temperature,
        "tables": {f"{plan.split} split": rows} if rows else {},
    }


def _training(folder: RunFolder, scores: list[Figures]) -> tuple[bool, dict[str, Any]]:
    rows = {}
    if (results := folder.path / "results.json").is_file():
        try:
            rows = Results.model_validate_json(results.read_bytes()).rows
        except ValidationError as error:
            raise ScrubgymError(f"results.json cannot be read: {explain(error)}") from None
    # A run that plays no test episodes ends with its plots.
    plotted = (folder.path / "plots/curves.png").is_file() and not (folder.path / "eval").exists()
    return bool(rows) or plotted, {
        "tables": {f"temperature {temperature:g}": table for temperature, table in rows.items()},
        "curves": read_logs(folder.path),
        "panels": panels(folder.path),
    }


@router.get("/episodes")
def episodes(folder: Chosen, task: str) -> list[EpisodeOutcome]:
    """The outcome of each episode of one task."""
    return [
        EpisodeOutcome(
            agent=key[1], seed=key[2], sample=key[3], outcome=score.outcome, **vars(score)
        )
        for key, (score, *_) in sorted(_index(folder).items())
        if key[0] == task
    ]


@router.get("/episode")
def episode(
    request: Request, folder: Chosen, task: str, agent: str, seed: int, sample: int = 0
) -> ParsedTrace:
    """One whole trace, with each reply taken apart."""
    if (stored := _index(folder).get((task, agent, seed, sample))) is None:
        raise HTTPException(404, "the run holds no such episode")
    trace, view = trace_at(stored.path, stored.offset), View[Any]
    with suppress(ScrubgymError):  # Its environment may be a plug-in that is not installed here.
        view = find_environment(trace.env).view
    parsed = {
        "agent": agent,
        "readings": [_read(view, step) for step in trace.steps],
        "playable": _is_served(request, trace.task),
    }
    return ParsedTrace.model_validate(dict(trace) | parsed)


def _is_served(request: Request, task: str) -> bool:
    try:
        find(task, request.app.state.tasks)
    except ScrubgymError:
        return False
    return True


def _read(view: type[View[Any]], step: TraceStep) -> ParsedReply:
    reply = step.partial or step.action
    if isinstance(reply, dict) and isinstance(reply.get("message"), str):
        reply = reply["message"]
    if not isinstance(reply, str):
        return ParsedReply(action=reply, reasoning=step.reasoning or "", answer=reply)
    thinking, answer = split_thinking(reply)
    action = None
    if not step.partial:
        with suppress(Mistake):
            action = view.read(reply)
    return ParsedReply(action=action, reasoning=step.reasoning or thinking, answer=answer.strip())


def _index(folder: RunFolder) -> dict[Key, _Stored]:
    """An evaluation's episodes, or those of all of a training run's evaluations."""
    if not _is_training(folder.path):
        return _stored_in(folder.traces_path)
    index = {}
    for path in sorted(folder.path.glob("eval/*/traces.jsonl"), key=lambda p: p.stat().st_mtime):
        title, _, temperature = path.parent.name.rpartition("-")
        if temperature != "0":
            title += f" at temperature {temperature}"
        for (task, agent, seed, sample), stored in _stored_in(path).items():
            key = task, title if is_model(agent) else agent, seed, sample
            index[key] = stored._replace(score=replace(stored.score, key=key))
    return index


def _stored_in(path: Path) -> dict[Key, _Stored]:
    status = path.stat()
    return _read_index(path, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=32)
def _read_index(path: Path, _size: int, _changed: int) -> dict[Key, _Stored]:
    """Each episode's last try, and where its line begins."""
    stored = (_Stored(Figures.of(trace), path, offset) for offset, trace in locate_traces(path))
    return {entry.score.key: entry for entry in stored}
