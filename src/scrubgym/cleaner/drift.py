"""What a cleaned column holds, and how a later file's differs from that."""

import math
import re
from collections.abc import Collection, Iterator
from unicodedata import normalize

import numpy as np
from pydantic import BaseModel, ConfigDict

from scrubgym.cleaner.habits import (
    FileFacts,
    Habits,
    content_of,
    habits_of,
    skeletons,
)
from scrubgym.cleaner.problems import REPEATS, Breach
from scrubgym.cleaner.rejections import value_form
from scrubgym.cleaner.rules import FileColumnRule
from scrubgym.table import Column, Table, Tag, per_column
from scrubgym.table.column import Floats
from scrubgym.table.dates import date_order, form_order, read_date
from scrubgym.table.groups import repeats
from scrubgym.table.notation import NumberFormat
from scrubgym.table.numbers import (
    DecimalMark,
    is_ambiguous_number,
    numbers,
    plain_number,
    read_number,
    read_quantity,
)
from scrubgym.table.rules import CellType

_MOST_VALUES = 100
_FEW_VALUES = 12
_SAMPLED = 500
_FEWEST = 8
_OTHER_SCALE = 10
_SIGNED_EXPONENT = re.compile(r"[eE][-+]")
_ZERO_LED = re.compile(r"-?0[0-9]")
_LONGEST_INTEGER = 15
"""A spreadsheet keeps no more digits, and a longer run of them is nearly always a code."""


