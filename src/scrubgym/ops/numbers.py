"""Ops on numbers."""

import math
from decimal import Decimal
from typing import ClassVar

from pydantic import Field

from scrubgym.ops.base import ValueOp
from scrubgym.table import Cell
from scrubgym.table.numbers import (
    Amount,
    DecimalMark,
    denoised,
    plain_number,
    read_number,
    scaled,
    with_decimals,
    write_amount,
    write_number,
)


class FormatNumbers(ValueOp):
    """Writes each number in one form, by default as a plain decimal. Nothing is rounded."""

    name: ClassVar[str] = "format_numbers"
    decimal: DecimalMark = "."
    """The column's mark. A value that is a number only with the other mark is read with that."""
    thousands: str = Field("", pattern=r"^[,.'’\s]?$")
    prefix: str = ""
    suffix: str = ""
    units: tuple[str, ...] | None = None
    """The currencies and units that may be dropped or respelt. By default, all."""
    decimals: int | None = Field(None, ge=0, le=20)
    """The places to which a rewritten number is padded. By default it keeps its own."""

    def rewrite(self, value: str) -> Cell:
        bare = self.decimal == "." and not (self.thousands or self.prefix or self.suffix)
        if bare and plain_number(value) is not None:
            return value
        other: DecimalMark = "," if self.decimal == "." else "."
        amount = read_number(value, self.decimal) or read_number(value, other)
        if not amount or (amount.unit and self.units is not None and amount.unit not in self.units):
            raise ValueError("no number in a known unit")
        if self._written(amount.plain) == value or self._is_as_good(value, amount):
            return value
        plain = denoised(amount.plain)
        return self._written(
            plain if self.decimals is None else with_decimals(plain, self.decimals)
        )

    def _is_as_good(self, value: str, amount: Amount) -> bool:
        """`+2%`, `$-5`, `1,20,000` and the singular of `1 day` are no other form."""
        grouped = len(amount.plain.lstrip("-").partition(".")[0]) > 3
        singular = self.suffix.removesuffix("s")
        declined = singular + "s" * (amount.plain != "1") if len(singular) > 3 else None
        return (
            amount == read_number(value, self.decimal)
            and value.strip(" ()−").rstrip("-") == value
            and (amount.prefix, amount.thousands) == (self.prefix, self.thousands * grouped)
            and amount.suffix in (self.suffix, declined)
        )

    def _written(self, plain: str) -> str:
        digits = write_amount(plain.lstrip("-"), self.decimal, self.thousands)
        return "-" * plain.startswith("-") + self.prefix + digits + self.suffix


class NumberOp(ValueOp):
    """An op on the plain numbers of a column, with bounds that may each be left open."""

    min: float | None = None
    max: float | None = None

    def beyond(self, value: str) -> float | None:
        """The bound that a value passes, if any."""
        if (number := plain_number(value)) is None:
            raise ValueError("no plain number")
        if self.min is not None and number < self.min:
            return self.min
        return self.max if self.max is not None and number > self.max else None


class Rescale(NumberOp):
    """Multiplies by `factor` each number from `min` to `max`."""

    name: ClassVar[str] = "rescale"
    factor: float
    decimals: int = Field(0, ge=0, le=20)
    """The places to which a result is padded."""

    def rewrite(self, value: str) -> Cell:
        if self.beyond(value) is not None:
            return value
        return with_decimals(scaled(value, self.factor), self.decimals)


class Clip(NumberOp):
    """Moves each number beyond a bound to that bound, or to the nearest inside with `decimals`."""

    name: ClassVar[str] = "clip"
    decimals: int | None = Field(None, ge=0, le=20)

    def rewrite(self, value: str) -> Cell:
        if (bound := self.beyond(value)) is None:
            return value
        if self.decimals is not None and abs(bound) < 2**53:
            inward = math.ceil if bound == self.min else math.floor
            bound = inward(round(bound * 10**self.decimals, 6)) / 10**self.decimals
        return write_number(bound, self.decimals)


class NullOutside(NumberOp):
    """Makes null each number below `min` or above `max`."""

    name: ClassVar[str] = "null_outside"

    def rewrite(self, value: str) -> Cell:
        return value if self.beyond(value) is None else None


class Truncate(ValueOp):
    """Rounds each plain number toward zero, which `Cast` will not do."""

    name: ClassVar[str] = "truncate"

    def rewrite(self, value: str) -> Cell:
        if plain_number(value) is None:
            raise ValueError("no plain number")
        return str(int(Decimal(value))) if "." in value else value
