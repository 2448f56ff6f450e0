"""The classic reward of `records`, and the score on which it rests."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean

from scrubgym.envs.episode import Components
from scrubgym.envs.records.issues import Issue
from scrubgym.table import Column, Table
from scrubgym.table.numbers import plain_number
from scrubgym.table.rules import NUMERIC
from scrubgym.table.scalars import to_records


def progress_terms(before: Iterable[Issue], after: Iterable[Issue], changed: bool) -> Components:
    """Issues are counted by cell, so one bad value in place of another is neither fixed nor new."""
    had, has = (Counter((i.record, i.field) for i in issues) for issues in (before, after))
    terms = {}
    if fixed := (had - has).total():
        terms["fixed"] = 0.20 if fixed >= 3 else 0.10
    if has - had:
        terms["new_issues"] = -0.20
    return terms or ({"changed": 0.05} if changed else {})


def final_terms(score: float, steps: int, budget: int) -> Components:
    if score >= 0.95 and steps <= 0.75 * budget:
        return {"completion": 0.30 if steps <= 0.5 * budget else 0.15}
    return {"completion": 0.05} if score >= 0.80 else {}


def likeness(clean: Table, table: Table) -> float:
    """0.7 of the cell accuracy and 0.3 of the share of numeric fields that hold numbers.

    It is blind to letter case, so success does not rest on it.
    """
    wanted = dict(zip(clean.ids.tolist(), to_records(clean), strict=True))
    alike = [
        str(value).strip().lower() == str(wanted[row][name]).strip().lower()
        for row, record in zip(table.ids.tolist(), to_records(table), strict=True)
        if row in wanted
        for name, value in record.items()
    ]
    shorter, longer = sorted((len(clean), len(table)))
    typed = [_numeric(table[name]) for name, c in clean.columns.items() if c.tag in NUMERIC]
    return round(0.7 * fmean(alike) * shorter / longer + 0.3 * fmean(typed), 4)


def _numeric(column: Column) -> bool:
    return column.tag in NUMERIC and None not in map(plain_number, column.values)
