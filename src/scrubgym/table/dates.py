"""Dates and times in cells.

A *form* is a `strftime` pattern, read and written here in English whatever the locale. `%-d`,
`%-m`, `%-H` and `%-I` drop the leading zero; `%p`, `%P` and `%q` write `PM`, `pm` and `p.m.`;
`%^b` writes `MAR`; `%o` is the `st` of `1st`.
"""

import re
from collections import Counter
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple

from scrubgym.table.column import Column, per_column
from scrubgym.table.rules import DateOrder

ISO = "%Y-%m-%d"
OUTVOTED = 4
"""A stray proof of one reading is ignored beside this many for the other."""

_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_MONTH_NUMBERS = {
    spelling.lower(): number
    for number, name in enumerate(_MONTHS, 1)
    for spelling in (name, name[:3], "Sept" if number == 9 else name)
}
_NAME, _DAY, _YEAR = r"(?P<b>[A-Za-z]{3,9})\.?", r"(?P<d>\d\d?)(?P<o>st|nd|rd|th)?", r"(?P<y>\d{4})"
_DAYS = tuple(
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"{_YEAR}(?P<_>[-/.])(?P<m>\d\d?)(?P=_)(?P<d>\d\d?)",
        r"(?P<first>\d\d?)(?P<_>[-/.])(?P<second>\d\d?)(?P=_)(?P<y>\d{4}|\d\d)",
        rf"{_DAY}(?:\.?[-/ ]?| of ){_NAME}(?:[-/ ]|, )?(?P<y>\d{{4}}|\d\d)",
        rf"{_NAME}[-/ ]{_DAY}(?:[-/ ]|, ?){_YEAR}",
        rf"{_YEAR}[-/ ]{_NAME}[-/ ]{_DAY}",
        r"(?P<y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)",
    )
)
_CLOCK = re.compile(
    r"(?:^|(?P<gap>T|,? ))(?P<H>\d\d?):(?P<M>\d\d)(?::(?P<S>\d\d)(?:\.(?P<f>\d{1,9}))?)?"
    r"(?: ?(?P<p>[AaPp](?:[Mm]|\.[Mm]\.?)?))?"
    r"(?P<z>Z| ?[+-]\d\d:?\d\d| UTC|(?<=:\d\d:\d\d)[+-]\d\d)?$",
    re.ASCII,
)
_FIELD = re.compile(r"%([-^]?.?)")
_ORDINALS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}
_ALWAYS_VALID = {
    "Y": "[12][0-9]{3}",
    "y": "[0-9]{2}",
    "m": "(?:0[1-9]|1[0-2])",
    "-m": "(?:[1-9]|1[0-2])",
    "d": "(?:0[1-9]|1[0-9]|2[0-8])",
    "-d": "(?:[1-9]|1[0-9]|2[0-8])",
    "b": f"(?:{'|'.join(month[:3] for month in _MONTHS)})",
    "B": f"(?:{'|'.join(_MONTHS)})",
    "H": "(?:[01][0-9]|2[0-3])",
    "-H": "(?:1?[0-9]|2[0-3])",
    "I": "(?:0[1-9]|1[0-2])",
    "-I": "(?:[1-9]|1[0-2])",
    "M": "[0-5][0-9]",
    "S": "[0-5][0-9]",
    "f": "[0-9]{1,9}",
    "p": "[AP]M",
    "P": "[ap]m",
    "q": r"[ap]\.m\.",
    "z": "(?:Z|[+-][0-9]{2}:[0-9]{2}|(?<=:[0-9]{2}:[0-9]{2})[+-][0-9]{2})",
}
_YEAR_LAST = re.compile(r"\s*[0-9]{1,2}[-/.][0-9]")
_SERIAL = re.compile(r"[1-6][0-9]{4}(?:\.[0-9]+)?")
_PROOFS_SOUGHT = 20_000
_LONGEST = 48
_CENTURY_TURNS = 69


class Moment(NamedTuple):
    """A day, a time of day, or both. `fraction` and `zone` stay as they were written."""

    day: date | None
    clock: time | None = None
    fraction: str = ""
    zone: str = ""


