"""Ops on dates and times."""

from datetime import time
from typing import Annotated, ClassVar

from pydantic import AfterValidator

from scrubgym.ops.base import Effect, ValueOp
from scrubgym.table import Cell, Table
from scrubgym.table.dates import (
    ISO,
    Moment,
    check_form,
    date_order,
    read_date,
    surely_in,
    write_date,
)
from scrubgym.table.rules import DateOrder


def reformatted(moment: Moment, form: str) -> str:
    """The moment in another form. Raises `ValueError` if that would drop or invent a part."""
    day, clock, fraction, zone = moment
    kept = (
        not day or "%Y" in form or ("%y" in form and 1969 <= day.year <= 2068),
        not clock or clock == time() or "%M" in form,
        not (clock and clock.second) or "%S" in form,
        not fraction.strip("0") or "%f" in form,
        not zone or "%z" in form,
    )
    if not all(kept):
        raise ValueError("the form has no place for a part of the date")
    return write_date(moment, form)


class FormatDates(ValueOp):
    """Writes each date or time in one form. One that would lose a part is left and reported."""

    name: ClassVar[str] = "format_dates"
    form: Annotated[str, AfterValidator(check_form)] = ISO
    order: DateOrder | None = None
    """How to read `04/03/2021`. By default as the column proves; failing that, it is left."""

    def effect(self, table: Table) -> Effect:
        order = self.order or date_order(table[self.column])
        return ValueOp.effect(self.model_copy(update={"order": order}), table)

    def rewrite(self, value: str) -> Cell:
        if self.form.startswith("%Y") and surely_in(self.form).fullmatch(value):
            return value
        if not (moment := read_date(value, self.order)):
            raise ValueError("no date, or two")
        return reformatted(moment, self.form)
