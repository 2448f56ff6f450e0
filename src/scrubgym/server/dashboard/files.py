"""The routes for cleaning a file. It is kept in memory, one for each `X-Session-Id`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Literal, TypeVar
from urllib.parse import quote

from fastapi import APIRouter, Depends, Query, Request, Response

from scrubgym.server.dashboard.cues import places
from scrubgym.server.dashboard.pages import Page, Wanted, page
from scrubgym.server.dashboard.upload import Decision, Opening, Overview, Upload
from scrubgym.server.plain import Caller
from scrubgym.server.settings import MAX_UPLOAD_BYTES, MAX_UPLOADS, Settings
from scrubgym.server.store import Store

R = TypeVar("R")
router = APIRouter(prefix="/file", tags=["Dashboard"])


def new_store(settings: Settings) -> Store[Upload]:
    """When it is full, the file that has been idle longest gives way."""
    return Store(replace(settings, max_sessions=MAX_UPLOADS), needed=lambda _: False)


class _Sender:
    def __init__(self, request: Request, caller: Caller) -> None:
        self._store: Store[Upload] = request.app.state.uploads
        self._key = caller.key

    async def run(self, work: Callable[[Upload], R], *, keep: bool = False) -> R:
        return await self._store.run(self._key, work, Upload, keep=keep)


Sender = Annotated[_Sender, Depends()]


@router.put("")
async def open_file(
    request: Request, sender: Sender, opening: Annotated[Opening, Query()]
) -> Overview:
    """The body is the file. The other parameters are the reading options of `scrubgym clean`."""
    request.state.body_limit = MAX_UPLOAD_BYTES
    content = await request.body()
    return await sender.run(lambda upload: upload.open(content, opening), keep=True)


@router.get("")
async def overview(sender: Sender, offset: Annotated[int, Query(ge=0)] = 0) -> Overview:
    """A page of the open findings, the surest first, each with before and after."""
    return await sender.run(lambda upload: upload.overview(offset))


@router.get("/rows")
async def rows(sender: Sender, window: Wanted) -> Page:
    """Rows are numbered as in the file. `changed` marks all that differs from it."""

    def read(upload: Upload) -> Page:
        document, bench = upload.cleaning.document, upload.cleaning.bench
        marks = {"suspect": places(bench.findings)}
        return page(bench.table, document.body, marks, window, document.places)

    return await sender.run(read)


@router.post("/decisions", status_code=204)
async def decide(sender: Sender, decision: Decision) -> None:
    """Accepts or rejects a finding, applies a level, or takes back the last of these."""
    await sender.run(lambda upload: upload.decide(decision))


@router.get("/outputs/{part}")
async def output(sender: Sender, part: Literal["table", "recipe", "changes", "report"]) -> Response:
    """One of the files that `scrubgym clean` would write."""
    name, content = await sender.run(lambda upload: upload.output(part))
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(content, media_type="application/octet-stream", headers=headers)
