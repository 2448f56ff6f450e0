"""Dates and times written in another form than the rest of their column."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import filterfalse
from typing import NamedTuple

from scrubgym.detect.column.fixes import Fix, each_column
from scrubgym.detect.column.profile import profile
from scrubgym.detect.finding import Kind
from scrubgym.ops.dates import FormatDates, reformatted
from scrubgym.table import Column, ColumnRule, per_column
from scrubgym.table.dates import (
    ISO,
    Reading,
    date_orders,
    readings,
    separator,
    surely_in,
    write_date,
)
from scrubgym.table.nulls import may_be_null
from scrubgym.table.rules import DateOrder

_YEAR = re.compile(r"(?<![0-9:+])(?<!:[0-9]{2}[.-])[0-9]{4}(?![0-9])")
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
        if not _is_in(value, main)
        and any(_unpadded(r.form).replace("%y", "%Y") == _unpadded(main) for r in readings(value))
    ]


def _main_form(counts: dict[str, int]) -> str | None:
    """The form that writes most cells as they stand. `12/12/2020` fits padded and unpadded."""
    forms: Counter[str] = Counter()
    for value, count in counts.items():
        for reading in readings(value):
            forms[reading.form] += count

    def cells(form: str) -> tuple[int, bool]:
        return sum(n for value, n in counts.items() if _is_in(value, form)), form == ISO

    return max((form for form, _ in forms.most_common(_FORMS_TRIED)), key=cells, default=None)


def _is_in(value: str, form: str) -> bool:
    if surely_in(form).fullmatch(value):
        return True
    try:
        return any(write_date(reading.moment, form) == value for reading in readings(value))
    except ValueError:
        return False


@each_column(Kind.DATE_FORM)
def date_form(column: Column, rule: ColumnRule) -> Iterator[Fix]:
    seen = profile(column)
    if rule.type != "date" and (rule.type or seen.content != "date"):
        return
    main, others, _ = date_forms(column)
    if not (others := [value for value in others if value == value.strip()]):
        return
    own = _order_of(main)
    if own and rule.date_order and own != rule.date_order:
        main, own = _swapped(main), rule.date_order
    proven = date_orders(column)
    if own and not rule.date_order and own not in proven.values():
        return  # Writing a date in the main form would guess which of its numbers is the day.
    doubtful = set(short_of_a_digit(column))
    families: dict[str, list[str]] = {}
    for value in others:
        # Programs leave out a fraction of a second that is zero.
        if not _is_in(value, main) and not _is_in(value, main.replace(".%f", "")):
            families.setdefault(separator(value) if readings(value)[0].order else "", []).append(
                value
            )
    ops: dict[DateOrder | None, FormatDates] = {}
    for mark, values in sorted(families.items(), reverse=True):
        order, confidence = rule.date_order or proven.get(mark), 0.985
        if mark and not order:
            order, confidence = _order_by_range(values, column)
        order = order or next(iter(ops), None)
        op = ops.setdefault(order, FormatDates(column="", form=main, order=order))
        for value in values:
            found = readings(value)
            reading = next((r for r in found if r.order == order), found[0])
            try:
                new = reformatted(reading.moment, main)
            except ValueError:
                continue
            sure = confidence if len({r.moment for r in found}) > 1 else 0.985
            if value in doubtful:
                sure = 0.6
            elif reading.order not in (None, order) and sure == confidence > 0.9:
                sure = 0.85
            elif "%y" in reading.form and "%Y" in main:
                sure = min(sure, 0.95)
            why = "" if sure >= 0.6 else "the column does not show whether the day comes first"
            yield Fix(value, new, sure, why, lossless=sure > 0.98, rule=op)


def _unpadded(form: str) -> str:
    return form.replace("%-", "%")


def _order_of(form: str) -> DateOrder | None:
    orders: dict[tuple[str, str], DateOrder] = {
        ("%d", "%m"): "day_first",
        ("%m", "%d"): "month_first",
    }
    return orders.get((_unpadded(form)[:2], _unpadded(form)[3:5]))


def _swapped(form: str) -> str:
    return form.translate(str.maketrans("dm", "md"))


def _order_by_range(values: list[str], column: Column) -> tuple[DateOrder, float]:
    """The order that keeps doubtful dates within the span of the others, and how sure that is."""
    step = len(column.values) // 2000 + 1
    found = map(readings, column.values[::step])
    days = [only[0].moment.day for only in found if len(only) == 1 and only[0].moment.day]
    votes: Counter[DateOrder | None] = Counter()
    if len(days) >= 5:
        first, last = min(days), max(days)

        def inside(reading: Reading) -> bool:
            return first <= (reading.moment.day or first) <= last

        for value in values:
            if len(fitting := list(filter(inside, readings(value)))) == 1:
                votes[fitting[0].order] += 1
    if bool(votes["day_first"]) == bool(votes["month_first"]):
        return "day_first", 0.5
    return ("day_first" if votes["day_first"] else "month_first"), 0.9
