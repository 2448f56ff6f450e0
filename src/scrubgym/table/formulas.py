"""Declared ways in which one cell follows from others in its row."""

from abc import abstractmethod
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, ConfigDict


class _Derivation(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    sources: tuple[str, ...]

    @abstractmethod
    def compute(self, *cells: str) -> str:
        """The value, from sources that each keep their own rule."""

    @abstractmethod
    def describe(self) -> str: ...


class Product(_Derivation):
    how: Literal["product"] = "product"

    def compute(self, *cells: str) -> str:
        left, right = cells
        return f"{Decimal(left) * Decimal(right):f}"

    def describe(self) -> str:
        return "equals " + " * ".join(self.sources)


class ByPrefix(_Derivation):
    how: Literal["prefix"] = "prefix"
    mapping: dict[str, str]

    def compute(self, *cells: str) -> str:
        return next(value for start, value in self.mapping.items() if cells[0].startswith(start))

    def describe(self) -> str:
        pairs = ", ".join(f"{start} = {value}" for start, value in self.mapping.items())
        return f"by how {self.sources[0]} starts: {pairs}"


class EmailOfName(_Derivation):
    how: Literal["email"] = "email"
    domain: str

    def compute(self, *cells: str) -> str:
        return f"{cells[0].lower().replace(' ', '.')}@{self.domain}"

    def describe(self) -> str:
        return f"first.last@{self.domain} in lower case, from {self.sources[0]}"


class NameOfEmail(_Derivation):
    how: Literal["name"] = "name"

    def compute(self, *cells: str) -> str:
        return cells[0].partition("@")[0].replace(".", " ").title()

    def describe(self) -> str:
        return f"First Last, as in {self.sources[0]}"


Derivation = Product | ByPrefix | EmailOfName | NameOfEmail
