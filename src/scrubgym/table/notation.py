"""How a column writes its amounts, so that one can be computed and written like the rest."""

from collections import Counter
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from scrubgym.table.column import Column, Floats
from scrubgym.table.numbers import (
    DecimalMark,
    denoised,
    numbers,
    plain_number,
    read_number,
    with_decimals,
    write_amount,
)

_MOST_PLACES = 20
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

    def write(self, number: Decimal) -> str:
        rounded = _WIDE.quantize(number, Decimal(1).scaleb(-self.places))
        digits = with_decimals(f"{abs(rounded):f}", self.padded)
        body = write_amount(digits, self.decimal, self.thousands)
        return f"{'-' * (rounded < 0)}{self.prefix}{body}{self.suffix}"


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
