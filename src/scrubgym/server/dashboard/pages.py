"""A few rows of a table at a time, with its marked cells."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated

import numpy as np
from fastapi import Depends, Query
from pydantic import BaseModel

from scrubgym.envs.view import Region
from scrubgym.table import Cell, Table
from scrubgym.table.column import Indices

ROWS = 25


class Window(BaseModel):
    offset: Annotated[int, Query(ge=0, description="Past the end, the last page is given.")] = 0
    only: Annotated[str | None, Query(description="Only the rows with this mark.")] = None
    search: Annotated[
        str | None, Query(description="Only the rows that hold this text, in any letter case.")
    ] = None
    row: Annotated[
        int | None,
        Query(ge=0, lt=2**53, description="In place of `offset`, the page with this row number."),
    ] = None


Wanted = Annotated[Window, Depends()]


class PageCell(BaseModel):
    text: Cell
    marks: list[str]
    was: Cell
    """Its earlier text, where it is marked `changed`."""


class PageRow(BaseModel):
    id: int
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


def table_page(
    table: Table,
    earlier: Table,
    marks: Mapping[str, Iterable[Region]],
    window: Window,
    numbers: Indices,
) -> Page:
    """Adds the marks `changed`, `added` and `found`. `numbers` is what a person calls each id."""
    regions = {mark: list(given) for mark, given in marks.items()}
    regions["changed"] = edited(earlier, table)
    regions["added"] = [(None, np.setdiff1d(table.ids, earlier.ids, assume_unique=True))]
    bearing = {mark: _bearing(table, own) for mark, own in regions.items()}
    positions = bearing.get(window.only or "", np.arange(len(table)))
    if window.search:
        regions["found"] = list(_matches(table, window.search))
        positions = np.intersect1d(positions, _bearing(table, regions["found"]))
    offset = window.offset
    if window.row is not None:
        offset = int(np.searchsorted(numbers[table.ids[positions]], window.row)) // ROWS * ROWS
    offset = clamp(offset, len(positions), ROWS)
    return Page(
        columns=table.names,
        rows=marked_rows(table, earlier, regions, positions[offset : offset + ROWS], numbers),
        offset=offset,
        size=ROWS,
        total=len(positions),
        marked={mark: len(at) for mark, at in bearing.items() if len(at)},
    )


def clamp(offset: int, total: int, size: int) -> int:
    """The offset or, if that is past the end, that of the last page."""
    return min(offset, max(total - 1, 0) // size * size)


def edited(earlier: Table, table: Table) -> list[Region]:
    return [(edit.column, edit.rows) for edit in earlier.diff(table).edits]


def marked_rows(
    table: Table,
    earlier: Table,
    regions: Mapping[str, Sequence[Region]],
    positions: Indices,
    numbers: Indices,
) -> list[PageRow]:
    """The rows at these positions. A cell that is marked `changed` carries its earlier text."""
    shown = table.ids[positions]
    found: dict[tuple[int, str | None], dict[str, None]] = {}
    for mark, own in regions.items():
        for column, ids in own:
            for row in shown[np.isin(shown, ids)].tolist():
                found.setdefault((row, column), {})[mark] = None

    def cell(row: int, name: str, text: Cell) -> PageCell:
        marks = list(found.get((row, name), ()))
        was = earlier[name][int(earlier.positions([row])[0])] if "changed" in marks else None
        return PageCell(text=text, marks=marks, was=was)

    return [
        PageRow(
            id=row,
            number=numbers[row],
            marks=list(found.get((row, None), ())),
            cells=[cell(row, name, text) for name, text in table.row(at).items()],
        )
        for at, row in zip(positions.tolist(), shown.tolist(), strict=True)
    ]


def _matches(table: Table, search: str) -> Iterator[Region]:
    wanted = search.casefold()
    for name, column in table.columns.items():
        yield name, table.ids[column.holds(v for v in column.values if wanted in v.casefold())]


def _bearing(table: Table, regions: Sequence[Region]) -> Indices:
    """The positions of the rows that the regions touch."""
    held = np.zeros(len(table), dtype=bool)
    for _, ids in regions:
        held |= np.isin(table.ids, ids)
    return np.flatnonzero(held)
