"""What a cleaned column holds, and how a later file's differs from that."""

import math
from collections.abc import Collection, Iterator
from unicodedata import normalize

import numpy as np
from pydantic import BaseModel, ConfigDict

from scrubgym.cleaner.habits import (
    Habits,
    by_skeleton,
    content_of,
    evident_type,
    habits_of,
    skeletons,
    value_form,
)
from scrubgym.cleaner.problems import REPEATS, Breach
from scrubgym.cleaner.rules import FileColumnRule
from scrubgym.table import Column, Table, Tag
from scrubgym.table.column import Floats
from scrubgym.table.groups import repeats
from scrubgym.table.numbers import (
    numbers,
    read_number,
    read_quantity,
)

_MOST_VALUES = 100
_FEW_VALUES = 12
_SAMPLED = 500
_FEWEST = 8
_OTHER_SCALE = 10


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


def _by_form(column: Column) -> dict[str | None, list[str]]:
    """The values by their form as dates or numbers, with None for other texts."""
    groups: dict[str | None, list[str]] = {}
    mark = habits_of(column).decimal
    for skeleton, values in by_skeleton(column).items():
        form = next(filter(None, map(value_form, values[:3])), None)
        # Whether a number is grouped or has decimals follows from its size, so it is no new form.
        if amount := read_quantity(skeleton, mark or "."):
            grouped = amount.thousands and not amount.unit and mark != ","
            if "(" not in skeleton and not grouped:
                sign = "-" if skeleton.endswith("-") else ""
                form = f"numbers like {amount.prefix}9{amount.suffix}{sign}"
        groups.setdefault(form, []).extend(values)
    return groups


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


def changed_habits(before: Habits, column: Column) -> Iterator[str]:
    """How a column of the input writes its dates or numbers in another way than it did."""
    now = habits_of(column)
    for mark, order in now.date_orders.items():
        if (earlier := before.date_orders.get(mark, order)) != order:
            yield f"had dates {earlier} and now has them {order}".replace("_", " ")
    if before.decimal and now.decimal and before.decimal != now.decimal:
        yield f"had a decimal {mark_name(before.decimal)} and now has a {mark_name(now.decimal)}"
    if before.unit != now.unit and content_of(column) == "numbers":
        yield f"was in {before.unit or 'no unit'} and is now in {now.unit or 'no unit'}"


def mark_name(mark: str) -> str:
    return "point" if mark == "." else "comma"
