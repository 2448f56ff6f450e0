"""The orders in time that a table's rows may have."""

import re
from datetime import date

import numpy as np

from scrubgym.table import Column, Table, per_column
from scrubgym.table.column import Floats
from scrubgym.table.dates import date_order, read_date
from scrubgym.table.rules import DateOrder

_CALENDARS = 2
_MOST_READ = 20_000
_YEAR_FIRST = re.compile(r"(?:19|20)[0-9]{2}(?:$|[-/ ]?Q[1-4]|[-/][0-9]{2}|[01][0-9][0-3][0-9]$)")


def calendars(table: Table) -> tuple[str, ...]:
    """The first few columns of days, months or years."""
    return tuple(name for name, c in table.columns.items() if is_calendar(c))[:_CALENDARS]


@per_column
def is_calendar(column: Column) -> bool:
    if len(column.values) < 2:
        return False
    probe = column.values[:7]
    return _sorts_as_text(probe) or 2 * sum(_day(v) is not None for v in probe) > len(probe)


@per_column
def moments(column: Column) -> Floats:
    """By row, a number that grows with time, or NaN."""
    values = column.values
    if _sorts_as_text(values[:7]):
        ranks = np.full(len(values), np.nan)
        dated = sorted(
            (code for code, v in enumerate(values) if v[:4].isdigit()), key=values.__getitem__
        )
        ranks[dated] = np.arange(len(dated))
        return column.spread(ranks, np.nan)
    if len(values) > _MOST_READ:
        return np.full(len(column), np.nan)
    order = date_order(column)
    days = (_day(value, order) for value in values)
    return column.spread([day.toordinal() if day else np.nan for day in days], np.nan)


def _sorts_as_text(probe: tuple[str, ...]) -> bool:
    return sum(map(bool, map(_YEAR_FIRST.match, probe))) > 0.7 * len(probe)


def _day(text: str, order: DateOrder | None = "day_first") -> date | None:
    moment = read_date(text, order)
    return moment.day if moment else None