class DateReading(NamedTuple):
    """One way to read a text. `order` is set where day and month are numbers before the year."""

    moment: Moment
    form: str
    order: DateOrder | None = None


@lru_cache(maxsize=1 << 15)
def readings(text: str) -> tuple[DateReading, ...]:
    """Every valid way to read a text: none, one, or two as for `04/03/2021`."""
    text = text.strip()
    if len(text) > _LONGEST:
        return ()
    if ":" not in text or not (match := _CLOCK.search(text)):
        return _days(text)
    if not (timed := _clock(match)):
        return ()
    days = _days(text[: match.start()]) if match["gap"] else (DateReading(Moment(None), ""),)
    return tuple(
        DateReading(timed.moment._replace(day=moment.day), form + timed.form, order)
        for moment, form, order in days
    )


def read_date(text: str, order: DateOrder | None = None) -> Moment | None:
    """What a text says; None if it is no date, or could be two and `order` does not settle it."""
    found = readings(text)
    if len(found) > 1 and found[0].moment != found[1].moment:
        found = tuple(reading for reading in found if reading.order == order)
    return found[0].moment if found else None


def is_ambiguous_date(text: str) -> bool:
    """Whether it is one of two dates, as `04/03/2021` is."""
    return len({reading.moment for reading in readings(text)}) > 1


def read_serial(text: str, epoch: date) -> Moment | None:
    """What a spreadsheet means by a number of five digits, which covers 1927 to 2091."""
    if not _SERIAL.fullmatch(text := text.strip()):
        return None
    stamp = datetime.combine(epoch, time()) + timedelta(seconds=round(float(text) * 86_400))
    return Moment(stamp.date(), None if stamp.time() == time() else stamp.time())


def form_order(form: str) -> DateOrder | None:
    """Whether a form such as `%d/%m/%Y` opens with the day or with the month, as numbers."""
    orders: dict[str, DateOrder] = {"dm": "day_first", "md": "month_first"}
    return orders.get("".join(field[-1:] for field in _FIELD.findall(form)[:2]))


def write_date(moment: Moment, form: str = ISO) -> str:
    """Raises `ValueError` if the form asks for a part that the moment lacks."""
    day, clock, fraction, zone = moment
    if day and form == ISO:
        return day.isoformat()
    fields = {"%": "%", "f": fraction or "0", "z": zone}
    numbers: dict[str, int] = {}
    if day:
        month = _MONTHS[day.month - 1]
        fields |= {"Y": f"{day.year:04}", "B": month, "b": month[:3], "^b": month[:3].upper()}
        weekday = _WEEKDAYS[day.weekday()]
        fields |= {"A": weekday, "a": weekday[:3], "j": f"{day.timetuple().tm_yday:03}"}
        fields["o"] = _ORDINALS.get(day.day, "th")
        numbers |= {"y": day.year % 100, "m": day.month, "d": day.day}
    if clock:
        half = "ap"[clock.hour >= 12]
        fields |= {"p": f"{half.upper()}M", "P": f"{half}m", "q": f"{half}.m."}
        numbers |= {"H": clock.hour, "I": clock.hour % 12 or 12}
        numbers |= {"M": clock.minute, "S": clock.second}
    for letter, number in numbers.items():
        fields[letter], fields[f"-{letter}"] = f"{number:02}", str(number)
    try:
        return _FIELD.sub(lambda field: fields[field[1]], form)
    except KeyError as lacking:
        raise ValueError(f"no value for %{lacking.args[0]}") from None


def check_form(form: str) -> str:
    """Returns a form in which dates can be written. Raises `ValueError` for any other text."""
    try:
        if write_date(Moment(date.min, time()), form) == form:
            raise ValueError("it has no field")
    except ValueError as error:
        raise ValueError(f"not a format for dates, such as {ISO}: {error}") from None
    return form


@lru_cache(maxsize=256)
def surely_in(form: str) -> re.Pattern[str]:
    """Matches most valid dates in a form and nothing else, far faster than reading them."""
    pieces = _FIELD.split(form)
    pieces[::2] = map(re.escape, pieces[::2])
    pieces[1::2] = [_ALWAYS_VALID.get(field, "(?!)") for field in pieces[1::2]]
    pattern = "".join(pieces)
    if "%m" in form and "%d" in form:
        for day, month in (("(?:29|30)", "(?:0[13-9]|1[0-2])"), ("31", "(?:0[13578]|1[02])")):
            late = "".join(pieces).replace(_ALWAYS_VALID["d"], day)
            pattern += "|" + late.replace(_ALWAYS_VALID["m"], month)
    return re.compile(pattern)


