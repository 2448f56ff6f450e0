"""The main form of a column of dates, and the values that depart from it."""

import re
from collections import Counter
from datetime import date, time
from itertools import filterfalse
from typing import NamedTuple

from scrubgym.detect.column.profile import profile
from scrubgym.table import Column, per_column
from scrubgym.table.dates import ISO, Moment, readings, surely_in, write_date
from scrubgym.table.nulls import may_be_null

_YEAR = re.compile(r"(?<![0-9:+])(?<!:[0-9]{2}[.-])[0-9]{4}(?![0-9])")
_WIDEST = Moment(date(2000, 12, 12), time(12, 12))
_SAMPLE = 150
_FORMS_TRIED = 4


class Forms(NamedTuple):
    """A column's main form, the dates that may not be in it, and the values that are no dates."""

    main: str
    others: list[str]
    unreadable: list[str]


@per_column
def date_forms(column: Column) -> Forms:
    seen = profile(column)
    main = next((found[0].form for found in map(readings, seen.sample) if found), ISO)
    rest = list(filterfalse(surely_in(main).fullmatch, seen.values))
    outside = sum(seen.count[value] for value in rest) if rest else 0
    if outside > 0.3 * seen.filled or (rest and not main.startswith("%Y")):
        step = len(seen.values) // _SAMPLE + 1
        main = _main_form(dict(zip(seen.values[::step], seen.counts[::step], strict=True))) or main
        rest = list(filterfalse(surely_in(main).fullmatch, seen.values))
    unreadable = [value for value in rest if not readings(value) and not may_be_null(value)]
    return Forms(main, list(filter(readings, rest)), unreadable)


def out_of_era(column: Column) -> list[str]:
    """The dates whose year lies far from nearly all others, such as 0206 or 2060 among 2006."""
    seen = profile(column)
    years = Counter(_YEAR.findall(seen.text))
    if len(years) < 2 or len(usual := sorted(map(int, _YEAR.findall(" ".join(seen.sample))))) < 12:
        return []
    first, last = usual[1], usual[-2]
    slack = 25 + 3 * (last - first)
    far = {year for year in years if not first - slack <= int(year) <= last + slack}
    if not far:
        return []
    return [v for v in seen.values if not far.isdisjoint(_YEAR.findall(v)) and readings(v)]


def short_of_a_digit(column: Column) -> list[str]:
    """Among typos, a date such as `08/3/2006` need not have lost a zero."""
    seen, (main, others, unreadable) = profile(column), date_forms(column)
    if sum(seen.count[value] for value in unreadable) <= 0.02 * seen.filled:
        return []
    return [
        value
        for value in others
        if not is_in(value, main)
        and len(value) + 1 >= len(write_date(_WIDEST, main))
        and any(unpadded(r.form).replace("%y", "%Y") == unpadded(main) for r in readings(value))
    ]


def _main_form(counts: dict[str, int]) -> str | None:
    """The form that writes most cells as they stand. `12/12/2020` fits padded and unpadded."""
    forms: Counter[str] = Counter()
    for value, count in counts.items():
        for reading in readings(value):
            forms[reading.form] += count

    def cells(form: str) -> tuple[int, bool]:
        return sum(n for value, n in counts.items() if is_in(value, form)), form == ISO

    return max((form for form, _ in forms.most_common(_FORMS_TRIED)), key=cells, default=None)


def is_in(value: str, form: str) -> bool:
    if surely_in(form).fullmatch(value):
        return True
    try:
        return any(write_date(reading.moment, form) == value for reading in readings(value))
    except ValueError:
        return False


def unpadded(form: str) -> str:
    return form.replace("%-", "%")
