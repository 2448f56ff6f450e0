"""Between a labelled table's text and the numbers that the forest reads."""

from dataclasses import dataclass

import numpy as np

from scrubgym.table import Cell, Column, ColumnRule, Rules, Table
from scrubgym.table.column import Floats
from scrubgym.table.numbers import numbers
from scrubgym.truth.labelled.forest import Sample


@dataclass(frozen=True)
class Feature:
    """A column of numbers or, with `levels`, of categories, which are numbered in that order."""

    name: str
    decimals: int = 0
    levels: tuple[str, ...] = ()
    min: float | None = None

    @property
    def rule(self) -> ColumnRule:
        if self.levels:
            return ColumnRule(allowed=self.levels)
        return ColumnRule(type="number", min=self.min)

    def read(self, column: Column) -> Floats:
        if not self.levels:
            return numbers(column)
        codes = {level: float(code) for code, level in enumerate(self.levels)}
        return column.spread([codes.get(value, np.nan) for value in column.values], np.nan)

    def write(self, values: Floats) -> list[Cell]:
        if self.levels:
            return [self.levels[int(v)] if v == v else None for v in values.tolist()]
        form = f"z.{self.decimals}f"
        return [format(v, form) if v == v else None for v in values.tolist()]


@dataclass(frozen=True)
class Encoder:
    """Public: it says what the columns are, and nothing of their cells."""

    features: tuple[Feature, ...]
    label: Feature

    @property
    def classes(self) -> tuple[str, ...]:
        return self.label.levels

    @property
    def numeric(self) -> list[int]:
        """The positions of the features that are numbers."""
        return [at for at, feature in enumerate(self.features) if not feature.levels]

    @property
    def rules(self) -> Rules:
        return Rules(columns={f.name: f.rule for f in (*self.features, self.label)})

    def read(self, table: Table) -> Sample:
        columns = np.array([feature.read(table[feature.name]) for feature in self.features])
        labels = self.label.read(table[self.label.name])
        return Sample(columns, np.where(labels >= 0, labels, -1).astype(int), len(self.classes))

    def write(self, sample: Sample) -> dict[str, list[Cell]]:
        columns = np.vstack([sample.columns, sample.labels])
        parts = zip((*self.features, self.label), columns, strict=True)
        return {feature.name: feature.write(values) for feature, values in parts}
