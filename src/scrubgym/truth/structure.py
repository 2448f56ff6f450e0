"""What a clean table's columns are, and which of them follow from others.

Corruptions read this to know what they can corrupt, and whether it can be recovered. It takes only
relations that hold in every row, and shares nothing with the detectors, so that a better detector
never changes an instance.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from scrubgym.table import Column, Table
from scrubgym.table.dates import readings
from scrubgym.table.groups import first_alike, repeats
from scrubgym.table.numbers import numbers

_MOST = 0.9
_ROWS_PER_VALUE = 3
_SAMPLE = 24
_COMBINED = 12
"""Only so many columns are tried in pairs, which bounds the work on a wide table."""


class ExactDependency(NamedTuple):
    keys: tuple[str, ...]
    column: str


class ExactEquation(NamedTuple):
    column: str
    operands: tuple[str, ...]


@dataclass(frozen=True)
class Structure:
    table: Table

    @cached_property
    def varied(self) -> list[str]:
        return [name for name, column in self.table.columns.items() if len(column.values) > 1]

    @cached_property
    def numeric(self) -> list[str]:
        return [name for name in self.varied if _is_numeric(self.table[name])]

    @cached_property
    def decimals(self) -> dict[str, int]:
        """The numeric columns that hold amounts and not codes, with their decimal places."""
        places = {}
        for name in self.numeric:
            values = self.table[name].values
            most = max(len(value.partition(".")[2]) for value in values)
            padded = any(value[0] == "0" and value[1:2].isdigit() for value in values if value)
            if not padded and (most or name not in self.unique):
                places[name] = most
        return places

    @cached_property
    def dates(self) -> dict[str, str]:
        """The columns of days or times, with their form."""
        others = (name for name in self.varied if name not in self.numeric)
        return {name: form for name in others if (form := _date_form(self.table[name]))}

    @cached_property
    def unique(self) -> list[str]:
        return [name for name in self.varied if len(self.table[name].values) == len(self.table)]

    @cached_property
    def repeating(self) -> list[str]:
        most = len(self.table) / _ROWS_PER_VALUE
        return [name for name in self.varied if len(self.table[name].values) <= most]

    @cached_property
    def texts(self) -> list[str]:
        return [name for name in self.varied if name not in (*self.numeric, *self.dates)]

    @cached_property
    def categories(self) -> list[str]:
        return [name for name in self.texts if name in self.repeating]

    @cached_property
    def dependencies(self) -> list[ExactDependency]:
        """By one key column, or by two where no one column will do."""
        keys = [n for n in self.repeating if n not in self.dates and not self.decimals.get(n)]
        found = [dependency for key in keys for dependency in self._following((key,))]
        explained = {dependency.column for dependency in found}
        for pair in combinations(self.categories[:_COMBINED], 2):
            found += [each for each in self._following(pair) if each.column not in explained]
        return found

    @cached_property
    def equations(self) -> list[ExactEquation]:
        """Products and sums. Of a sum's three columns, the last is taken for the computed one."""
        names = list(self.decimals)[:_COMBINED]
        values = np.array([numbers(self.table[name]) for name in names])
        found = []
        for i, j in combinations(range(len(names)), 2):
            with np.errstate(all="ignore"):
                results = np.array([values[i] * values[j], values[i] + values[j]])
                gaps = np.abs(results[:, None] - values)
            holds = ~(gaps > 1e-7).any(axis=2) & (np.isnan(gaps).mean(axis=2) < 1 - _MOST)
            for is_sum, k in np.argwhere(holds).tolist():
                *operands, last = sorted((i, j, k)) if is_sum else (i, j, k)
                found.append(ExactEquation(names[last], tuple(names[n] for n in operands)))
        return [equation for equation in found if equation.column not in equation.operands]

    @cached_property
    def independent(self) -> list[str]:
        """The columns that take part in no relation: a value lost there is lost for good."""
        related = {name for column, operands in self.equations for name in (*operands, column)}
        related |= {name for keys, column in self.dependencies for name in (*keys, column)}
        return [name for name in self.varied if name not in related]

    def source_of(self, key: str) -> str | None:
        """The column that tells apart the rows about one thing, as the names of sources do."""
        for name in self.categories:
            few = 3 <= len(self.table[name].values) <= len(self.table[key].values)
            if few and name != key and not len(repeats([self.table[key], self.table[name]])):
                return name
        return None

    def _following(self, keys: tuple[str, ...]) -> list[ExactDependency]:
        first = first_alike(self.table[key] for key in keys)
        if (first == np.arange(len(first))).sum() * _ROWS_PER_VALUE > len(first):
            return []
        return [
            ExactDependency(keys, name)
            for name in self.repeating
            if name not in keys and ((codes := self.table[name].codes)[first] == codes).all()
        ]


def _is_numeric(column: Column) -> bool:
    return bool(np.isfinite(numbers(column)).sum() >= _MOST * (~column.nulls).sum())


def _date_form(column: Column) -> str | None:
    sample = [readings(value) for value in column.values[:_SAMPLE]]
    if sum(map(bool, sample)) < _MOST * len(sample):
        return None
    (form, count), *rest = Counter(r.form for found in sample for r in found).most_common(2)
    return None if rest and rest[0][1] == count else form
