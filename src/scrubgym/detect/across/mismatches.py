"""A composite text differs from its fields: which of them is wrong?"""

from collections import Counter
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA

from scrubgym.detect.across.templates import Template
from scrubgym.table import Column, Table
from scrubgym.table.numbers import plain_number
from scrubgym.table.texts import skeleton_of

_EXCEPTION = 0.25
"""For a text that merely differs, as a name with a middle initial does."""


class Repair(NamedTuple):
    column: str
    new: str
    chance: float | None
    """None where the texts are one slip apart, and the row does not say whose it is."""


class Judge:
    def __init__(self, part: Table, template: Template, sound: set[str]) -> None:
        """`sound` is the composite's texts in the rows that keep to the template."""
        self.template, self.sound = template, sound
        self.customs = [_Custom(part[name]) for name in template.fields]

    def __call__(self, whole: str, *cells: str) -> Repair | None:
        """A missing cell is the empty text."""
        template, new = self.template, self.template.render(list(cells))
        for place, (name, custom) in enumerate(zip(template.fields, self.customs, strict=True)):
            if not whole or not (piece := self._piece(whole, list(cells), place)):
                continue
            if not (cell := cells[place]):
                return Repair(name, piece, 0.99 if custom.admits(piece) else 0.6)
            near = _slipped(piece, cell)
            if not (near or custom.range) or plain_number(piece) == plain_number(cell) is not None:
                return Repair(template.column, new, _EXCEPTION)
            if custom.standing(piece) > 5 * custom.standing(cell):
                return Repair(name, piece, 0.95)
            if custom.standing(cell) > 5 * custom.standing(piece):
                return Repair(template.column, new, 0.95)
            return Repair(template.column, new, None if near else _EXCEPTION)
        if not all(cells):
            return None
        if not whole or _slipped(whole, new):
            return Repair(template.column, new, 0.99)
        # Every field speaks against a text that belongs to another row.
        borrowed = whole in self.sound and len(cells) > 1 and not any(c in whole for c in cells)
        borrowed &= all(map(_Custom.admits, self.customs, cells))
        return Repair(template.column, new, 0.93 if borrowed else _EXCEPTION)

    def _piece(self, whole: str, cells: list[str], place: int) -> str | None:
        """What stands for one field, where all else is as the template has it."""
        if not all(cells[:place] + cells[place + 1 :]):
            return None
        cells[place] = "\0"
        before, _, after = self.template.render(cells).partition("\0")
        fits = whole.startswith(before) and whole.endswith(after)
        return whole[len(before) : max(len(whole) - len(after), 0)] if fits else None


def _slipped(text: str, other: str) -> bool:
    return OSA.distance(text, other, score_cutoff=1) <= 1


class _Custom:
    """What is usual in one field."""

    def __init__(self, column: Column) -> None:
        self.column = column
        sample = column.values[:: len(column.values) // 500 + 1]
        forms = Counter(skeleton_of(value) for value in sample)
        self.forms = {form for form, count in forms.items() if count > 0.03 * len(sample) + 1}
        amounts = [number for value in sample if (number := plain_number(value)) is not None]
        self.range = None
        if len(amounts) > 0.9 * len(sample):
            low, high = np.quantile(amounts, [0.05, 0.95])
            self.range = low - (high - low), high + (high - low)

    def admits(self, text: str) -> bool:
        return bool(self.standing(text)) or not (self.forms or self.range)

    def standing(self, text: str) -> int:
        """0 for a text of unusual form or size; more, the more often the field holds it."""
        if self.range:
            number = plain_number(text)
            return int(number is not None and self.range[0] <= number <= self.range[1])
        code = self.column.index.get(text)
        if code is not None and self.column.counts[code] > 1:
            return 3 * int(self.column.counts[code])
        return int(skeleton_of(text) in self.forms)
