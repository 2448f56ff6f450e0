"""The episode in play, as a person looks at it."""

from typing import Any

import numpy as np
from fastapi import APIRouter
from pydantic import BaseModel, Field

from scrubgym.envs.datacentric.episode import DatacentricEpisode
from scrubgym.envs.records.episode import RecordsEpisode
from scrubgym.envs.records.issues import FIRST_RECORD
from scrubgym.server.dashboard.cues import Cue, cues, suspects
from scrubgym.server.dashboard.pages import Page, Wanted, Window, page
from scrubgym.server.dashboard.verdict import Group, describe, judge, located
from scrubgym.server.plain import Answer, Caller
from scrubgym.server.session import PublicState, Session

router = APIRouter(tags=["Dashboard"])


class Board(BaseModel):
    state: PublicState
    brief: str
    last: Answer
    table: Page = Field(description="`changed` marks what the last step did.")
    cues: list[Cue]
    classes: dict[str, int] | None = Field(description="In `datacentric`, each one's usable rows.")
    verdict: dict[str, Group] | None = Field(description="Null until the episode is over.")


@router.get("/board")
async def board(caller: Caller, window: Wanted) -> Board:
    """The caller's table with its suspect cells, and the issues with the actions that mend them."""
    return await caller.run(lambda session: _board(session, window))


def _board(session: Session, window: Window) -> Board:
    episode = session.env.episode
    table, first_row = episode.table, FIRST_RECORD * isinstance(episode, RecordsEpisode)
    marks: dict[str, Any] = {"suspect": suspects(episode)}
    groups = classes = None
    if episode.done:
        judged = judge(episode)
        marks = {name: located(spots) for name, spots in judged.items()}
        groups = {name: describe(episode, s, first_row) for name, s in judged.items()}
    if isinstance(episode, DatacentricEpisode):
        classes = dict(zip(episode.data.schema.classes, episode.data.counts.tolist(), strict=True))
    numbers = np.arange(table.next_id) + first_row
    return Board(
        state=session.state,
        brief=episode.task.brief,
        last=Answer(**session.answer()),
        table=page(
            table, table if session.earlier is None else session.earlier, marks, window, numbers
        ),
        cues=[] if episode.done else list(cues(episode)),
        classes=classes,
        verdict=groups,
    )
