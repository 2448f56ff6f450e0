"""Where a table breaks a `Schema`. Nothing is inferred, so nothing here has a confidence."""

import re
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import partial
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from scrubgym.ops.text import SCHEMES
from scrubgym.table import Column, Table, per_column
from scrubgym.table.column import Indices, Mask
from scrubgym.table.groups import first_alike, repeats
from scrubgym.table.numbers import numbers
from scrubgym.table.schema import NUMERIC, FieldRule, Format, Schema
from scrubgym.table.texts import folded

_IN_FORMAT: dict[Format, Callable[[str], object]] = {
    "lower": lambda text: text == text.strip().lower(),
    "upper": lambda text: text == text.strip().upper(),
    "url": lambda text: text.startswith(SCHEMES),
    "date": re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}").fullmatch,
}
_NONE = np.arange(0)


class Breach(StrEnum):
    """A cell has at most one: the first of these that applies."""

    MISSING = "missing"
    TYPE = "type"
    FORMAT = "format"
    RANGE = "range"
    """Beyond its bounds, or not among the values or of the pattern that its rule allows."""
    DUPLICATE = "duplicate"


class BrokenCell(NamedTuple):
    position: int
    column: str
    breach: Breach


class Inspector:
    """Checks tables against one schema, and each column only once."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._checks = {n: per_column(partial(_check, rule)) for n, rule in schema.columns.items()}

    def column(self, table: Table, name: str) -> dict[Breach, Indices]:
        """The positions of the cells with each breach that the column holds."""
        column = table[name]
        return self._checks[name](column)

    def cells(self, table: Table) -> list[BrokenCell]:
        """Row by row."""
        broken = [
            BrokenCell(position, name, breach)
            for name in table.names
            for breach, positions in self.column(table, name).items()
            for position in positions.tolist()
        ]
        return sorted(broken, key=lambda cell: cell.position)

    def mistyped(self, table: Table) -> list[str]:
        return [name for name, rule in self.schema.columns.items() if table[name].tag != rule.type]

    def duplicates(self, table: Table) -> dict[int, int]:
        """The position of each row that repeats another's key, and of the first such row."""
        if not self.schema.keys:
            return {}
        key = [table[name] for name in self.schema.keys[0]]
        key = [column.map(folded) for column in key] if self.schema.keys_ignore_case else key
        # The most varied column, often an id, usually settles it, and is seldom the one edited.
        later, first = _twins_in(max(key, key=lambda column: len(column.values)))
        if len(later) and any(c.codes[later].tobytes() != c.codes[first].tobytes() for c in key):
            later, first = _twins(key)
        return dict(zip(later.tolist(), first.tolist(), strict=True))


def _twins(key: list[Column]) -> tuple[Indices, Indices]:
    first = first_alike(key)
    later = np.flatnonzero(first != np.arange(len(first)))
    return later, first[later]


@per_column
def _twins_in(column: Column) -> tuple[Indices, Indices]:
    if len(column.values) == len(column):
        return _NONE, _NONE
    return _twins([column])


def _check(rule: FieldRule, column: Column) -> dict[Breach, Indices]:
    found: dict[Breach, Indices] = {}
    unblamed = ~column.nulls if rule.optional else np.ones(len(column), dtype=bool)
    for breach, broken in _tests(rule, column):
        if len(positions := (broken & unblamed).nonzero()[0]):
            found[breach] = np.union1d(found[breach], positions) if breach in found else positions
            unblamed[positions] = False
    return found


def _tests(rule: FieldRule, column: Column) -> Iterator[tuple[Breach, Mask]]:
    def failing(test: Callable[[str], object]) -> Mask:
        return column.holds(set(filterfalse(test, column.values)) - {rule.default})

    yield Breach.MISSING, column.holds((None, "")) if "" in column.values else column.nulls
    if rule.type in NUMERIC:
        values = numbers(column)
        yield Breach.TYPE, values != (np.floor(values) if rule.type == "integer" else values)
        if rule.min is not None:
            yield Breach.RANGE, values < rule.min
        if rule.max is not None:
            yield Breach.RANGE, values > rule.max
    if rule.type == "boolean":
        yield Breach.TYPE, failing(("true", "false").__contains__)
    if rule.format:
        yield Breach.FORMAT, failing(_IN_FORMAT[rule.format])
    if rule.allowed:
        yield Breach.RANGE, failing(rule.allowed.__contains__)
    if rule.pattern:
        yield Breach.RANGE, failing(re.compile(rule.pattern).fullmatch)
    if rule.unique:
        yield Breach.DUPLICATE, np.isin(np.arange(len(column)), repeats([column]))
