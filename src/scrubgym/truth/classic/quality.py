"""The employee tables of `quality`."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from scrubgym.seeds import Draw
from scrubgym.table import Table
from scrubgym.table.dates import Moment, write_date
from scrubgym.table.numbers import numbers
from scrubgym.table.schema import NUMERIC, FieldRule, Schema
from scrubgym.truth.classic.sheet import CITIES, DATE_FORMS, DEPARTMENTS, Sheet, day
from scrubgym.truth.instance import Task, Truth

_ID, _MIXED_DATES = "employee_id", "last_review"
_NULL_SHARE, _MIXED_SHARE = 0.10, 0.30
_OUTLIERS_PER_COLUMN = 5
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
    _MIXED_DATES: FieldRule(format="date", date_order="month_first"),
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
        rng, names = draw.random("employees"), list(_RULES)[: self.columns]
        makers = [_maker(rng, name) for name in names[1:]]
        first = rng.randrange(1_000, 9_000)
        count = self.rows - self.duplicates
        rows = [(first + at, *(make() for make in makers)) for at in range(count)]
        twins = rng.sample(rows, self.duplicates)
        for twin in twins:
            rows.insert(rng.randint(rows.index(twin) + 1, len(rows)), twin)
        schema = Schema(columns={name: _RULES[name] for name in names}, keys=(tuple(names),))
        sheet, copied, seen = Sheet(rng, schema, rows), {twin[0] for twin in twins}, set()
        for at, row in enumerate(rows):
            if row[0] in seen:
                sheet.mark_surplus(at)
            seen.add(row[0])
        # Repeated rows hold no other fault, so that dropping them mends one kind and no other.
        self._spoil(sheet, [at for at, row in enumerate(rows) if row[0] not in copied], names)
        typed = [name for name in names[1:] if _RULES[name].type != "text"]
        task, truth = sheet.instance(
            draw, self.brief, self.budget, rng.sample(typed, self.mistyped)
        )
        return replace(task, rules=_bounded(schema, task.table)), truth

    def _spoil(self, sheet: Sheet, rows: list[int], names: list[str]) -> None:
        rng, outliers = sheet.rng, set()
        for name in rng.sample([name for name in names if name in _SPANS], self.outlier_columns):
            low, high = _SPANS[name]
            for row in rng.sample(rows, _OUTLIERS_PER_COLUMN):
                # Far enough out to lie beyond three deviations, though it widens them itself.
                far = round(high + rng.uniform(2.5, 4) * (high - low))
                sheet.spoil("outlier", row, name, far, recoverable=False)
                outliers.add((row, name))
        cells = [(row, name) for name in names[1:] if name != _MIXED_DATES for row in rows]
        cells = [cell for cell in cells if cell not in outliers]
        for row, name in rng.sample(cells, round(_NULL_SHARE * self.rows * self.columns)):
            sheet.spoil("null", row, name, None, recoverable=False)
        if _MIXED_DATES in names:
            for row in rng.sample(rows, round(_MIXED_SHARE * self.rows)):
                moment = Moment(date.fromisoformat(sheet.text(row, _MIXED_DATES)))
                sheet.spoil("date", row, _MIXED_DATES, write_date(moment, rng.choice(DATE_FORMS)))


def _maker(rng: random.Random, name: str) -> Callable[[], object]:
    if _RULES[name].type == "integer":
        return lambda: rng.randint(*_SPANS[name])
    if _RULES[name].type == "number":
        return lambda: f"{rng.uniform(*_SPANS[name]):.2f}"
    choices = {"department": DEPARTMENTS, "city": CITIES}.get(name)
    return (lambda: rng.choice(choices)) if choices else (lambda: day(rng))


def _bounded(schema: Schema, table: Table) -> Schema:
    """Fixes the outlier bounds once: recomputed, they would shrink with every clip."""
    rules = dict(schema.columns)
    for name, rule in schema.columns.items():
        if rule.type in NUMERIC and name != _ID:
            values = numbers(table[name])
            mean, reach = float(np.nanmean(values)), 3 * float(np.nanstd(values, ddof=1))
            bounds = {"min": round(mean - reach, 2), "max": round(mean + reach, 2)}
            rules[name] = rule.model_copy(update=bounds)
    return schema.model_copy(update={"columns": rules})
