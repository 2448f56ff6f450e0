"""Findings where a table violates a `Schema`, each with the repair that the schema prescribes.

Nothing is inferred, so every one of them is certain.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from functools import partial
from itertools import filterfalse

import numpy as np

from scrubgym.detect.finding import Finding
from scrubgym.ops import Op
from scrubgym.ops.cast import Cast
from scrubgym.ops.cells import Fill, SetCells
from scrubgym.ops.dates import FormatDates
from scrubgym.ops.numbers import Clip
from scrubgym.ops.rows import DropRows
from scrubgym.ops.text import SCHEMES, AddScheme, ChangeCase
from scrubgym.table import Cell, Column, Table, per_column
from scrubgym.table.column import Indices, Mask
from scrubgym.table.groups import first_alike, repeats
from scrubgym.table.numbers import numbers, write_number
from scrubgym.table.rules import NUMERIC, FieldRule, Format, Schema
from scrubgym.table.texts import folded

_IN_FORMAT: dict[Format, Callable[[str], object]] = {
    "lower": lambda text: text == text.strip().lower(),
    "upper": lambda text: text == text.strip().upper(),
    "url": lambda text: text.startswith(SCHEMES),
    "date": re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}").fullmatch,
}
_NONE = np.arange(0)


class Violation(StrEnum):
    """The kinds of these findings. A cell has at most one of the first five."""

    MISSING = "missing"
    TYPE = "type"
    FORMAT = "format"
    RANGE = "range"
    """Beyond its bounds, or not among the values or of the pattern that its rule allows."""
    DUPLICATE = "duplicate"
    """A cell that should be unique or, in a finding with no column, a row that repeats a key."""
    MISTYPED = "mistyped"
    """A whole column whose type is not the declared one."""


class Validator:
    """Checks tables against one schema, and each column only once."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._checks = {n: per_column(partial(_check, rule)) for n, rule in schema.columns.items()}

    def findings(self, table: Table) -> list[Finding]:
        """Repeated rows first, then column by column."""
        found = []
        if later := list(self.duplicates(table)):
            rows = table.ids[later]
            found.append(Finding(Violation.DUPLICATE, (), rows, DropRows(rows=rows.tolist()), 1.0))
        for name in table.names:
            rule = self.schema.columns[name]
            if table[name].tag != rule.type:
                cast = Cast(column=name, to=rule.type, order=rule.date_order)
                found.append(Finding(Violation.MISTYPED, (name,), table.ids, cast, 1.0))
            for kind, at in self.violations(table, name).items():
                op = self._repair(table, name, kind, at)
                found.append(Finding(kind, (name,), table.ids[at], op, 1.0))
        return found

    def violations(self, table: Table, name: str) -> dict[Violation, Indices]:
        """By kind, the positions of the column's cells that violate its rule."""
        return self._checks[name](table[name])

    def faulty_sources(self, table: Table, name: str, position: int) -> list[str]:
        """The columns from which a cell follows, and whose own cell in that row is wrong."""
        formula = self.schema.columns[name].formula
        return [
            source
            for source in (formula.sources if formula else ())
            if any(position in at for at in self.violations(table, source).values())
        ]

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

    def _repair(self, table: Table, name: str, kind: Violation, at: Indices) -> Op:
        """Where the true value is lost and the rule has no default, it puts a typical one."""
        rule, rows = self.schema.columns[name], table.ids[at].tolist()
        decimals = 0 if rule.type == "integer" else 2
        if rule.formula:
            cells: dict[int, Cell] = {}
            for row, position in zip(rows, at.tolist(), strict=True):
                if not self.faulty_sources(table, name, position):
                    sources = (table[source][position] or "" for source in rule.formula.sources)
                    cells[row] = rule.formula.compute(*sources)
            return SetCells(column=name, cells=cells)
        if kind == Violation.DUPLICATE:
            highest = np.nanmax(numbers(table[name]))
            unused: dict[int, Cell] = {
                row: write_number(highest + n) for n, row in enumerate(rows, 1)
            }
            return SetCells(column=name, cells=unused)
        if kind == Violation.MISSING:
            return Fill(column=name, value=rule.default or _typical(table[name], rule, decimals))
        if kind == Violation.TYPE:
            return Cast(column=name, to=rule.type, order=rule.date_order)
        if kind == Violation.RANGE:
            if rule.default or rule.type not in NUMERIC:
                return SetCells(column=name, cells=dict.fromkeys(rows, rule.default))
            return Clip(column=name, min=rule.min, max=rule.max, decimals=decimals)
        if rule.format == "lower" or rule.format == "upper":
            return ChangeCase(column=name, case=rule.format)
        if rule.format == "url":
            return AddScheme(column=name)
        return FormatDates(column=name, order=rule.date_order)


