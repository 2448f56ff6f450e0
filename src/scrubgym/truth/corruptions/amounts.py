"""Faults in how a number or a date is written."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from random import Random

import numpy as np

from scrubgym.detect import Kind
from scrubgym.table.dates import ISO, readings, write_date
from scrubgym.table.numbers import numbers, plain_number, scaled, write_amount
from scrubgym.truth.corruptions.scene import Damage, Scene, Site

_DAY_FORMS = (ISO, "%Y/%m/%d", "%-d %b %Y", "%B %-d, %Y", "%d/%m/%Y", "%m/%d/%Y")
_CLOCK_FORMS = ("%H:%M", "%-I:%M %p", "%-I:%M %q")


def number_form(scene: Scene, count: int) -> Damage:
    """A unit or currency, grouped digits, a decimal comma, or brackets for a minus."""
    return scene.spoil(Kind.NUMBER_FORM, _number_sites(scene), count)


def _number_sites(scene: Scene) -> Iterator[Site]:
    for name, decimals in scene.structure.decimals.items():
        units = scene.original.units.get(name, ("{}",))
        yield Site(name, partial(_dress, scene.rng, units, False))
        # With three decimals, `1,250` could as well be a thousand and more.
        if decimals in (1, 2):
            yield Site(name, partial(_dress, scene.rng, ("{}",), True))


def _dress(rng: Random, units: Sequence[str], comma: bool, text: str) -> str:
    if plain_number(text) is None or (comma and "." not in text):
        return text
    digits = text.removeprefix("-")
    written = write_amount(digits, ",", ".") if comma else write_amount(digits, ".", ",")
    written = rng.choice(units).format(written)
    return written if digits == text else f"({written})" if units == ("{}",) else f"-{written}"


def unit_mix(scene: Scene, count: int) -> Damage:
    """Cents among whole money, or grams among kilograms: only where the two cannot overlap."""
    sites = []
    for name, decimals in scene.structure.decimals.items():
        values = numbers(scene.structure.table[name])
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        factor = 100 if decimals == 2 else 1000
        # A true extreme could not be told from a value in the smaller unit.
        if decimals and 0 < high < low * factor / 10 and not scene.has_extremes(name):
            sites.append(Site(name, partial(_rescale, factor)))
    return scene.spoil(Kind.UNIT_MIX, sites, min(count, max(len(scene.table) // 8, 1)))


def _rescale(factor: int, text: str) -> str:
    return text if plain_number(text) is None else scaled(text, factor)


def date_form(scene: Scene, count: int) -> Damage:
    """Up to two other spellings in a column of days, or of times."""
    sites = []
    for name, form in scene.structure.dates.items():
        others = _CLOCK_FORMS if ":" in form else _DAY_FORMS
        forms = scene.rng.sample([other for other in others if other != form], 2)
        sites.append(Site(name, partial(respell, scene.rng, form, forms)))
    return scene.spoil(Kind.DATE_FORM, sites, min(count, max(len(scene.table) // 4, 1)))


def respell(rng: Random, form: str, others: Sequence[str], text: str) -> str:
    """The same moment in another form, if that has one reading and loses nothing."""
    for moment, _, _ in readings(text):
        with suppress(ValueError):
            respelt = write_date(moment, rng.choice(others))
            meanings = {found.moment for found in readings(respelt)}
            if meanings == {moment} and write_date(moment, form) == text:
                return respelt
    return text
