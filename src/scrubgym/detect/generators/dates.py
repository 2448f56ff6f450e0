"""Dates and times in another form than the rest of their column."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, time, timedelta
from itertools import filterfalse
from typing import NamedTuple

from scrubgym.detect.candidates import Rewrite, each_column
from scrubgym.detect.finding import Kind
from scrubgym.detect.profile import Profile, profile
from scrubgym.ops.dates import FormatDates, reformatted
from scrubgym.table import Column, ColumnRule, per_column
from scrubgym.table.dates import (
    ISO,
    DateReading,
    Moment,
    date_orders,
    form_order,
    read_date,
    read_serial,
    readings,
    separator,
    surely_in,
    write_date,
)
from scrubgym.table.nulls import may_be_null
from scrubgym.table.rules import DateOrder

_YEAR = re.compile(r"(?<![0-9:+])(?<!:[0-9]{2}[.-])[0-9]{4}(?![0-9])")
_HALF = re.compile("%[pPq]")
_SERIAL = re.compile(r"[0-9]{5}(?:\.0)?")
_WEEKDAY = re.compile(
    r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\.?", re.IGNORECASE
)
_WIDEST = Moment(date(2000, 12, 12), time(12, 12))
_SAMPLE = 150
_DECADE, _GENERATION = 10, 30
_MOST_WORDS = 8


class Forms(NamedTuple):
    """A column's main form, the dates that may not be in it, and the values that are no dates."""

    main: str
    others: list[str]
    unreadable: list[str]


@per_column
def date_forms(column: Column) -> Forms:
    """Sorts the values of a column of dates by their form."""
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


def _main_form(counts: dict[str, int]) -> str | None:
    """The form that writes most cells as they stand. `12/12/2020` fits padded and unpadded."""
    forms: Counter[str] = Counter()
    for value, count in counts.items():
        for reading in readings(value):
            forms[reading.form] += count

    def cells(form: str) -> tuple[int, bool]:
        return sum(n for value, n in counts.items() if _is_in(value, form)), form == ISO

    return max((form for form, _ in forms.most_common(4)), key=cells, default=None)


def _is_in(value: str, form: str) -> bool:
    if surely_in(form).fullmatch(value):
        return True
    try:
        return any(write_date(reading.moment, form) == value for reading in readings(value))
    except ValueError:
        return False


def out_of_era(column: Column) -> list[str]:
    """The dates whose year lies far from nearly all others, such as 0206 or 2060 among 2006."""
    seen = profile(column)
    years = set(_YEAR.findall(seen.text))
    if len(years) < 2 or len(usual := sorted(map(int, _YEAR.findall(" ".join(seen.sample))))) < 12:
        return []
    first, last = usual[1], usual[-2]
    slack = 25 + 3 * (last - first)
    if not (far := {year for year in years if not first - slack <= int(year) <= last + slack}):
        return []
    return [v for v in seen.values if not far.isdisjoint(_YEAR.findall(v)) and readings(v)]


def short_of_a_digit(column: Column) -> list[str]:
    """Among typos, the dates such as `08/3/2006`, which need not have lost a zero."""
    seen, (main, others, unreadable) = profile(column), date_forms(column)
    if sum(seen.count[value] for value in unreadable) <= 0.02 * seen.filled:
        return []
    unpadded = main.replace("%-", "%")
    return [
        value
        for value in others
        if not _is_in(value, main)
        and len(value) + 1 >= len(write_date(_WIDEST, main))
        and any(r.form.replace("%-", "%").replace("%y", "%Y") == unpadded for r in readings(value))
    ]


@each_column(Kind.DATE_FORM)
def date_form(column: Column, rule: ColumnRule) -> Iterator[Rewrite]:
    """Each date in the column's main form. Day and month are read as its separator's others are."""
    if rule.type != "date" and (rule.type or profile(column).content != "date"):
        return
    main, others, _ = date_forms(column)
    if not (others := [value for value in others if value == value.strip()]):
        return
    own = form_order(main)
    if own and rule.date_order and own != rule.date_order:
        main, own = main.translate(str.maketrans("dm", "md")), rule.date_order
    proven = date_orders(column)
    if own and not rule.date_order and own not in proven.values():
        return  # Writing a date in the main form would guess which of its numbers is the day.
    short = set(short_of_a_digit(column))
    families: dict[str, list[str]] = {}
    for value in others:
        # Programs leave out a fraction of a second that is zero.
        if not _is_in(value, main) and not _is_in(value, main.replace(".%f", "")):
            mark = separator(value) if readings(value)[0].order else ""
            families.setdefault(mark, []).append(value)
    ops: dict[DateOrder | None, FormatDates] = {}
    for mark, values in sorted(families.items(), reverse=True):
        settled = rule.date_order or proven.get(mark)
        known = settled or (_order_by_range(values, column) if mark else None)
        is_contested = not rule.date_order and any(_proves_another(v, known) for v in values)
        order = known or ("day_first" if mark else next(iter(ops), None))
        op = ops.setdefault(order, FormatDates(column="", form=main, order=order))
        for value in values:
            found = readings(value)
            reading = next((r for r in found if r.order == order), found[0])
            try:
                moment, inferred, ambiguous = _completed(value, reading, main, column)
                new = reformatted(moment, main)
            except ValueError:
                continue
            reason = ""
            if len({r.moment for r in found}) > 1:
                inferred |= is_contested or not settled
                if not known:
                    ambiguous, reason = True, "the column does not show whether the day comes first"
            # Elsewhere it goes with its family: left behind, it would prove the other order.
            inferred |= bool(reading.order not in (None, order) and settled and own)
            features = {"ambiguous": ambiguous, "short_of_a_digit": value in short}
            lossless = not (inferred or ambiguous or value in short)
            yield Rewrite(value, new, features, reason, op, lossless)


