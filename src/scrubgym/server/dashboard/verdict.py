"""What a finished episode repaired, missed and damaged. This reads the truth."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from scrubgym.envs.datacentric.episode import DatacentricEpisode
from scrubgym.envs.episode import Episode
from scrubgym.envs.repair.episode import PairEpisode, RepairEpisode
from scrubgym.server.dashboard.cues import suspects
from scrubgym.server.dashboard.pages import Place
from scrubgym.table import Cell, Table
from scrubgym.truth.grader import find_wrong, mismatches, reading
from scrubgym.truth.pairs import pair_reading

_LISTED = 100

Spot = tuple[int, str | None]
"""A row id and a column. With no column, a row that is one too many."""


class Entry(BaseModel):
    row: int
    column: str | None
    kind: str | None
    was: Cell
    now: Cell
    right: Cell
    removed: bool


class Group(BaseModel):
    count: int
    entries: list[Entry]
    """The first few."""


def judge(episode: Episode[Any]) -> dict[str, list[Spot]]:
    start = type(episode)(episode.task, episode.truth)
    before, after = _wrong(start), _wrong(episode)
    groups = {"repaired": before - after, "missed": before & after, "damaged": after - before}
    return {name: sorted(spots, key=_in_order) for name, spots in groups.items()}


def located(spots: list[Spot]) -> Iterator[Place]:
    rows: dict[str | None, list[int]] = {}
    for row, column in spots:
        rows.setdefault(column, []).append(row)
    yield from rows.items()


def describe(episode: Episode[Any], spots: list[Spot], first_row: int) -> Group:
    kinds = {(fault.row, fault.column): fault.kind for fault in episode.truth.faults}
    dirty, clean = episode.task.table, episode.truth.clean
    mistyped = {name: "mistyped" for name in clean.names if dirty[name].tag != clean[name].tag}
    entries = [
        Entry(
            row=row + first_row,
            column=column,
            kind=kinds.get((row, column), mistyped.get(column or "")),
            was=_cell(dirty, row, column),
            now=_cell(episode.table, row, column),
            right=_cell(clean, row, column),
            removed=row not in episode.table.ids,
        )
        for row, column in spots[:_LISTED]
    ]
    return Group(count=len(spots), entries=entries)


def _wrong(episode: Episode[Any]) -> set[Spot]:
    if isinstance(episode, PairEpisode):
        cells, surplus = find_wrong(episode.truth, episode.table, read=pair_reading)
    else:
        flags = episode.bench.flags if isinstance(episode, RepairEpisode) else ()
        cells, surplus = find_wrong(episode.truth, episode.table, flags)
    if isinstance(episode, DatacentricEpisode):
        surplus = surplus[surplus < episode.task.table.next_id]  # Augmenting is no damage.
    spots: set[Spot] = {(row, name) for name, rows in cells.items() for row in rows.tolist()}
    spots |= {(row, None) for row in surplus.tolist()}
    return spots if isinstance(episode, RepairEpisode) else _by_the_rules(episode, spots)


def _by_the_rules(episode: Episode[Any], spots: set[Spot]) -> set[Spot]:
    """Outside `repair`, a lost value is mended by any other that keeps the rules."""
    dirty, table, clean = episode.task.table, episode.table, episode.truth.clean
    suspect = {(int(row), name) for name, rows in suspects(episode) for row in rows}
    lost = {(fault.row, fault.column) for fault in episode.truth.faults if not fault.recoverable}
    for name in clean.names:
        untouched = set(dirty.ids[~mismatches(dirty, table, name, reading)].tolist())
        for spot in (spot for spot in lost if spot[1] == name and spot[0] in table.ids):
            still = spot in suspect or spot[0] in untouched
            (spots.add if still else spots.discard)(spot)
        if table[name].tag != clean[name].tag:
            spots |= {(row, name) for row in clean.ids.tolist()}
    return spots


def _cell(table: Table, row: int, column: str | None) -> Cell:
    if column is None or row not in table.ids:
        return None
    return table[column][int(table.positions([row])[0])]


def _in_order(spot: Spot) -> tuple[int, str]:
    return spot[0], spot[1] or ""
