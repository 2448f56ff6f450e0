"""Incidents that leave valid dates, which only the order of the rows exposes."""

from collections.abc import Callable
from datetime import date

import numpy as np

from scrubgym.sql import quoted
from scrubgym.table import Column
from scrubgym.table.dates import Moment, write_date
from scrubgym.truth.corruptions.incidents.scope import (
    day_numbers,
    is_evident,
    is_open,
    some,
    span,
    strike,
)
from scrubgym.truth.corruptions.state import Damage, InjectionState
from scrubgym.truth.instance import Incident
from scrubgym.truth.mining import split_day

_BATCHES_TRIED = 8
_FEWEST_DAYS = 8
"""Fewer might stand in order by chance."""


def day_month(state: InjectionState, _: int) -> Damage:
    """A batch was read day first. Days after the twelfth were safe."""

    def exchange(day: date) -> date:
        return date(day.year, day.day, day.month) if day.day <= 12 else day

    sql = "CASE WHEN day({0}) <= 12 THEN make_date(year({0}), day({0}), month({0})) ELSE {0} END"
    return _displace(state, "day_month", "had day and month exchanged", exchange, sql)


def year_off(state: InjectionState, _: int) -> Damage:
    """A batch was stamped with the year before or after."""
    years = state.rng.choice((1, -1))

    def restamp(day: date) -> date:
        return day.replace(year=day.year + years)

    sql = f"{{0}} {'-' if years > 0 else '+'} INTERVAL 1 YEAR"
    return _displace(state, "year_off", "was off by one year", restamp, sql)


def _displace(
    state: InjectionState, kind: str, cause: str, move: Callable[[date], date], undo: str
) -> Damage:
    """Moves the days of a batch in a sorted column, if each lands outside the batch's neighbours.

    A batch is a place in the table, so there is none where some rows are hidden.
    """
    if len(state.deliveries) > 1:
        return Damage()
    for name in some(state, (name for name in state.mined.dates if is_open(state, name))):
        column, form = state.table[name], state.mined.dates[name]
        days = day_numbers(column, form)
        steps = np.diff(days)
        is_sorted = (steps >= 0).all() or (steps <= 0).all()
        if not is_sorted or np.count_nonzero(steps) < _FEWEST_DAYS:
            continue
        for _ in range(_BATCHES_TRIED):
            start, stop = span(state, len(column))
            stop = start + (stop - start) // state.rng.choice((1, 2, 4))
            if start < 3 or stop > len(column) - 3:
                continue
            batch = np.arange(start, stop)
            try:
                moved = column.put(batch, _moved(column.take(batch), form, move))
            except ValueError:  # The 29th of February, in another year.
                continue
            hits = moved.differs(column)
            low, high = sorted((days[start - 1], days[stop]))
            landed = day_numbers(moved.take(hits), form)
            if is_evident(state, hits) and ((landed < low) | (landed > high)).all():
                description = f"In a batch of {stop - start} rows, {name} {cause}."
                first, last = np.flatnonzero(hits)[[0, -1]].tolist()
                evidence, repair = _sql(name, form, undo, first, last, days[0] < days[-1])
                state.order_is_evidence = True
                incident = Incident(kind, (name,), description, evidence, repair)
                return strike(state, incident, hits, {name: moved.take(hits)})
    return Damage()


def _moved(column: Column, form: str, move: Callable[[date], date]) -> Column:
    def rewrite(text: str) -> str:
        found = split_day(text, form)
        return write_date(Moment(move(found[0])), form) + found[1] if found else text

    return column.map(rewrite)


def _sql(name: str, form: str, undo: str, first: int, last: int, rises: bool) -> tuple[str, str]:
    """The query that lists each day where it first and last stands, and the repair."""
    column, clock = quoted(name), "'[ T][0-9]{1,2}:.*'"
    day = f"strptime(regexp_replace({column}, {clock}, ''), '{form}')"
    steps = f"SELECT _row, {day}::DATE AS d, lag(d) OVER (ORDER BY _row) AS previous FROM t"
    jumps = f"d {'<' if rises else '>'} previous OR abs(d - previous) > 20"
    evidence = f"SELECT * FROM ({steps}) WHERE {jumps} ORDER BY abs(d - previous) DESC, 1 LIMIT 20"
    repair = (
        f"UPDATE t SET {column} = strftime({undo.format(day)}, '{form}') || "
        f"regexp_extract({column}, {clock}) WHERE _row BETWEEN {first} AND {last}"
    )
    return evidence, repair
