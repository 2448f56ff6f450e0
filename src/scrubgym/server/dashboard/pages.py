"""A few rows of a table at a time, with its marked cells."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated

import numpy as np
from fastapi import Depends, Query
from pydantic import BaseModel

from scrubgym.table import Cell, Table
from scrubgym.table.column import Indices

ROWS = 25

Place = tuple[str | None, Indices | Sequence[int]]
"""Cells, as a column and row ids. With no column, whole rows."""


class Window(BaseModel):
    offset: Annotated[int, Query(ge=0, description="Past the end, the last page is given.")] = 0
    only: Annotated[str | None, Query(description="Only the rows with this mark.")] = None


Wanted = Annotated[Window, Depends()]


class PageCell(BaseModel):
    text: Cell
    marks: list[str]
    was: Cell
    """Its earlier text, where it is marked `changed`."""


class PageRow(BaseModel):
    number: int
    marks: list[str]
    cells: list[PageCell]


class Page(BaseModel):
    columns: tuple[str, ...]
    rows: list[PageRow]
    offset: int
    size: int
    total: int
    marked: dict[str, int]
    """By mark, the rows of the whole table that bear it."""


def page(
    table: Table,
    earlier: Table,
    marks: Mapping[str, Iterable[Place]],
    window: Window,
    numbers: Indices,
) -> Page:
    """Adds the marks `changed` and `added`. `numbers` is what a person calls each row id."""
    edits = earlier.diff(table).edits
    placed = {mark: list(places) for mark, places in marks.items()}
    placed["changed"] = [(edit.column, edit.rows) for edit in edits]
    placed["added"] = [(None, np.setdiff1d(table.ids, earlier.ids, assume_unique=True))]
    bearing = {mark: _bearing(table, places) for mark, places in placed.items()}
    positions = bearing.get(window.only or "", np.arange(len(table)))
    offset = min(window.offset, max(len(positions) - 1, 0) // ROWS * ROWS)
    shown = positions[offset : offset + ROWS]
    found: dict[tuple[int, str | None], dict[str, None]] = {}
    for mark, places in placed.items():
        for column, ids in places:
            for row in table.ids[shown][np.isin(table.ids[shown], ids)].tolist():
                found.setdefault((row, column), {})[mark] = None

    def cell(row: int, name: str, text: Cell) -> PageCell:
        own = list(found.get((row, name), ()))
        was = earlier[name][int(earlier.positions([row])[0])] if "changed" in own else None
        return PageCell(text=text, marks=own, was=was)

    rows = [
        PageRow(
            number=numbers[row],
            marks=list(found.get((row, None), ())),
            cells=[cell(row, name, text) for name, text in table.row(at).items()],
        )
        for at, row in zip(shown.tolist(), table.ids[shown].tolist(), strict=True)
    ]
    marked = {mark: len(at) for mark, at in bearing.items() if len(at)}
    return Page(
        columns=table.names,
        rows=rows,
        offset=offset,
        size=ROWS,
        total=len(positions),
        marked=marked,
    )


def _bearing(table: Table, places: Sequence[Place]) -> Indices:
    held = np.zeros(max(table.next_id, 1), dtype=bool)
    for _, ids in places:
        held[np.asarray(ids, dtype=np.int64)] = True
    return np.flatnonzero(held[table.ids])
