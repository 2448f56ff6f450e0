"""How a column writes its amounts, so that one can be computed and written like the rest."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from scrubgym.table.column import Column, Floats
from scrubgym.table.numbers import (
    Amount,
    DecimalMark,
    denoised,
    numbers,
    plain_number,
    read_number,
    with_decimals,
    write_amount,
)

_MOST_PLACES = 20
_SPREADSHEET_FORMAT = re.compile(
    r"(?P<prefix>[^#0-9%.,]*)(?:#(?P<thousands>[,.'’\s])##[#0]|#*(?P<digits>0{1,40})|#+)"
    r"(?:(?P<decimal>[.,])(?P<least>0{0,20})(?P<more>#{0,20}))?(?P<suffix>[^#0-9%.,][^#0-9%]*|\s?%|)"
)
_PRINTF_FORMAT = re.compile(
    r"(?:%|\{:)?(?P<thousands>,)?(?:\.(?P<places>1?[0-9])f|(?:0(?P<digits>[1-9][0-9]?))?[di])\}?"
)
_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)


class Notation(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    places: int = Field(default=2, ge=0, le=_MOST_PLACES)
    """What a result is rounded to."""
    padded: int = Field(default=0, ge=0, le=_MOST_PLACES)
    """The fewest places that are written."""
    prefix: str = ""
    suffix: str = ""
    decimal: DecimalMark = "."
    thousands: str = Field(default="", pattern=r"^[,.'’\s]?$")

    @property
    def bare(self) -> bool:
        return not (self.prefix or self.suffix or self.thousands) and self.decimal == "."

    def plain(self, text: str) -> str | None:
        """The digits of a text that is in this notation."""
        if self.bare:
            return None if plain_number(text) is None else text
        amount = read_number(text, self.decimal)
        fits = amount and (amount.prefix, amount.suffix) == (self.prefix, self.suffix)
        return amount.plain if amount and fits else None

    def amounts(self, column: Column) -> Floats:
        """Each cell's value, or NaN."""
        if self.bare:
            return numbers(column)
        return column.spread([float(self.plain(text) or "nan") for text in column.values], np.nan)

    def rounded(self, number: Decimal) -> Decimal:
        return _WIDE.quantize(number, Decimal(1).scaleb(-self.places))

    def write(self, number: Decimal) -> str:
        rounded = self.rounded(number)
        body = write_amount(self._padded(f"{rounded.copy_abs():f}"), self.decimal, self.thousands)
        return f"{'-' * (rounded < 0)}{self.prefix}{body}{self.suffix}"

    def _padded(self, plain: str) -> str:
        return with_decimals(plain, self.padded)


class NumberFormat(Notation):
    """A notation as a user declares one: a spreadsheet's number format, such as `$#,##0.00`."""

    digits: int = 1
    """The fewest digits before the decimal mark."""

    @classmethod
    def parse(cls, text: str) -> "NumberFormat | None":
        """Also reads `%.2f`, `,.2f` and `%05d`. Returns None for any other text."""
        if match := _PRINTF_FORMAT.fullmatch(text):
            places, digits = int(match["places"] or 0), int(match["digits"] or 1)
            thousands = match["thousands"] or ""
            return cls(places=places, padded=places, digits=digits, thousands=thousands)
        if not (match := _SPREADSHEET_FORMAT.fullmatch(text)):
            return None
        parts = match.groupdict("")
        if parts["decimal"] and parts["decimal"] == parts["thousands"]:
            return None
        return cls(
            places=min(len(parts["least"] + parts["more"]), _MOST_PLACES),
            padded=len(parts["least"]),
            digits=len(parts["digits"]),
            decimal="," if parts["decimal"] == "," or parts["thousands"] == "." else ".",
            thousands=parts["thousands"],
            prefix=parts["prefix"],
            suffix=parts["suffix"],
        )

    @property
    def unit(self) -> str:
        return Amount("", self.prefix, self.suffix).unit

    def _padded(self, plain: str) -> str:
        whole, point, part = super()._padded(plain).partition(".")
        return whole.zfill(self.digits) + point + part


def notation_of(texts: Sequence[str]) -> Notation | None:
    """The notation of most of these texts, if they are amounts and not codes."""
    if not any(map(read_number, texts[:6])) and not any(read_number(t, ",") for t in texts[:6]):
        return None
    decimal: DecimalMark = "."
    read = [amount for text in texts if (amount := read_number(text))]
    if len(read) < len(texts) and any("," in text for text in texts):
        others = [amount for text in texts if (amount := read_number(text, ","))]
        if len(others) > len(read):
            decimal, read = ",", others
    ((prefix, suffix), count), *_ = Counter(amount[1:3] for amount in read).most_common(1)
    read = [amount for amount in read if amount[1:3] == (prefix, suffix)]
    zeros = sum(text[:1] == "0" and text[1:2].isdigit() for text in texts)
    if 2 * count <= len(texts) or 10 * zeros > count:
        return None
    # An odd cell or two must not set the number of places.
    odd = count // 16
    places = sorted(len(denoised(amount.plain).partition(".")[2]) for amount in read)
    marks = Counter(a.thousands for a in read if len(a.plain.lstrip("-").partition(".")[0]) > 3)
    return Notation(
        places=min(places[-1 - odd], _MOST_PLACES),
        padded=min(places[odd], _MOST_PLACES),
        prefix=prefix,
        suffix=suffix,
        decimal=decimal,
        thousands=marks.most_common(1)[0][0] if marks else "",
    )
