"""The op that drops fractions, which `Cast` will not do."""

from decimal import Decimal
from typing import ClassVar

from scrubgym.ops.base import ValueOp
from scrubgym.table import Cell
from scrubgym.table.numbers import plain_number


class Truncate(ValueOp):
    """Rounds each plain number toward zero."""

    name: ClassVar[str] = "truncate"

    def rewrite(self, value: str) -> Cell:
        if plain_number(value) is None:
            raise ValueError("no plain number")
        return str(int(Decimal(value))) if "." in value else value