def by_cell(findings: Iterable[Finding]) -> list[tuple[int, Finding]]:
    """Each wrong cell as its row id and its finding, row by row. Whole columns are left out."""
    cells = [
        (row, finding)
        for finding in findings
        if finding.columns and finding.kind != Violation.MISTYPED
        for row in finding.rows.tolist()
    ]
    return sorted(cells, key=lambda cell: cell[0])


def repaired_value(table: Table, finding: Finding, row: int) -> Cell:
    """What the finding's op would write in that row. None if it cannot tell yet."""
    for edit in finding.op.run(table).patch.edits:
        for at in np.flatnonzero(edit.rows == row).tolist():
            return edit.new[at]
    return None


def _typical(column: Column, rule: FieldRule, decimals: int) -> str:
    """The mean of a column of numbers, and the mode of any other."""
    if rule.type not in NUMERIC:
        return column.values[column.counts.argmax()] if column.values else ""
    known = numbers(column)[~np.isnan(numbers(column))]
    return write_number(float(known.mean()), decimals) if len(known) else ""


def _twins(key: list[Column]) -> tuple[Indices, Indices]:
    first = first_alike(key)
    later = np.flatnonzero(first != np.arange(len(first)))
    return later, first[later]


@per_column
def _twins_in(column: Column) -> tuple[Indices, Indices]:
    if len(column.values) == len(column):
        return _NONE, _NONE
    return _twins([column])


def _check(rule: FieldRule, column: Column) -> dict[Violation, Indices]:
    found: dict[Violation, Indices] = {}
    unblamed = ~column.nulls if rule.optional else np.ones(len(column), dtype=bool)
    for kind, broken in _tests(rule, column):
        if len(positions := (broken & unblamed).nonzero()[0]):
            found[kind] = np.union1d(found[kind], positions) if kind in found else positions
            unblamed[positions] = False
    return found


def _tests(rule: FieldRule, column: Column) -> Iterator[tuple[Violation, Mask]]:
    def failing(test: Callable[[str], object]) -> Mask:
        return column.holds(set(filterfalse(test, column.values)) - {rule.default})

    yield Violation.MISSING, column.holds((None, "")) if "" in column.values else column.nulls
    if rule.type in NUMERIC:
        values = numbers(column)
        yield Violation.TYPE, values != (np.floor(values) if rule.type == "integer" else values)
        if rule.min is not None:
            yield Violation.RANGE, values < rule.min
        if rule.max is not None:
            yield Violation.RANGE, values > rule.max
    if rule.type == "boolean":
        yield Violation.TYPE, failing(("true", "false").__contains__)
    if rule.format:
        yield Violation.FORMAT, failing(_IN_FORMAT[rule.format])
    if rule.allowed:
        yield Violation.RANGE, failing(rule.allowed.__contains__)
    if rule.pattern:
        yield Violation.RANGE, failing(re.compile(rule.pattern).fullmatch)
    if rule.unique:
        yield Violation.DUPLICATE, np.isin(np.arange(len(column)), repeats([column]))
