"""A small table under construction, clean and dirty side by side, and the words it is made of."""

import random
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import cache
from itertools import product

import numpy as np

from scrubgym.seeds import Draw
from scrubgym.table import Cell, Table, Tag
from scrubgym.table.dates import Moment, write_date
from scrubgym.table.rules import Schema
from scrubgym.truth.instance import Fault, Task, Truth

DEPARTMENTS = ("Design", "Engineering", "Finance", "Legal", "Marketing", "Sales", "Support")
CITIES = ("Accra", "Austin", "Hanoi", "Leeds", "Lima", "Lyon", "Osaka", "Pune", "Tartu")
DATE_FORMS = ("%m/%d/%Y", "%d %b %Y", "%B %-d, %Y", "%Y/%m/%d")

_GIVEN = "Ada Bram Cleo Dev Esme Finn Gia Hugo Ines Jun Kofi Lena"
_FAMILY = "Alder Birch Cedar Elm Fern Hazel Larch Maple Reed Yew"
_NAMES = tuple(map(" ".join, product(_GIVEN.split(), _FAMILY.split())))


def names(rng: random.Random, count: int) -> list[str]:
    """Made-up people, no two alike."""
    return rng.sample(_NAMES, count)


def email(name: str, domain: str = "example.com") -> str:
    return ".".join(name.lower().split()) + "@" + domain


@cache
def days() -> tuple[str, ...]:
    return tuple((date(2020, 1, 1) + timedelta(day)).isoformat() for day in range(1_500))


def day(rng: random.Random) -> str:
    return rng.choice(days())


@cache
def rewritten(day: str, form: str) -> str:
    """One of `days` in one of `DATE_FORMS`."""
    return write_date(Moment(date.fromisoformat(day)), form)


class InstanceBuilder:
    """Faults go in one at a time, each in a cell of its own, and are recorded as they do."""

    def __init__(
        self, rng: random.Random, schema: Schema, rows: Iterable[Sequence[object]]
    ) -> None:
        self.rng, self.schema = rng, schema
        cells = [[None if value is None else str(value) for value in row] for row in rows]
        self.clean = [dict(zip(schema.columns, row, strict=True)) for row in cells]
        self.dirty = [dict(row) for row in self.clean]
        self._faults: list[Fault] = []
        self._used: set[int] = set()

    def untouched(
        self, count: int, where: Callable[[Mapping[str, Cell]], object] = bool
    ) -> list[int]:
        """Rows that no earlier call gave."""
        free = [at for at, row in enumerate(self.clean) if at not in self._used and where(row)]
        rows = self.rng.sample(free, count)
        self._used.update(rows)
        return rows

    def text(self, row: int, column: str) -> str:
        return self.clean[row][column] or ""

    def inject(
        self,
        kind: str,
        row: int,
        column: str,
        dirty: object,
        clean: Cell = None,
        recoverable: bool = True,
    ) -> None:
        """`clean` replaces the row's own value, where the rules prescribe one such as a default."""
        self.dirty[row][column] = None if dirty is None else str(dirty)
        self.clean[row][column] = clean or self.clean[row][column]
        self._faults.append(Fault(kind, row, column, recoverable))

    def mark_surplus(self, row: int) -> None:
        self._used.add(row)
        self._faults.append(Fault("duplicate", row, None))

    def instance(
        self, draw: Draw, brief: str, budget: int, as_text: Collection[str] = ()
    ) -> tuple[Task, Truth]:
        """`as_text` names the columns that lose their type."""
        tags = {name: rule.type for name, rule in self.schema.columns.items()}
        surplus = {fault.row for fault in self._faults if fault.column is None}
        kept = [at for at in range(len(self.clean)) if at not in surplus]
        clean = self._table([self.clean[at] for at in kept], tags)
        clean = replace(clean, ids=np.array(kept), next_id=len(self.clean))
        dirty = self._table(self.dirty, {n: tag for n, tag in tags.items() if n not in as_text})
        return Task(draw, dirty, brief, budget, self.schema), Truth(clean, tuple(self._faults))

    def _table(self, rows: Sequence[Mapping[str, Cell]], tags: Mapping[str, Tag]) -> Table:
        return Table.of({name: [row[name] for row in rows] for name in self.schema.columns}, tags)
