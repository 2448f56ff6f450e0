"""Common units and currencies, their spellings, and amounts that carry them."""

import re
from functools import lru_cache
from typing import NamedTuple

from scrubgym.table.numbers import Amount, DecimalMark, read_number


class Unit(NamedTuple):
    name: str
    measures: str
    size: float
    """In the first unit of those that measure the same."""


_UNITS: dict[str, dict[str, float]] = {
    "mass": {
        "g gr gram grams": 1,
        "kg kgs kilo kilos kilogram kilograms": 1000,
        "mg milligram milligrams": 0.001,
        "lb lbs pound pounds": 453.59237,
        "oz ounce ounces": 28.349523125,
        "tonne tonnes": 1e6,
    },
    "length": {
        "m meter meters metre metres": 1,
        "km kms kilometer kilometers kilometre kilometres": 1000,
        "cm centimeter centimeters centimetre centimetres": 0.01,
        "mm millimeter millimeters millimetre millimetres": 0.001,
        "mi mile miles": 1609.344,
        "ft foot feet": 0.3048,
        "in inch inches": 0.0254,
    },
    "volume": {
        "l ltr liter liters litre litres": 1,
        "ml milliliter milliliters millilitre millilitres": 0.001,
        "cl": 0.01,
    },
    "time": {
        "s sec secs second seconds": 1,
        "ms millisecond milliseconds": 0.001,
        "min mins minute minutes": 60,
        "h hr hrs hour hours": 3600,
        "day days": 86400,
    },
    "energy": {"wh": 1, "kwh": 1000},
    "power": {"watt watts": 1, "kw": 1000},
}
_UNCONVERTIBLE = (
    *("% percent pct", "$ usd us$ dollar dollars", "€ eur euro euros", "£ gbp", "¥ jpy yen"),
    *("₹ inr rs", "chf", "°c celsius", "°f fahrenheit", "° deg degree degrees", "km/h kph", "mph"),
    *("yr yrs year years", "month months", "pc pcs piece pieces", "unit units", "kcal", "bpm"),
)
_BY_SPELLING = {
    spelling: Unit(spellings.split()[0], measures, size)
    for measures, sizes in (_UNITS | {names: {names: 1} for names in _UNCONVERTIBLE}).items()
    for spellings, size in sizes.items()
    for spelling in spellings.split()
}
_OTHER_BY_CASE = frozenset({"M", "S", "G", "H", "mM", "Mm", "Mg", "mG", "Ms", "mS"})
_PREFIXES = "kMGTcdmµμunp"
_CURRENCY_OUTSIDE = re.compile(r"([^\s0-9(-]{1,3}) ?\(([0-9.,]+)\)")


def currency_inside(text: str) -> str:
    """`($9.75)` from `$(9.75)`, which is how spreadsheets write a negative amount."""
    match = _CURRENCY_OUTSIDE.fullmatch(text)
    return f"({match[1]}{match[2]})" if match else text


def read_amount(text: str, mark: DecimalMark) -> Amount | None:
    """Reads a number with this decimal mark or, failing that, with the other."""
    text = currency_inside(text)
    return read_number(text, mark) or read_number(text, "," if mark == "." else ".")


def known_unit(text: str) -> Unit | None:
    """The unit that a text spells, such as `OZ.` or `ounce`. `mM` is no spelling of `mm`."""
    return None if text in _OTHER_BY_CASE else _BY_SPELLING.get(text.lower().rstrip("."))


@lru_cache(maxsize=1 << 10)
def unit_name(unit: str) -> str:
    """One name for all spellings of a unit. Words after a currency are part of it, as in `$7k`."""
    first, *rest = map(_word_name, unit.split())
    money = (found := read_number(f"{unit.split()[0]}1")) and found.prefix
    return " ".join(dict.fromkeys((first, *rest))) if money else first


def _word_name(word: str) -> str:
    if known := known_unit(word):
        return known.name
    return word if word in _OTHER_BY_CASE else word.lower().rstrip(".")


def differ_in_scale(one: str, other: str) -> bool:
    """Whether two units differ only in a metric prefix, as `mol/L` and `mmol/L` do."""
    bases = ({unit, unit[unit[:1] in _PREFIXES :]} for unit in (one, other))
    return one != other and any(set.intersection(*bases))
