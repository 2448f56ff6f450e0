"""Ops on web addresses."""

from typing import ClassVar

from scrubgym.ops.base import ValueOp
from scrubgym.table import Cell

SCHEMES = ("https://", "http://")


class AddScheme(ValueOp):
    """Puts `https://` before each address that starts with neither that nor `http://`."""

    name: ClassVar[str] = "add_scheme"

    def rewrite(self, value: str) -> Cell:
        return value if not value or value.lower().startswith(SCHEMES) else SCHEMES[0] + value
