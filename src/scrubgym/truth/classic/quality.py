"""The employee tables of `quality`. Drawn as arrays: a reset comes every few steps."""

from dataclasses import dataclass, replace

import numpy as np

from scrubgym.seeds import Draw
from scrubgym.table import Cell, Column, Table
from scrubgym.table.column import Indices
from scrubgym.table.numbers import numbers
from scrubgym.table.rules import FieldRule, Schema
from scrubgym.truth.classic.builder import CITIES, DATE_FORMS, DEPARTMENTS, days, rewritten
from scrubgym.truth.instance import Fault, Task, Truth

_ID, _MIXED = "employee_id", "last_review"
_NULL_SHARE, _MIXED_SHARE = 0.10, 0.30
_OUTLIERS_PER_COLUMN = 5
_WORDS = {"department": DEPARTMENTS, "city": CITIES}
_SPANS = {
    "age": (21, 64),
    "salary": (35_000, 140_000),
    "rating": (1, 5),
    "bonus": (200, 9_000),
    "weekly_hours": (20, 45),
}
_RULES = {
    _ID: FieldRule(type="integer"),
    "department": FieldRule(),
    "age": FieldRule(type="integer"),
    "salary": FieldRule(type="number"),
    "city": FieldRule(),
    "hire_date": FieldRule(type="date"),
    "rating": FieldRule(type="number"),
    "bonus": FieldRule(type="number"),
    "weekly_hours": FieldRule(type="integer"),
    _MIXED: FieldRule(format="date", date_order="month_first"),
}


@dataclass(frozen=True)
class Employees:
    rows: int
    columns: int
    budget: int
    brief: str
    duplicates: int = 0
    mistyped: int = 0
    outlier_columns: int = 0

    def __call__(self, draw: Draw) -> tuple[Task, Truth]:
        rng, names = draw.numpy("employees"), tuple(_RULES)[: self.columns]
        count = self.rows - self.duplicates
        people = {name: _cells(rng, name, count) for name in names}
        twins = rng.choice(count, self.duplicates, replace=False)
        places = np.concatenate([np.arange(count), rng.uniform(twins + 0.5, count)])
        order = places.argsort()
        person = np.concatenate([np.arange(count), twins])[order]
        dirty = {name: [cells[at] for at in person.tolist()] for name, cells in people.items()}
        faults = [Fault("duplicate", row, None) for row in np.flatnonzero(order >= count).tolist()]
        # Repeated rows hold no other fault, so that dropping them mends one kind and no other.
        faults += self._inject(rng, dirty, np.flatnonzero(np.bincount(person)[person] == 1))
        tags = {name: _RULES[name].type for name in names}
        as_text = rng.permutation([n for n in names[1:] if tags[n] != "text"])[: self.mistyped]
        table = Table.of(dirty, tags | dict.fromkeys(as_text.tolist(), "text"))
        clean = replace(
            Table.of(people, tags), ids=np.flatnonzero(order < count), next_id=self.rows
        )
        schema = Schema(
            columns={name: _bounded(name, table[name]) for name in names}, keys=(names,)
        )
        return Task(draw, table, self.brief, self.budget, schema), Truth(clean, tuple(faults))

    def _inject(
        self, rng: np.random.Generator, dirty: dict[str, list[Cell]], rows: Indices
    ) -> list[Fault]:
        names = [name for name in dirty if name not in (_ID, _MIXED)]
        faults, hit = [], np.zeros((len(names), len(rows)), dtype=bool)
        numeric = rng.permutation([name for name in names if name in _SPANS]).tolist()
        for name in numeric[: self.outlier_columns]:
            low, high = _SPANS[name]
            chosen = rng.choice(len(rows), _OUTLIERS_PER_COLUMN, replace=False)
            hit[names.index(name), chosen] = True
            for row in rows[chosen].tolist():
                # Far enough out to lie beyond three deviations, though it widens them itself.
                dirty[name][row] = str(round(high + rng.uniform(2.5, 4) * (high - low)))
                faults.append(Fault("outlier", row, name, False))
        nulls = round(_NULL_SHARE * self.rows * self.columns)
        columns, at = divmod(rng.choice(np.flatnonzero(~hit), nulls, replace=False), len(rows))
        for column, row in zip(columns.tolist(), rows[at].tolist(), strict=True):
            dirty[names[column]][row] = None
            faults.append(Fault("null", row, names[column], False))
        if _MIXED in dirty:
            chosen = rng.choice(rows, round(_MIXED_SHARE * self.rows), replace=False)
            for turn, row in enumerate(chosen.tolist()):
                form = DATE_FORMS[turn % len(DATE_FORMS)]
                dirty[_MIXED][row] = rewritten(dirty[_MIXED][row], form)
                faults.append(Fault("date", row, _MIXED))
        return faults


def _cells(rng: np.random.Generator, name: str, count: int) -> list[Cell]:
    if name == _ID:
        return list(map(str, (rng.integers(1_000, 9_000) + np.arange(count)).tolist()))
    if _RULES[name].type == "integer":
        return list(map(str, rng.integers(*_SPANS[name], count, endpoint=True).tolist()))
    if _RULES[name].type == "number":
        return [f"{number:.2f}" for number in rng.uniform(*_SPANS[name], count).tolist()]
    words = _WORDS.get(name) or days()
    return [words[at] for at in rng.integers(len(words), size=count).tolist()]


def _bounded(name: str, column: Column) -> FieldRule:
    """Fixes the outlier bounds once: recomputed, they would shrink with every clip."""
    if name not in _SPANS:
        return _RULES[name]
    values = numbers(column)[~column.nulls]
    mean, reach = float(values.mean()), 3 * float(values.std(ddof=1))
    return FieldRule(type=_RULES[name].type, min=round(mean - reach, 2), max=round(mean + reach, 2))
