"""The routes for cleaning a file. It is kept in memory, one for each `X-Session-Id`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Literal, TypeVar
from urllib.parse import quote

import numpy as np
from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel, Field
from rapidfuzz.fuzz import ratio
from rapidfuzz.process import cdist

from scrubgym.cleaner import Cleaning
from scrubgym.cleaner.changes import row_numbers
from scrubgym.envs.view import Printout, Region
from scrubgym.ops import Effect
from scrubgym.ops.sql import Sql
from scrubgym.server.dashboard.evidence import Evidence, evidence_page
from scrubgym.server.dashboard.pages import Page, Wanted, clamp, table_page
from scrubgym.server.dashboard.upload import (
    DecisionRequest,
    Decisions,
    FileOverview,
    Opening,
    Upload,
)
from scrubgym.server.plain import Caller
from scrubgym.server.settings import MAX_UPLOAD_BYTES, MAX_UPLOADS, Settings
from scrubgym.server.store import Store
from scrubgym.sql import run_sql
from scrubgym.table import Table
from scrubgym.table.column import Indices
from scrubgym.workbench import Applied

R = TypeVar("R")
router = APIRouter(prefix="/file", tags=["Dashboard"])

_LISTED = 10

Offset = Annotated[int, Query(ge=0)]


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
) -> FileOverview:
    """The body is the file. The other parameters are the reading options of `scrubgym clean`."""
    request.state.body_limit = MAX_UPLOAD_BYTES
    content = await request.body()
    return await sender.run(lambda upload: upload.open(content, opening), keep=True)


@router.get("")
async def overview(sender: Sender, offset: Offset = 0) -> FileOverview:
    """A page of the open findings, the surest first, each with before and after."""
    return await sender.run(lambda upload: upload.overview(offset))


@router.get("/rows")
async def rows(
    sender: Sender,
    window: Wanted,
    identity: Annotated[str | None, Query(description="As this finding would leave them.")] = None,
    output: Annotated[bool, Query(description="As the columns' rules leave them.")] = False,
) -> Page:
    """Rows are numbered as in the file. `changed` marks all that differs from it."""

    def read(upload: Upload) -> Page:
        cleaning = upload.cleaning
        table, earlier = cleaning.bench.table, cleaning.document.body
        marks: dict[str, list[Region]] = {}
        if identity is not None:
            patch = cleaning.bench.trial(cleaning.finding(identity)).effect.patch
            table, earlier = table.apply(patch), table
        elif output:
            table = cleaning.bench.outcome.table
        else:
            findings = cleaning.findings
            marks["suspect"] = [(name, f.rows) for f in findings for name in f.columns or (None,)]
        return table_page(table, earlier, marks, window, _numbers(cleaning, table))

    return await sender.run(read)


@router.get("/evidence")
async def finding_evidence(sender: Sender, identity: str, offset: Offset = 0) -> Evidence:
    """A page of a finding's distinct changes, each with its rows and those that speak for it."""

    def read(upload: Upload) -> Evidence:
        cleaning, table = upload.cleaning, upload.cleaning.bench.table
        trial = cleaning.bench.trial(cleaning.finding(identity))
        return evidence_page(table, trial, _numbers(cleaning, table), offset)

    return await sender.run(read)


class ValueCount(BaseModel):
    text: str
    cells: int


class Values(BaseModel):
    values: list[ValueCount]
    offset: int
    size: int
    total: int


@router.get("/values")
async def values(sender: Sender, column: str, like: str = "", offset: Offset = 0) -> Values:
    """A page of a column's distinct values: the commonest first, or the most `like` a text."""

    def read(upload: Upload) -> Values:
        cells = upload.cleaning.bench.table[column]
        order = np.argsort(-cells.counts, kind="stable")
        if like and len(order):
            likeness = cdist([like], cells.values, scorer=ratio, processor=str.casefold)[0]
            order = order[np.argsort(-likeness[order], kind="stable")]
        start = clamp(offset, len(order), _LISTED)
        shown = order[start : start + _LISTED].tolist()
        listed = [ValueCount(text=cells.values[code], cells=cells.counts[code]) for code in shown]
        return Values(values=listed, offset=start, size=_LISTED, total=len(order))

    return await sender.run(read)


class Statements(BaseModel):
    sql: str
    offset: int = Field(0, ge=0)


class SqlPreview(BaseModel):
    results: list[Printout] = Field(description="The rows of each query, and any new layout.")
    summary: str
    changes: Evidence | None = Field(description="Null if nothing would change.")


@router.post("/preview")
async def preview(sender: Sender, statements: Statements) -> SqlPreview:
    """What SQL on the table `t` would do. Nothing is changed."""

    def run(upload: Upload) -> SqlPreview:
        cleaning, table = upload.cleaning, upload.cleaning.bench.table
        outcome, changes = run_sql(table, statements.sql), None
        if outcome.patch:
            trial = Applied(Sql(statements=statements.sql), Effect(outcome.patch))
            changes = evidence_page(table, trial, _numbers(cleaning, table), statements.offset)
        results = [Printout.of(result) for result in outcome.results if result.kind == "rows"]
        if (added := outcome.patch.added) or outcome.patch.alters_columns:
            after = outcome.table
            shown = after.positions((added.ids if added else after.ids)[:_LISTED]).tolist()
            caption = "The first rows that would be added" if added else "The table would begin"
            cells = [list(after.row(at).values()) for at in shown]
            results.append(Printout(caption, after.names, cells))
        return SqlPreview(results=results, summary=outcome.patch.summary(), changes=changes)

    return await sender.run(run)


@router.get("/decisions")
async def decisions(sender: Sender, offset: Offset = 0) -> Decisions:
    """A page of what has been decided, rejections included, the latest first."""
    return await sender.run(lambda upload: upload.decisions(offset))


@router.post("/decisions", status_code=204)
async def decide(sender: Sender, decision: DecisionRequest) -> None:
    """Answers a finding, applies a level, makes a repair of one's own, or takes one back."""
    await sender.run(lambda upload: upload.decide(decision))


@router.get("/outputs/{part}")
async def output(sender: Sender, part: Literal["table", "recipe", "changes", "report"]) -> Response:
    """One of the files that `scrubgym clean` would write."""
    name, content = await sender.run(lambda upload: upload.output(part))
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(content, media_type="application/octet-stream", headers=headers)


def _numbers(cleaning: Cleaning, table: Table) -> Indices:
    """For each row id, its number in the file."""
    return row_numbers(cleaning.document, np.arange(table.next_id))
