"""The check that a change keeps what a cell says. No built-in finding is lossless without it."""

import unicodedata
from decimal import Decimal

from scrubgym.detect.units import read_amount, unit_name
from scrubgym.ops.text import decoded, trimmed
from scrubgym.table import Cell
from scrubgym.table.dates import readings
from scrubgym.table.nulls import may_be_null
from scrubgym.table.numbers import denoised
from scrubgym.table.texts import folded


def is_lossless(old: str, new: Cell) -> bool:
    """Whether two texts are the same null, words, moment, or number in the same unit.

    It reads only the two texts. Whether the column gives one of them another meaning, as
    indentation can, is for the generator to say.
    """
    if new is None:
        return may_be_null(trimmed(old))
    if trimmed(old) == new or _words(old) == _words(new) or decoded(old) == new:
        return True
    return not _meanings(old).isdisjoint(_meanings(new))


def _words(text: str) -> str:
    return folded(unicodedata.normalize("NFKC", trimmed(text)))


def _meanings(text: str) -> set[object]:
    """Each moment, and each number with its unit, that a text can be read as."""
    found: set[object] = set()
    for (day, clock, fraction, zone), *_ in readings(text):
        is_midnight = day and clock and not any((clock.hour, clock.minute, clock.second))
        found.add((day, None if is_midnight else clock, fraction.rstrip("0"), zone))
    for amount in (read_amount(text, "."), read_amount(text, ",")):
        if amount:
            found.add((Decimal(denoised(amount.plain)), amount.unit and unit_name(amount.unit)))
    return found
