"""Reading a column's cells as its declared type, and writing them in its declared format."""

import re
from collections import Counter
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal

from scrubgym.cleaner.habits import (
    FileFacts,
    Habits,
    by_skeleton,
    evident_type,
    habits_of,
    number_evidence,
    proven_mark,
)
from scrubgym.cleaner.rules import FileColumnRule
from scrubgym.ops.dates import reformatted
from scrubgym.table import Column, Tag
from scrubgym.table.dates import (
    ISO,
    Moment,
    date_orders,
    form_order,
    is_ambiguous_date,
    order_proofs,
    read_date,
    read_serial,
    readings,
    separator,
    write_date,
)
from scrubgym.table.notation import NumberFormat
from scrubgym.table.numbers import (
    Amount,
    DecimalMark,
    denoised,
    is_ambiguous_number,
    read_number,
    read_quantity,
)
from scrubgym.table.rules import CellType, DateOrder

_WEEKDAY = re.compile(r"(?i)^\s*(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? ")
_SAMPLED = 200


class Unreadable(ValueError):
    """A value that is not of its column's type. The message says so in a few words."""


class Doubtful(Unreadable):
    """A value that may be right but cannot be converted, and so is never blanked."""


class Dates:
    """Converts the dates of one column, and spreadsheet serials among them.

    With no `form`, a date keeps its text, and a serial takes the column's commonest form.
    """

    def __init__(
        self, column: Column, form: str | None, order: DateOrder | None, name: str, file: FileFacts
    ) -> None:
        self._column, self._form, self._declared, self._epoch = column, form, order, file.epoch
        self._has_day = bool(re.search("%-?[dj]", form or ""))
        self._witnessed = {mark for mark, _ in order_proofs(column)}
        earlier = file.habits.get(name, Habits()).date_orders
        self._orders = {mark: o for mark, o in earlier.items() if mark not in self._witnessed}
        self._orders |= date_orders(column)
        self.shortened: list[str] = []
        """The values that lost a part, such as the time of day, for which the form has no place."""

    def convert(self, value: str) -> str:
        bare = _WEEKDAY.sub("", value)
        if self._form is None:
            return value if readings(bare) else self._serial(value)
        moment = self._read(bare if readings(bare) else value, self._form)
        if moment is None:
            return value.strip()
        moment = moment._replace(clock=moment.clock or time())
        try:
            written = write_date(moment, self._form)
        except ValueError:
            raise Unreadable("not a date") from None
        try:
            reformatted(moment, self._form)
            is_whole = not moment.day or self._has_day
        except ValueError:
            is_whole = False
        if not is_whole and written != value:
            self.shortened.append(value)
        return written

    def measures(self, written: str) -> list[date]:
        """The days that a converted value may stand for."""
        if self._form and (stamp := _in_form(written, self._form)):
            return [stamp.date()]
        written = _WEEKDAY.sub("", written)
        order = form_order(self._form) if self._form else self._order(written)
        settled = read_date(written, order)
        moments = [settled] if settled else [reading.moment for reading in readings(written)]
        return [moment.day for moment in moments if moment.day]

    def _order(self, value: str) -> DateOrder | None:
        return self._declared or self._orders.get(separator(value))

    def _read(self, value: str, form: str) -> Moment | None:
        """What a value says, or None if it is in a form that only `strptime` reads."""
        found = readings(value)
        if self._declared and found and all(r.order not in (None, self._declared) for r in found):
            raise Doubtful(f"not {self._declared.replace('_', ' ')}")
        if form.startswith("%y") and not self._declared and _in_form(value, form):
            return None  # `readings` would take its year for a day.
        if moment := read_date(value, self._order(value)):
            return moment
        if not (found and separator(value) in self._witnessed) and _in_form(value, form):
            return read_date(value, form_order(form))
        if is_ambiguous_date(value):
            raise Doubtful("could be day first or month first; declare date_order")
        if serial := read_serial(value, self._epoch):
            return serial
        raise Unreadable("not a date")

    def _serial(self, value: str) -> str:
        if not (moment := read_serial(value, self._epoch)):
            raise Unreadable("not a date")
        sample = self._column.values[:: len(self._column.values) // _SAMPLED + 1]
        forms = Counter(found[0].form for text in sample if len(found := readings(text)) == 1)
        for form, _ in forms.most_common(1):
            with suppress(ValueError):
                return reformatted(moment._replace(clock=moment.clock or time()), form)
        return write_date(moment, f"{ISO} %H:%M:%S" if moment.clock else ISO)


def _in_form(value: str, form: str) -> datetime | None:
    """Reads forms that are no full date, such as `%b %Y`, which `readings` does not."""
    try:
        return datetime.strptime(value.strip(), re.sub("%[-^]", "%", form))
    except (ValueError, re.error):
        return None


class Numbers:
    """Converts the numbers of one column. With no `form`, a number keeps its text."""

    def __init__(
        self,
        column: Column,
        form: NumberFormat | None,
        mark: DecimalMark | None,
        name: str,
        file: FileFacts,
        whole: bool,
        formatted: bool,
    ) -> None:
        """`formatted` says that a value which is in the form is to be left as it is."""
        self._form, self._whole, self._formatted = form, whole, formatted
        evidence, earlier = number_evidence(column), file.habits.get(name)
        self._mark = mark or proven_mark(evidence.marks)
        if not self._mark and not evidence.marks:
            self._mark = (earlier and earlier.decimal) or file.decimal
        # A format drops the column's own unit, or its only currency. Any other says something.
        habits = earlier or habits_of(column)
        self._unit = habits.unit or habits.currency
        self.shortened: list[str] = []
        """The values that were rounded."""

    def convert(self, value: str) -> str:
        amount, form = self._read(value, self._mark or "."), self._form
        own = read_number(value, form.decimal) if form and self._formatted else None
        if form and own and form.write(Decimal(own.plain)) == value:
            return value
        if amount is None:
            raise Unreadable("not a number")
        if not self._mark and is_ambiguous_number(value):
            if form is None:
                return value
            raise Doubtful("could have a decimal point or a decimal comma; declare decimal")
        number = Decimal(denoised(amount.plain))
        if self._whole and number != number.to_integral_value():
            raise Unreadable("not a whole number")
        if form is None:
            return value
        unit = amount.unit or self._unit
        if unit != form.unit and (form.unit == "%" or (unit and (form.unit or unit != self._unit))):
            raise Doubtful("in another unit than the format or the column")
        if form.rounded(number) != number:
            self.shortened.append(value)
        return form.write(number)

    def measures(self, written: str) -> list[float]:
        """The numbers that a converted value may stand for."""
        marks: list[DecimalMark] = [self._mark] if self._mark else [".", ","]
        if form := self._form:
            written, marks = written.replace(form.prefix, "", 1), [form.decimal]
            written = written.removesuffix(form.suffix)
        return [float(found.plain) for mark in marks if (found := self._read(written, mark))]

    def _read(self, value: str, mark: DecimalMark) -> Amount | None:
        return read_quantity(value, mark) or read_number(value, "," if mark == "." else ".")


def cell_type(
    column: Column, rule: FileColumnRule, evident: Tag, name: str, file: FileFacts
) -> CellType:
    """A column's declared type or else its evident one, and how its cells are to be read."""
    if rule.format and rule.holds == "date":
        return CellType("date", form_order(rule.format))
    if rule.format and (form := NumberFormat.parse(rule.format)):
        implied: Tag = "text" if form.digits > 1 else "number" if form.places else "integer"
        return CellType(rule.type or implied, decimal=form.decimal)
    tag, own, habits = rule.holds or evident, habits_of(column), file.habits.get(name, Habits())
    if tag == "integer" and not rule.type and evident_type(column) == "number":
        tag = "number"
    orders = {*(own.date_orders or habits.date_orders).values()}
    order = rule.date_order or (orders.pop() if len(orders) == 1 else None)
    mark: DecimalMark | None = rule.decimal or own.decimal or habits.decimal or file.decimal
    if (
        tag in ("integer", "number")
        and not mark
        and any(map(is_ambiguous_number, by_skeleton(column)))
    ):
        return CellType("text")
    return CellType(tag, order, mark or ".")
