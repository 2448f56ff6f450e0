"""The parts from which a domain declares its columns."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, time, timedelta
from random import Random
from typing import Literal

from scrubgym.table import Cell, ColumnRule
from scrubgym.table.dates import ISO, Moment, write_date
from scrubgym.table.numbers import write_number
from scrubgym.table.rules import DateOrder

Cells = dict[str, list[Cell]]

ARITHMETIC = {"*": operator.mul, "+": operator.add, "-": operator.sub}
_ROWS_PER_ENTRY = 12
_DATE_ORDERS: dict[str, DateOrder] = {"%d": "day_first", "%m": "month_first"}


@dataclass(frozen=True)
class Field(ABC):
    name: str

    @abstractmethod
    def draw(self, rows: int, rng: Random, earlier: Cells) -> Mapping[str, list[Cell]]:
        """One or more columns, which may follow from the earlier ones."""

    @property
    def rule(self) -> ColumnRule | None:
        """What the task declares about the column."""
        return None


@dataclass(frozen=True)
class Serial(Field):
    """A key. Its numbers are scattered, so that a row's place says nothing."""

    prefix: str

    def draw(self, rows: int, rng: Random, earlier: Cells) -> Cells:
        first = 10 ** (len(str(rows)) + 1)
        return {
            self.name: [f"{self.prefix}{n}" for n in rng.sample(range(first, 10 * first), rows)]
        }


@dataclass(frozen=True)
class Lookup(Field):
    """Columns whose values go together: `Lookup("city|country", "Porto|Portugal; Lyon|France")`.

    A small table uses few of the entries, so that each is seen often.
    """

    entries: str

    def draw(self, rows: int, rng: Random, earlier: Cells) -> Cells:
        entries = [entry.strip().split("|") for entry in self.entries.split(";")]
        used = rng.sample(entries, min(len(entries), max(rows // _ROWS_PER_ENTRY, 3)))
        drawn = rng.choices(used, [1 / (rank + 3) for rank in range(len(used))], k=rows)
        return {name: [entry[i] for entry in drawn] for i, name in enumerate(self.name.split("|"))}


@dataclass(frozen=True)
class Reports(Field):
    """Each thing named in this column is described by several sources, a row to each."""

    prefix: str
    source: str
    sources: tuple[str, ...]

    def draw(self, rows: int, rng: Random, earlier: Cells) -> Cells:
        each = len(self.sources) - 1
        things = Serial(self.name, self.prefix).draw(-(-rows // each), rng, earlier)[self.name]
        sources: list[Cell] = [s for _ in things for s in rng.sample(self.sources, each)]
        return {
            self.name: [thing for thing in things for _ in range(each)][:rows],
            self.source: sources[:rows],
        }


@dataclass(frozen=True)
class Number(Field):
    """Drawn between `low` and `high`. `limits` are declared; `blank` is a share of nulls."""

    low: float
    high: float
    decimals: int = 0
    limits: tuple[float | None, float | None] = (None, None)
    blank: float = 0.0

    def draw(self, rows: int, rng: Random, earlier: Cells) -> Cells:
        mode = self.low + (self.high - self.low) / 3
        drawn = (rng.triangular(self.low, self.high, mode) for _ in range(rows))
        texts = (write_number(number, self.decimals) for number in drawn)
        return {self.name: [None if rng.random() < self.blank else text for text in texts]}

    @property
    def rule(self) -> ColumnRule:
        low, high = self.limits
        return ColumnRule(type="number" if self.decimals else "integer", min=low, max=high)


@dataclass(frozen=True)
class Day(Field):
    """Days of one quarter of a year."""

    form: str = ISO

    def draw(self, rows: int, rng: Random, earlier: Cells) -> Cells:
        first = date(2021, 1, 1) + timedelta(rng.randrange(1400))
        days = [write_date(Moment(first + timedelta(n)), self.form) for n in range(91)]
        return {self.name: [*rng.choices(days, k=rows)]}

    @property
    def rule(self) -> ColumnRule:
        return ColumnRule(type="date", date_order=_DATE_ORDERS.get(self.form[:2]))


@dataclass(frozen=True)
class Clock(Field):
    """Times of day."""

    def draw(self, rows: int, rng: Random, earlier: Cells) -> Cells:
        clocks = (time(*divmod(rng.randrange(6 * 60, 23 * 60), 60)) for _ in range(rows))
        return {self.name: [clock.isoformat("minutes") for clock in clocks]}


@dataclass(frozen=True)
class Per(Field):
    """`Per("zone|ticket", Number("fare", ...))` draws one fare for each zone and ticket."""

    field: Field

    def draw(self, rows: int, rng: Random, earlier: Cells) -> Cells:
        keys = list(zip(*(earlier[name] for name in self.name.split("|")), strict=True))
        places = {key: place for place, key in enumerate(dict.fromkeys(keys))}
        drawn = self.field.draw(len(places), rng, earlier)
        return {name: [cells[places[key]] for key in keys] for name, cells in drawn.items()}


@dataclass(frozen=True)
class Formula(Field):
    left: str
    sign: Literal["*", "+", "-"]
    right: str
    decimals: int = 0

    def draw(self, rows: int, rng: Random, earlier: Cells) -> Cells:
        compute = ARITHMETIC[self.sign]
        pairs = zip(earlier[self.left], earlier[self.right], strict=True)
        results = (compute(float(a), float(b)) if a and b else None for a, b in pairs)
        return {self.name: [None if x is None else write_number(x, self.decimals) for x in results]}
