"""Dates and times written in another form than the rest of their column."""

from collections import Counter
from collections.abc import Iterator

from scrubgym.detect.column.date_gaps import completed
from scrubgym.detect.column.date_profile import date_forms, is_in, short_of_a_digit, unpadded
from scrubgym.detect.column.fixes import Fix, each_column
from scrubgym.detect.column.profile import profile
from scrubgym.detect.finding import Kind
from scrubgym.ops.dates import FormatDates, reformatted
from scrubgym.table import Column, ColumnRule
from scrubgym.table.dates import (
    Reading,
    date_orders,
    readings,
    separator,
)
from scrubgym.table.rules import DateOrder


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
        if not is_in(value, main) and not is_in(value, main.replace(".%f", "")):
            families.setdefault(separator(value) if readings(value)[0].order else "", []).append(
                value
            )
    ops: dict[DateOrder | None, FormatDates] = {}
    for mark, values in sorted(families.items(), reverse=True):
        settled = rule.date_order or proven.get(mark)
        order, confidence = settled, 0.985
        if mark and not order:
            order, confidence = _order_by_range(values, column)
        elif not rule.date_order and any(_proves_another(value, order) for value in values):
            confidence = 0.85
        order = order or next(iter(ops), None)
        op = ops.setdefault(order, FormatDates(column="", form=main, order=order))
        for value in values:
            found = readings(value)
            reading = next((r for r in found if r.order == order), found[0])
            try:
                moment, limit = completed(value, reading, main, column)
                new = reformatted(moment, main)
            except ValueError:
                continue
            sure = confidence if len({r.moment for r in found}) > 1 else 0.985
            if value in doubtful:
                sure = 0.6
            elif reading.order not in (None, order) and settled and own:
                # Elsewhere it goes with its family: left behind, it would prove the other order.
                sure = 0.85
            why = "" if sure >= 0.6 else "the column does not show whether the day comes first"
            sure = min(sure, limit)
            yield Fix(value, new, sure, why, lossless=sure > 0.98, rule=op)


def _proves_another(value: str, order: DateOrder | None) -> bool:
    return all(reading.order not in (None, order) for reading in readings(value))


def _order_of(form: str) -> DateOrder | None:
    orders: dict[tuple[str, str], DateOrder] = {
        ("%d", "%m"): "day_first",
        ("%m", "%d"): "month_first",
    }
    return orders.get((unpadded(form)[:2], unpadded(form)[3:5]))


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
