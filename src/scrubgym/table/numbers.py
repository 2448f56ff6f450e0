"""Numbers in cells: plain ones, and those written with marks, brackets, currencies and units."""

import math
import re
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from scrubgym.table.column import Column, Floats, per_column

DecimalMark = Literal[".", ","]

_PLAIN = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)")
_BARE = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?")
_PLAIN_CHARACTERS = re.compile(r"[0-9.+-]*")
_FLOAT_NOISE = re.compile(r"\.[0-9]*(?:0{9}|9{9})[0-9]{1,2}$")
_EXPONENT = re.compile(r"[-+]?[0-9]{1,20}(?:\.[0-9]{1,20})?[eE][-+]?[0-9]{1,2}")
_LONGEST = 80
_SPACES = " \u00a0\u202f\u2009"
_CURRENCY = (
    r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪฿]|Rs\.?|kr\.?|"
    r"USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|INR|SEK|NOK|DKK|PLN|BRL|MXN|ZAR)"
)
_WRITTEN = re.compile(
    rf"(?P<sign>[-+−]?)(?P<prefix>{_CURRENCY}\s?)?(?P<inner>[-+−]?)"
    rf"(?P<body>[.,]?[0-9](?:[0-9.,'’{_SPACES}]*[0-9])?)"
    r"(?P<suffix>-|\s?(?:[%‰€£¥$₹°]|[^\W\d_])(?:[^\W\d_]|[ ./°%-])*)?"
)
_BODIES = {
    decimal: re.compile(
        rf"(?P<whole>[0-9]*|[1-9][0-9]{{0,2}}(?P<mark>[{other}'’{_SPACES}])"
        rf"(?:(?:[0-9]{{3}}(?P=mark))*|(?:[0-9]{{2}},)+)[0-9]{{3}})(?:[{decimal}](?P<part>[0-9]+))?"
    )
    for decimal, other in (".,", ",.")
}


class Amount(NamedTuple):
    """A number, and how it was written. `plain` keeps every digit: it never was a float."""

    plain: str
    prefix: str = ""
    suffix: str = ""
    thousands: str = ""
    """The mark between groups of digits, if there was one."""

    @property
    def unit(self) -> str:
        """The currency or unit, such as `$` or `oz.`."""
        return f"{self.prefix.strip()} {self.suffix.strip()}".strip()

    @property
    def decimals(self) -> int:
        return len(self.plain.partition(".")[2])


def plain_number(text: str) -> float | None:
    """The value of a plain decimal such as `-12.50`. An exponent is not plain: `12E3` is a code."""
    if _PLAIN.fullmatch(text) and math.isfinite(number := float(text)):
        return number
    return None


def write_number(number: float, decimals: int | None = None) -> str:
    """A plain decimal, with as many places as given or else as few as are exact."""
    if decimals is None:
        return np.format_float_positional(number + 0.0, trim="-")
    return f"{number:z.{decimals}f}"


@per_column
def numbers(column: Column) -> Floats:
    """Each cell's value, or NaN where it is null or no plain number."""
    if _PLAIN_CHARACTERS.fullmatch("".join(column.values)):
        # Of texts in these characters, `float` takes exactly the plain numbers.
        with suppress(ValueError):
            parsed = np.fromiter(map(float, column.values), float, len(column.values))
            return column.spread(np.where(np.isinf(parsed), np.nan, parsed), np.nan)
    return column.spread(np.array(list(map(plain_number, column.values)), dtype=float), np.nan)


@lru_cache(maxsize=1 << 15)
def read_number(text: str, decimal: DecimalMark = ".") -> Amount | None:
    """Reads `1,204.75`, `($40.10)` or `12 oz.`. `1,4` is no number where the mark is a point."""
    if decimal == "." and _BARE.fullmatch(text):  # Most are, and this is several times as fast.
        return Amount(text)
    text = text.strip()
    if bracketed := text[:1] + text[-1:] == "()":
        text = text[1:-1].strip()
    written = _WRITTEN.fullmatch(text) if len(text) <= _LONGEST else None
    if not written or not (body := _BODIES[decimal].fullmatch(written["body"])):
        return None
    suffix = written["suffix"] or ""
    signs = written["sign"] + written["inner"] + "-" * (bracketed + (suffix == "-"))
    if len(signs) > 1:
        return None
    mark = body["mark"] or ""
    whole = body["whole"].replace(mark, "") or "0"
    plain = "-" * (signs not in "+") + whole + (f".{body['part']}" if body["part"] else "")
    return Amount(plain, written["prefix"] or "", "" if suffix == "-" else suffix, mark)


def read_quantity(text: str, mark: DecimalMark) -> Amount | None:
    """Like `read_number`, for a column that is known to hold numbers: there `1e-05` is no code."""
    if _EXPONENT.fullmatch(text.strip()):
        return Amount(f"{Decimal(text):f}")
    return read_number(text, mark)


def is_ambiguous_number(text: str) -> bool:
    """Whether its value depends on the decimal mark, as that of `1,250` does."""
    point, comma = read_number(text, "."), read_number(text, ",")
    return bool(point and comma and point.plain != comma.plain)


@lru_cache(maxsize=1 << 12)
def is_amount(text: str) -> bool:
    """Whether it is a number with either decimal mark."""
    return bool(read_number(text) or read_number(text, ","))


@per_column
def decimal_mark(column: Column) -> DecimalMark:
    """The mark that more cells need in order to be numbers at all; a point if none does."""
    balance = 0
    for value, count in zip(column.values, column.counts.tolist(), strict=True):
        if "," in value or "." in value:
            balance += count * (bool(read_number(value, ",")) - bool(read_number(value, ".")))
    return "," if balance > 0 else "."


def write_amount(plain: str, decimal: DecimalMark = ".", thousands: str = "") -> str:
    """A plain decimal with other marks: `1204.75` as `1.204,75`."""
    whole, point, part = plain.partition(".")
    if thousands:
        whole = re.sub(r"(?<=[0-9])(?=(?:[0-9]{3})+$)", thousands, whole)
    return whole + decimal * bool(point) + part


def with_decimals(plain: str, decimals: int) -> str:
    """The same number with zeros added or dropped to come closest to that many places."""
    whole, _, part = plain.partition(".")
    part = part.rstrip("0").ljust(decimals, "0")
    return f"{whole}.{part}" if part else whole


def denoised(plain: str) -> str:
    """`0.056` from `0.055999999999999994`, which is how a program wrote it."""
    if not _FLOAT_NOISE.search(plain) or repr(float(plain)) != plain:
        return plain
    return write_number(float(f"{float(plain):.13g}"))


def scaled(plain: str, factor: float) -> str:
    """The product in decimal arithmetic, so that `1.1` times 1000 is `1100`."""
    return with_decimals(f"{Decimal(plain) * Decimal(repr(factor)):zf}", 0)
