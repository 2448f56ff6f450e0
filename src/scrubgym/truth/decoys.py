"""Right values that look wrong. Common knowledge or a line of the brief justifies each."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from random import Random
from typing import NamedTuple, Protocol

from scrubgym.table import Cell
from scrubgym.table.dates import read_date
from scrubgym.truth.fields import Cells


class Planted(NamedTuple):
    rows: list[int]
    note: str = ""


class Decoy(Protocol):
    @property
    def column(self) -> str:
        """The decoy is planted as soon as this column is drawn, so later ones follow from it."""

    def plant(self, cells: Cells, free: list[int], rng: Random) -> Planted:
        """Rewrites some of the free rows."""


def few(rows: int, rng: Random) -> int:
    """How many rows hold one decoy."""
    return rng.randint(2, 4) + rows // 100


@dataclass(frozen=True)
class Lookalike:
    """A rare real name beside a frequent one: `Lookalike("country", "Australia|Austria; ...")`."""

    column: str
    pairs: str

    def plant(self, cells: Cells, free: list[int], rng: Random) -> Planted:
        column = cells[self.column]
        twins = dict(pair.strip().split("|") for pair in self.pairs.split(";"))
        counts = Counter(column[row] for row in free)
        common = max(twins, key=lambda name: counts[name] * rng.uniform(1, 1.5))
        holders = [row for row in free if column[row] == common]
        rows = rng.sample(holders, min(few(len(column), rng), len(holders) // 6))
        for row in rows:
            column[row] = twins[common]
        return Planted(rows)


@dataclass(frozen=True)
class Oddity:
    """Values that pass for nulls, typos or impossibilities. `also` sets other cells of the row."""

    column: str
    values: str
    note: str
    also: Mapping[str, str] = field(default_factory=dict)

    def plant(self, cells: Cells, free: list[int], rng: Random) -> Planted:
        rows = rng.sample(free, min(few(len(cells[self.column]), rng), len(free)))
        for row in rows:
            odd = {self.column: rng.choice(self.values.split("|")), **self.also}
            for name, value in odd.items():
                cells[name][row] = value
        return Planted(rows, self.note)


@dataclass(frozen=True)
class Relocation:
    """A true exception to a dependency: one key's latest rows have another value.

    The note may name `{key}` and `{value}`.
    """

    column: str
    key: str
    day: str
    note: str

    def plant(self, cells: Cells, free: list[int], rng: Random) -> Planted:
        column, keys = cells[self.column], cells[self.key]
        key, count = Counter(keys[row] for row in free).most_common(1)[0]
        holders = sorted(
            (row for row in free if keys[row] == key), key=lambda row: _day(cells[self.day][row])
        )
        others = [value for value in dict.fromkeys(column) if value != column[holders[0]]]
        rows = holders[count - min(few(len(column), rng), count // 5) :] if others else []
        value = rng.choice(others or [None])
        for row in rows:
            column[row] = value
        return Planted(rows, self.note.format(key=key, value=value))


def _day(cell: Cell) -> date:
    moment = read_date(cell or "")
    return moment.day if moment and moment.day else date.min


@dataclass(frozen=True)
class Repeat:
    """Equal rows that are separate events. `column` is the domain's last."""

    column: str
    note: str

    def plant(self, cells: Cells, free: list[int], rng: Random) -> Planted:
        rows = rng.sample(free, 2 * min(1 + len(free) // 150, len(free) // 2))
        for column in cells.values():
            for first, second in zip(rows[::2], rows[1::2], strict=True):
                column[second] = column[first]
        return Planted(rows, self.note)
