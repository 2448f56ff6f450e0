"""The episode in play, as a person looks at it. All of it comes from the environment's view."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from fastapi import APIRouter, Request
from pydantic import BaseModel, Field, ValidationError

from scrubgym.client.wire import Reset
from scrubgym.envs.episode import Episode
from scrubgym.envs.view import (
    Controls,
    Gauge,
    IncidentReport,
    Printout,
    Region,
    Suggestion,
    Verdict,
    VerdictGroup,
)
from scrubgym.errors import invalid
from scrubgym.server.dashboard.pages import Page, Wanted, Window, edited, table_page
from scrubgym.server.messages import read_json
from scrubgym.server.plain import Answer, Caller
from scrubgym.server.session import PublicState, Session

router = APIRouter(tags=["Dashboard"])


class Destination(BaseModel):
    """An episode, named by its instance and the actions taken in it."""

    reset: Reset
    actions: list[Any] = []
    auto: bool = Field(False, description="Whether the heuristic then takes one more step.")


class PlayedStep(BaseModel):
    action: Any
    reward: float
    components: dict[str, float]
    error: str | None
    printouts: Sequence[Printout]


class Board(BaseModel):
    state: PublicState
    content_hash: str
    brief: str
    instructions: str
    controls: Controls
    opening: Sequence[Printout] = Field(description="Empty unless `PUT /board` began the episode.")
    last: Answer
    steps: list[PlayedStep] = Field(description="Those that were taken through `PUT /board`.")
    table: Page = Field(description="`changed` marks what the last step did, `edited` any step.")
    cues: list[Suggestion]
    gauges: Mapping[str, Sequence[Gauge]]
    classes: Mapping[str, int] | None = Field(description="Each one's usable rows, if any.")
    verdict: Mapping[str, VerdictGroup] | None = Field(
        description="Null until the episode is over."
    )
    incidents: Sequence[IncidentReport]
    note: str


@dataclass
class _Transcript:
    opening: Sequence[Printout] = ()
    steps: list[PlayedStep] = field(default_factory=list)


# Kept here and not in the session, so that a trainer's episodes do not pay for a transcript.
_transcripts: WeakKeyDictionary[Episode[Any], _Transcript] = WeakKeyDictionary()


@router.get("/board")
async def board(caller: Caller, window: Wanted) -> Board:
    """The caller's table with its suspect cells, and the issues with the actions that mend them."""
    return await caller.run(lambda session: _board(session, window))


@router.put("/board")
async def reach(request: Request, caller: Caller, window: Wanted) -> Board:
    """Takes `{"reset": {...}, "actions": [...], "auto": false}`, and gives that episode's board.

    Actions that the session has already taken are not taken again, and any other episode is played
    from its start. So a request can be repeated safely, even after a restart.
    """
    try:
        destination = Destination.model_validate(read_json(await request.body()))
    except ValidationError as error:
        raise invalid(error) from None

    def work(session: Session) -> Board:
        _play_to(session, destination)
        return _board(session, window)

    return await caller.run(work, keep=True)


def _play_to(session: Session, destination: Destination) -> None:
    if not _is_on_the_way(session, destination):
        session.reset(destination.reset)
        episode = session.env.episode
        _transcripts[episode] = _Transcript(episode.view(episode).printouts())
    for action in destination.actions[session.env.episode.steps :]:
        if session.last.done:
            return
        session.step(action)
        _record(session, action)
    if destination.auto and not session.last.done:
        _record(session, session.auto()["action"])


def _is_on_the_way(session: Session, destination: Destination) -> bool:
    state, wanted = session.state, destination.reset
    if state.task_id is None or session.env.episode not in _transcripts:
        return False
    taken = [step.action for step in _transcripts[session.env.episode].steps]
    reward = wanted.reward or session.env.episode.rewards[0]
    return (
        (state.task_id, state.seed, state.split) == (wanted.task_id, wanted.seed, wanted.split)
        and state.reward == reward
        and len(taken) == state.step_count
        and taken == destination.actions[: len(taken)]
    )


def _record(session: Session, action: Any) -> None:
    episode, step = session.env.episode, session.last
    played = PlayedStep(
        action=action,
        reward=step.reward,
        components=dict(step.components),
        error=step.error,
        printouts=() if step.error else episode.view(episode).printouts(),
    )
    _transcripts[episode].steps.append(played)


def _board(session: Session, window: Window) -> Board:
    episode = session.env.episode
    view, table, done = episode.view(episode), episode.table, episode.done
    verdict = view.verdict() if done else Verdict()
    marks: dict[str, Iterable[Region]] = {"edited": edited(episode.task.table, table)}
    marks |= verdict.marks if done else {"suspect": view.suspects()}
    earlier = table if session.earlier is None else session.earlier
    transcript = _transcripts.get(episode, _Transcript())
    return Board(
        state=session.state,
        content_hash=episode.task.content_hash,
        brief=episode.task.brief,
        instructions=session.env.instructions,
        controls=view.controls,
        opening=transcript.opening,
        last=Answer(**session.answer()),
        steps=transcript.steps,
        table=table_page(table, earlier, marks, window, np.arange(table.next_id) + view.first_row),
        cues=[] if done else list(view.suggestions()),
        gauges=view.gauges(),
        classes=view.classes,
        verdict=verdict.groups if done else None,
        incidents=verdict.incidents,
        note=verdict.note,
    )