def _proves_another(value: str, order: DateOrder | None) -> bool:
    return all(reading.order not in (None, order) for reading in readings(value))


def _order_by_range(values: list[str], column: Column) -> DateOrder | None:
    """The one order that keeps doubtful dates within the span of the others, if there is one."""
    found = map(readings, column.values[:: len(column.values) // 2000 + 1])
    days = [only[0].moment.day for only in found if len(only) == 1 and only[0].moment.day]
    if len(days) < 5:
        return None
    first, last, orders = min(days), max(days), set()
    for value in values:
        inside = [r for r in readings(value) if first <= (r.moment.day or first) <= last]
        if len(inside) == 1:
            orders.add(inside[0].order)
    return orders.pop() if len(orders) == 1 else None


def _completed(
    value: str, reading: DateReading, main: str, column: Column
) -> tuple[Moment, bool, bool]:
    """What a value says in the light of its column; whether that is inferred; and ambiguous."""
    moment, form, _ = reading
    if moment.clock and _HALF.search(main) and not _HALF.search(form):
        is_padded = value[0] == "0" and "%-I" in main and not moment.day
        if 1 <= moment.clock.hour <= 12 and not (is_padded or _has_late_hours(column)):
            return moment, True, True
    if not moment.day and "H" in form and "H" in main and ("%S" in form) != ("%S" in main):
        return moment, True, True  # Beside 1:05:30, 5:30 may be minutes and seconds.
    if moment.day and "%y" in form and "%Y" in main:
        day, ambiguous = _in_its_century(value, moment.day, main, _years(column))
        return moment._replace(day=day), True, ambiguous
    if moment.day and "%Y" in form and "%y" in main:
        # The century is dropped, so the other dates must leave no doubt of it.
        years = (*_years(column), moment.day.year)
        return moment, True, max(years) - min(years) >= _GENERATION
    return moment, False, False


def _in_its_century(value: str, day: date, main: str, years: list[int]) -> tuple[date, bool]:
    if not years:
        return day, True

    def distance(year: int) -> int:
        return max(years[0] - year, year - years[-1], 0)

    best, rival, *_ = sorted(range(day.year, day.year - 400, -100), key=distance)
    # The year of 21-03-15 may be its first number.
    leads = value[:2].isdigit() and any(year % 100 == int(value[:2]) for year in years)
    reversible = leads and (main.startswith("%Y") or distance(best) > 0)
    return day.replace(year=best), reversible or not distance(best) <= _DECADE < distance(rival)


@per_column
def _years(column: Column) -> list[int]:
    """In order, the years of some dates that write theirs as the column mostly does."""
    field, values = "%y" if "%y" in date_forms(column).main else "%Y", column.values
    found = (r for value in values[:: len(values) // 500 + 1] for r in readings(value))
    return sorted({r.moment.day.year for r in found if r.moment.day and field in r.form})


@per_column
def _has_late_hours(column: Column) -> bool:
    """Whether the times that lack AM or PM prove to be of a 24-hour clock."""
    found = (r for value in date_forms(column).others for r in readings(value))
    return any(r.moment.clock and r.moment.clock.hour > 12 and "H" in r.form for r in found)


@each_column(Kind.DATE_FORM)
def embedded_date(column: Column, rule: ColumnRule) -> Iterator[Rewrite]:
    """Dates that stand amid other words, or as a spreadsheet's serial number."""
    seen = profile(column)
    if seen.content != "date" or rule.type == "text":
        return
    main, _, unreadable = date_forms(column)
    if sum(seen.count[value] for value in unreadable) > 0.25 * seen.filled:
        return
    for value in unreadable:
        with suppress(ValueError):
            if not _SERIAL.fullmatch(value):
                yield from _amid_words(value, main)
            elif (moment := read_serial(value, rule.epoch)) and _is_in_span(moment, seen):
                yield Rewrite(value, write_date(moment, main), reason="spreadsheet serial")


def _is_in_span(moment: Moment, seen: Profile) -> bool:
    days = [r.moment.day for text in seen.sample for r in readings(text) if r.moment.day]
    year = timedelta(366)
    return bool(
        days and moment.day and min(days) <= moment.day + year and moment.day - year <= max(days)
    )


def _amid_words(value: str, main: str) -> Iterator[Rewrite]:
    words, size = value.split(), main.count(" ") + 1
    has_weekday = words and _WEEKDAY.fullmatch(words[0].rstrip(","))
    if has_weekday and (moment := read_date(" ".join(words[1:]))):
        yield Rewrite(value, reformatted(moment, main), reason="weekday dropped")
    elif size < len(words) <= _MOST_WORDS:
        spans = (" ".join(words[at : at + size]) for at in range(len(words) - size + 1))
        if len(found := [span for span in spans if _is_in(span, main)]) == 1:
            remarks = [part.strip(" ,()[]") for part in value.split(found[0])]
            # "Before", "(cancelled)" or a time zone changes what a date says; a weekday does not.
            ambiguous = not all(map(_WEEKDAY.fullmatch, filter(None, remarks)))
            yield Rewrite(value, found[0], {"ambiguous": ambiguous}, "remark dropped")