class DriftProfile(BaseModel):
    """A column as it was after cleaning."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    cells: int
    empty: int = 0
    type: Tag = "text"
    """The evident one."""
    forms: tuple[str, ...] = ()
    """In a column of dates or numbers, the ways in which they were written."""
    values: tuple[str, ...] | None = None
    """Every text that is in none of `forms`, if they were so few that no other is expected."""
    sizes: tuple[float, float, float] | None = None
    """The least, the median and the greatest magnitude of the numbers other than zero."""
    ascending: bool = False
    """Whether it was a running number or code, and so a key although none was declared."""


@per_column
def _by_skeleton(column: Column) -> dict[str, list[str]]:
    """The values by their pattern, so that one of each is read in place of all."""
    shapes = skeletons(column)
    groups: list[list[str]] = [[] for _ in shapes.values]
    for code, value in zip(shapes.codes.tolist(), column.values, strict=True):
        groups[code].append(value)
    return dict(zip(shapes.values, groups, strict=True))


def _by_form(column: Column) -> dict[str | None, list[str]]:
    """The values by their form as dates or numbers, with None for other texts."""
    groups: dict[str | None, list[str]] = {}
    mark = habits_of(column).decimal
    for skeleton, values in _by_skeleton(column).items():
        form = next(filter(None, map(value_form, values[:3])), None)
        # Whether a number is grouped or has decimals follows from its size, so it is no new form.
        if amount := read_quantity(skeleton, mark or "."):
            grouped = amount.thousands and not amount.unit and mark != ","
            if "(" not in skeleton and not grouped:
                sign = "-" if skeleton.endswith("-") else ""
                form = f"numbers like {amount.prefix}9{amount.suffix}{sign}"
        groups.setdefault(form, []).extend(values)
    return groups


def evident_type(column: Column) -> Tag:
    """The type that every value has, without a guess: `00501` and `$5` are text."""
    if column.values and all(value.lower() in ("true", "false") for value in column.values):
        return "boolean"
    if content_of(column) not in ("numbers", "dates"):
        return "text"
    patterns, mark = _by_skeleton(column), habits_of(column).decimal
    # Without a sign, an exponent may be part of a code, as in `12E3`.
    amounts = [
        read_quantity(skeleton, ".")
        if _SIGNED_EXPONENT.search(skeleton)
        else read_number(skeleton, mark or ".")
        for skeleton in patterns
    ]
    if all(a and not a.unit and not _ZERO_LED.match(a.plain) for a in amounts):
        doubtful = (s for s in patterns if plain_number(s) is None and is_ambiguous_number(s))
        if any(s.startswith(("+", "(")) for s in patterns) or (not mark and any(doubtful)):
            return "text"
        if any(amount and amount.decimals for amount in amounts):
            return "number"
        longest = max(len(amount.plain.lstrip("-")) for amount in amounts if amount)
        return "integer" if longest <= _LONGEST_INTEGER else "text"
    order = date_order(column)
    sample = [
        *column.values[:: len(column.values) // _SAMPLED + 1],
        *(v[0] for v in patterns.values()),
    ]
    moments = (read_date(value, order) for value in sample)
    return "date" if all(moment and moment.day for moment in moments) else "text"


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
        and any(map(is_ambiguous_number, _by_skeleton(column)))
    ):
        return CellType("text")
    return CellType(tag, order, mark or ".")


def profile_of(column: Column) -> DriftProfile:
    forms: dict[str | None, list[str]] = {None: list(column.values)}
    if content_of(column) in ("numbers", "dates"):
        forms = _by_form(column)
    texts, sizes = forms.pop(None, []), _sizes(column)
    return DriftProfile(
        cells=len(column),
        empty=int(column.nulls.sum()),
        type=evident_type(column),
        forms=tuple(sorted(filter(None, forms))),
        values=tuple(sorted(texts)) if _is_closed(column, texts) else None,
        ascending=_is_ascending(column),
        sizes=(sizes.min(), float(np.median(sizes)), sizes.max()) if len(sizes) else None,
    )


def _is_closed(column: Column, texts: list[str]) -> bool:
    """Whether a like file is expected to hold no other text.

    By the Good-Turing estimate, it brings about as many new ones as were seen just once here.
    A column of a few categories is watched even so, since a new one matters to what reads it.
    """
    if len(texts) > _MOST_VALUES or not column.values:
        return False
    once = sum(column.counts[column.index[text]] == 1 for text in texts)
    filled = column.counts.sum()
    is_categorical = len(texts) <= min(_FEW_VALUES, filled / 2)
    return bool(is_categorical or (once <= 1 and filled > 1))


def _is_ascending(column: Column) -> bool:
    """Whether it is whole numbers or codes of one pattern, each greater than the one before."""
    if len(column.values) < max(len(column), _FEWEST) or content_of(column) == "dates":
        return False
    values = numbers(column)
    if not np.isnan(values).any():
        return bool((np.diff(values) > 0).all() and (values == np.floor(values)).all())
    return sorted(column.values) == [*column.values] and len(skeletons(column).values) == 1


def _sizes(column: Column) -> Floats:
    """The magnitudes in a column of quantities. A running number has none, since it must grow."""
    if content_of(column) != "numbers" or _is_ascending(column):
        return np.empty(0)
    values = numbers(column)
    mark = habits_of(column).decimal or "."
    if mark == "," or np.isnan(values[~column.nulls]).any():
        cells = column.cells_at(slice(None, None, len(column) // _SAMPLED + 1))
        values = np.array([float(a.plain) for c in cells if c and (a := read_number(c, mark))])
    values = values[~np.isnan(values)]
    sizes: Floats = np.abs(values[values != 0])
    return sizes if len(sizes) >= _FEWEST else np.empty(0)


def departures(
    profile: DriftProfile, table: Table, name: str, rule: FileColumnRule, spared: Collection[str]
) -> Iterator[Breach]:
    """How a cleaned column differs from its profile, in what its rule does not already check.

    `spared` are the forms whose repair was rejected, which are expected to stay.
    """
    column, ruled = table[name], rule.allowed is not None or rule.pattern is not None
    texts = list(column.values)
    if profile.forms and not ruled:
        forms = _by_form(column)
        texts = forms.pop(None, [])
        new = [text for form in forms.keys() - {*profile.forms, *spared} for text in forms[form]]
        if new and not rule.format:
            yield Breach("drift", (name,), "in a new form", table.ids[column.holds(new)])
    if profile.values is not None and not ruled and rule.holds in (None, "text", "boolean"):
        known = {normalize("NFC", value) for value in profile.values}
        if new := [text for text in texts if normalize("NFC", text) not in known]:
            yield Breach("new_value", (name,), "new value", table.ids[column.holds(new)])
    if profile.ascending and (column.counts > 1).any():
        later = repeats([column])
        yield Breach("key", (name,), REPEATS, table.ids[later[~column.nulls[later]]])
    empty = int(column.nulls.sum())
    if not rule.required and _has_risen(profile.empty, profile.cells, empty, len(column)):
        before, now = profile.empty / profile.cells, empty / len(column)
        yield Breach("drift", (name,), f"{now:.0%} of the cells are empty, where {before:.0%} were")
    if profile.sizes and not rule.bounds and len(sizes := _sizes(column)):
        (least, before, greatest), now = profile.sizes, float(np.median(sizes))
        if not least <= now <= greatest and max(now / before, before / now) >= _OTHER_SCALE:
            yield Breach("drift", (name,), f"the median size is {now:g}, where it was {before:g}")


def _has_risen(before: int, of_before: int, now: int, of_now: int) -> bool:
    """Whether a share rose by a tenth, and by three standard errors in a two-proportion z-test."""
    if not (of_before and of_now):
        return False
    rise, pooled = now / of_now - before / of_before, (before + now) / (of_before + of_now)
    return rise >= max(0.1, 3 * math.sqrt(pooled * (1 - pooled) * (1 / of_before + 1 / of_now)))


def changed_habits(before: Habits, now: Habits, column: Column) -> Iterator[str]:
    """How a column of the input writes its dates or numbers in another way than it did."""
    for mark, order in now.date_orders.items():
        if (earlier := before.date_orders.get(mark, order)) != order:
            yield f"had dates {earlier} and now has them {order}".replace("_", " ")
    if before.decimal and now.decimal and before.decimal != now.decimal:
        yield f"had a decimal {mark_name(before.decimal)} and now has a {mark_name(now.decimal)}"
    if before.unit != now.unit and content_of(column) == "numbers":
        yield f"was in {before.unit or 'no unit'} and is now in {now.unit or 'no unit'}"


def mark_name(mark: str) -> str:
    return "point" if mark == "." else "comma"
