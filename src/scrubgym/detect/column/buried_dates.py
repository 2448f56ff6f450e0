"""Dates that are there to be had, but not as a date: amid other words, or as a serial number."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from scrubgym.detect.column.date_profile import date_forms, is_in
from scrubgym.detect.column.fixes import Fix, each_column
from scrubgym.detect.column.profile import Profile, profile
from scrubgym.detect.finding import Kind
from scrubgym.ops.dates import reformatted
from scrubgym.table import Column, ColumnRule
from scrubgym.table.dates import Moment, read_date, readings, write_date

_SPREADSHEET_EPOCH = date(1899, 12, 30)
_SERIAL = re.compile(r"[0-9]{5}(?:\.0)?")
_WEEKDAY = re.compile(
    r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\.?", re.IGNORECASE
)
_MOST_WORDS = 8
_FEW = 0.25


@each_column(Kind.DATE_FORM)
def buried_dates(column: Column, rule: ColumnRule) -> Iterator[Fix]:
    seen = profile(column)
    if seen.content != "date" or rule.type == "text":
        return
    main, _, unreadable = date_forms(column)
    if sum(seen.count[value] for value in unreadable) > _FEW * seen.filled:
        return
    for value in unreadable:
        if _SERIAL.fullmatch(value):
            yield from _serial(value, main, seen)
        else:
            yield from _amid_words(value, main)


def _serial(value: str, main: str, seen: Profile) -> Iterator[Fix]:
    day = _SPREADSHEET_EPOCH + timedelta(float(value))
    years = [r.moment.day.year for text in seen.sample for r in readings(text) if r.moment.day]
    if years and min(years) - 1 <= day.year <= max(years) + 1:
        with suppress(ValueError):
            yield Fix(value, write_date(Moment(day), main), 0.92, "spreadsheet serial")


def _amid_words(value: str, main: str) -> Iterator[Fix]:
    words, size = value.split(), main.count(" ") + 1
    if words and _WEEKDAY.fullmatch(words[0].rstrip(",")):
        with suppress(ValueError):
            if moment := read_date(" ".join(words[1:])):
                yield Fix(value, reformatted(moment, main), 0.95, "weekday dropped")
                return
    if not size < len(words) <= _MOST_WORDS:
        return
    spans = (" ".join(words[at : at + size]) for at in range(len(words) - size + 1))
    if len(dates := [span for span in spans if is_in(span, main)]) != 1:
        return
    before, _, after = (part.strip(" ,") for part in value.partition(dates[0]))
    # "Before", "(cancelled)" or a time zone changes what a date says; a weekday does not.
    aside = not after or _WEEKDAY.fullmatch(after.strip("()[]"))
    sure = aside and (not before or _WEEKDAY.fullmatch(before))
    yield Fix(value, dates[0], 0.85 if sure else 0.5, "remark dropped")
