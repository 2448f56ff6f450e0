"""What a date leaves unsaid: its century, its half of the day, or the unit of `5:30`."""

import re
from datetime import date

from scrubgym.detect.column.date_profile import date_forms
from scrubgym.detect.column.profile import profile
from scrubgym.table import Column, per_column
from scrubgym.table.dates import Moment, Reading, readings

_HALF = re.compile("%[pPq]")
_NEAR, _GENERATION = 10, 30
_SAMPLE = 500


def completed(value: str, reading: Reading, main: str, column: Column) -> tuple[Moment, float]:
    """What a value says in the light of its column, and how sure one can be of writing it so."""
    moment, form, _ = reading
    if moment.clock and _HALF.search(main) and not _HALF.search(form):
        padded = value[0] == "0" and "%-I" in main and not moment.day
        if 1 <= moment.clock.hour <= 12 and not (padded or _has_late_hours(column)):
            return moment, 0.5
    if not moment.day and "H" in form and "H" in main and ("%S" in form) != ("%S" in main):
        return moment, 0.5  # Beside 1:05:30, 5:30 may be minutes and seconds.
    if moment.day and "%y" in form and "%Y" in main:
        day, confidence = _in_its_century(value, moment.day, main, _years(column))
        return moment._replace(day=day), confidence
    if moment.day and "%Y" in form and "%y" in main:
        # The century is dropped, so the other dates must leave no doubt of it.
        years = (*_years(column), moment.day.year)
        return moment, 0.95 if max(years) - min(years) < _GENERATION else 0.5
    return moment, 1


def _in_its_century(value: str, day: date, main: str, years: list[int]) -> tuple[date, float]:
    if not years:
        return day, 0.5
    first, last = years[0], years[-1]

    def distance(year: int) -> int:
        return max(first - year, year - last, 0)

    best, rival, *_ = sorted(range(day.year, day.year - 400, -100), key=distance)
    # The year of 21-03-15 may be its first number.
    leads = value[:2].isdigit() and any(year % 100 == int(value[:2]) for year in years)
    reversible = leads and (main.startswith("%Y") or distance(best) > 0)
    sure = distance(best) <= _NEAR < distance(rival) and not reversible
    return day.replace(year=best), 0.95 if sure else 0.5


@per_column
def _years(column: Column) -> list[int]:
    """In order, the years of some dates that write theirs as the column mostly does."""
    field, values = "%y" if "%y" in date_forms(column).main else "%Y", profile(column).values
    found = (r for value in values[:: len(values) // _SAMPLE + 1] for r in readings(value))
    return sorted({r.moment.day.year for r in found if r.moment.day and field in r.form})


@per_column
def _has_late_hours(column: Column) -> bool:
    """Whether the times that lack AM or PM prove to be of a 24-hour clock."""
    found = (r for value in date_forms(column).others for r in readings(value))
    return any(r.moment.clock and r.moment.clock.hour > 12 and "H" in r.form for r in found)
