"""Faults in how a number or a date is written."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from random import Random

import numpy as np

from scrubgym.detect import Kind
from scrubgym.table.dates import ISO, readings, write_date
from scrubgym.table.numbers import numbers, plain_number, scaled, write_amount
from scrubgym.truth.corruptions.state import Damage, InjectionState, Site

_DAY_FORMS = (ISO, "%Y/%m/%d", "%-d %b %Y", "%B %-d, %Y", "%d/%m/%Y", "%m/%d/%Y")
_CLOCK_FORMS = ("%H:%M", "%-I:%M %p", "%-I:%M %q")


def number_form(state: InjectionState, count: int) -> Damage:
    """A unit or currency, grouped digits, a decimal comma, or brackets for a minus."""
    return state.inject(Kind.NUMBER_FORM, _number_sites(state), count)


def _number_sites(state: InjectionState) -> Iterator[Site]:
    for name, decimals in state.structure.decimals.items():
        units = state.original.units.get(name, ("{}",))
        yield Site(name, partial(_dress, state.rng, units, False))
        # With three decimals, `1,250` could as well be a thousand and more.
        if decimals in (1, 2):
            yield Site(name, partial(_dress, state.rng, ("{}",), True))


def _dress(rng: Random, units: Sequence[str], comma: bool, text: str) -> str:
    if plain_number(text) is None or (comma and "." not in text):
        return text
    digits = text.removeprefix("-")
    written = write_amount(digits, ",", ".") if comma else write_amount(digits, ".", ",")
    written = rng.choice(units).format(written)
    return written if digits == text else f"({written})" if units == ("{}",) else f"-{written}"


def unit_mix(state: InjectionState, count: int) -> Damage:
    """Cents among whole money, or grams among kilograms: only where the two cannot overlap."""
    sites = []
    for name, decimals in state.structure.decimals.items():
        values = numbers(state.structure.table[name])
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        factor = 100 if decimals == 2 else 1000
        # A true extreme could not be told from a value in the smaller unit.
        if decimals and 0 < high < low * factor / 10 and not state.has_extremes(name):
            sites.append(Site(name, partial(_rescale, factor)))
    return state.inject(Kind.UNIT_MIX, sites, min(count, max(len(state.table) // 8, 1)))


def _rescale(factor: int, text: str) -> str:
    return text if plain_number(text) is None else scaled(text, factor)


def date_form(state: InjectionState, count: int) -> Damage:
    """Up to two other spellings in a column of days, or of times."""
    sites = []
    for name, form in state.structure.dates.items():
        others = _CLOCK_FORMS if ":" in form else _DAY_FORMS
        forms = state.rng.sample([other for other in others if other != form], 2)
        sites.append(Site(name, partial(respell, state.rng, form, forms)))
    return state.inject(Kind.DATE_FORM, sites, min(count, max(len(state.table) // 4, 1)))


def respell(rng: Random, form: str, others: Sequence[str], text: str) -> str:
    """The same moment in another form, if that has one reading and loses nothing."""
    for moment, _, _ in readings(text):
        with suppress(ValueError):
            respelt = write_date(moment, rng.choice(others))
            meanings = {found.moment for found in readings(respelt)}
            if meanings == {moment} and write_date(moment, form) == text:
                return respelt
    return text