def separator(text: str) -> str:
    """The first mark in a date. Dates with different marks may come from different countries."""
    return text.strip().lstrip("0123456789")[:1]


@per_column
def order_proofs(column: Column) -> Counter[tuple[str, DateOrder]]:
    """By separator and order, how many distinct dates prove that order, as `25/03/2021` does."""
    proofs: Counter[tuple[str, DateOrder]] = Counter()
    numeric = list(filter(_YEAR_LAST.match, column.values))
    for value in numeric[:: len(numeric) // _PROOFS_SOUGHT + 1]:
        if len(found := readings(value)) == 1 and found[0].order:
            proofs[separator(value), found[0].order] += 1
    return proofs


@per_column
def date_orders(column: Column) -> Mapping[str, DateOrder]:
    """By separator, the order that the dates prove. A stray one is outvoted."""
    proofs = order_proofs(column)
    return {
        mark: order
        for (mark, order), count in proofs.items()
        if count >= OUTVOTED * proofs[mark, "month_first" if order == "day_first" else "day_first"]
    }


def date_order(column: Column) -> DateOrder | None:
    """The one order that the column proves, if there is one."""
    orders = set(date_orders(column).values())
    return orders.pop() if len(orders) == 1 else None


def _days(text: str) -> tuple[DateReading, ...]:
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _DAYS)), None)
    if not match:
        return ()
    parts = match.groupdict()
    year = int(parts["y"])
    if len(parts["y"]) == 2:
        year += 1900 if year >= _CENTURY_TURNS else 2000
    roles: list[tuple[str, str, DateOrder | None]] = [("d", "b" if "b" in parts else "m", None)]
    if "first" in parts:
        roles = [("first", "second", "day_first"), ("second", "first", "month_first")]
    found = []
    for d, m, order in roles:
        month = _MONTH_NUMBERS.get(parts[m].lower(), 0) if m == "b" else int(parts[m])
        try:
            day = date(year, month, int(parts[d]))
        except ValueError:
            continue
        short = 1 in (len(parts[d]), len(parts[m]))
        fields = {"y": "%Y" if len(parts["y"]) == 4 else "%y", d: _padded("d", parts[d], short)}
        if m == "b":
            fields[m] = "%B" if len(parts[m]) > 3 else "%^b" if parts[m].isupper() else "%b"
            fields |= {"o": "%o"} if parts["o"] else {}
        else:
            fields[m] = _padded("m", parts[m], short)
        found.append(DateReading(Moment(day), _form(match, fields), order))
    return tuple(found)


def _clock(match: re.Match[str]) -> DateReading | None:
    hour, half = int(match["H"]), match["p"]
    if half and not 1 <= hour <= 12:
        return None
    if half:
        hour = hour % 12 + 12 * (half[0] in "Pp")
    try:
        clock = time(hour, int(match["M"]), int(match["S"] or 0))
    except ValueError:
        return None
    fields = {"H": _padded("I" if half else "H", match["H"], len(match["H"]) == 1)}
    fields |= {letter: f"%{letter}" for letter in "MSfz" if match[letter]}
    if half:
        fields["p"] = "%q" if "." in half else "%p" if half.isupper() else "%P"
    return DateReading(
        Moment(None, clock, match["f"] or "", match["z"] or ""), _form(match, fields)
    )


def _padded(letter: str, digits: str, short: bool) -> str:
    return f"%-{letter}" if (short and digits[0] != "0") or digits == "0" else f"%{letter}"


def _form(match: re.Match[str], fields: Mapping[str, str]) -> str:
    """The matched text with each named group replaced by its field."""
    form, done = "", match.start()
    for group in sorted(fields, key=match.start):
        form, done = (
            form + match.string[done : match.start(group)] + fields[group],
            match.end(group),
        )
    return form + match.string[done : match.end()]
