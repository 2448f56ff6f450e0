"""A user's labelled table as the source of instances: its sound rows, split anew for each seed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from scrubgym.errors import ScrubgymError
from scrubgym.table import Table
from scrubgym.table.nulls import is_null, may_be_null
from scrubgym.truth.labelled.encoder import Encoder
from scrubgym.truth.labelled.encoding import Encoded, as_categories, as_feature
from scrubgym.truth.labelled.forest import Sample, out_of_fold
from scrubgym.truth.labelled.population import HELD_OUT_ROWS, Parts
from scrubgym.wording import quote

FEWEST_PER_CLASS = 15
MOST_CLASSES = 20
MOST_FEATURES = 100
MOST_ROWS = 1500
"""In a training table."""
_MOST_IMBALANCE = 3


@dataclass(frozen=True, eq=False)
class OwnTable:
    encoder: Encoder
    sample: Sample
    """The distinct, complete rows."""

    @classmethod
    def of(cls, table: Table, target: str) -> Self:
        target = _column_named(table, target)
        label, labels = _label(table, target)
        labelled = ~np.isnan(labels)
        others = (name for name in table.names if name != target)
        encoded = [e for name in others if (e := as_feature(name, table[name].take(labelled)))]
        features, columns = zip(*_usable(encoded, target), strict=True)
        sample = Sample(np.array(columns), labels[labelled].astype(int), len(label.levels))
        sample = sample.take(sample.complete)
        # A repeated row could land on both sides of the split. Adding 0 turns -0 into 0.
        cells = np.vstack([sample.columns + 0.0, sample.labels])
        sample = sample.take(np.unique(cells, axis=1, return_index=True)[1])
        if (fewest := sample.counts().min()) < FEWEST_PER_CLASS:
            raise ScrubgymError(
                f"class {quote(label.levels[sample.counts().argmin()])} of {quote(target)} is too "
                f"small to split: it needs {FEWEST_PER_CLASS} distinct, complete rows and has "
                f"{fewest}"
            )
        return cls(Encoder(features, label), sample)

    def __call__(self, rng: np.random.Generator, _: int | None) -> Parts:
        """A third of the smallest class sets the size of each held-out class."""
        classes, fewest = self.sample.classes, int(self.sample.counts().min())
        held = min(fewest // 3, HELD_OUT_ROWS // classes)
        # The pool gives the reference accuracy, so it must not be badly out of balance itself.
        pooled = min(_MOST_IMBALANCE * (fewest - 2 * held), MOST_ROWS // classes)
        ends = [held, 2 * held, 2 * held + pooled]
        members = (np.flatnonzero(self.sample.labels == label) for label in range(classes))
        shares = zip(*(np.split(rng.permutation(rows), ends)[:3] for rows in members), strict=True)
        validation, test, pool = (self.sample.take(np.concatenate(rows)) for rows in shares)
        return Parts(self.encoder, pool, validation, test)

    def clean_accuracy(self, rng: np.random.Generator) -> tuple[float, int]:
        """Out of fold, on balanced rows, and the number of those rows."""
        counts = self.sample.counts()
        each = min(int(counts.min()), MOST_ROWS // len(counts))
        members = (np.flatnonzero(self.sample.labels == label) for label in range(len(counts)))
        rows = self.sample.take(np.concatenate([rng.permutation(m)[:each] for m in members]))
        return float((out_of_fold(rows).argmax(axis=0) == rows.labels).mean()), len(rows)


def _column_named(table: Table, wanted: str) -> str:
    alike = [name for name in table.names if name.strip().casefold() == wanted.strip().casefold()]
    name = alike[0] if len(alike) == 1 else wanted
    try:
        table.require(name)
    except ScrubgymError as error:
        raise ScrubgymError(f"the target is an {error}") from None
    return name


def _label(table: Table, target: str) -> Encoded:
    column = table[target]
    counts = dict(zip(column.values, column.counts.tolist(), strict=True))

    def is_missing(text: str) -> bool:
        # `None` and `NA` can name a class, but a few of them are rather gaps.
        return is_null(text) or (may_be_null(text) and counts[text] < FEWEST_PER_CLASS)

    label, codes = as_categories(target, column, is_missing)
    if len(label.levels) < 2:
        state = f"constant: always {quote(label.levels[0])}" if label.levels else "empty"
        raise ScrubgymError(f"the target {quote(target)} is {state}; it needs two classes or more")
    if len(label.levels) > MOST_CLASSES:
        raise ScrubgymError(
            f"the target {quote(target)} has {len(label.levels):,} distinct values; "
            f"it must name classes, at most {MOST_CLASSES}"
        )
    return label, codes


def _usable(encoded: list[Encoded], target: str) -> list[Encoded]:
    """Leaves out constant columns, then the emptiest ones until half of the rows are complete."""
    varied = [e for e in encoded if len(np.unique(e[1][~np.isnan(e[1])])) > 1]
    kept: set[str] = set()
    complete = np.ones(1, dtype=bool)
    for feature, values in sorted(varied, key=lambda e: np.isnan(e[1]).sum()):
        if (still := complete & ~np.isnan(values)).mean() < 0.5:
            break
        kept, complete = kept | {feature.name}, still
    if not kept:
        raise ScrubgymError(
            f"no column can predict {quote(target)}: each other one is constant, mostly empty, "
            "a row number or text that rarely repeats"
        )
    if len(kept) > MOST_FEATURES:
        raise ScrubgymError(f"the table has {len(kept):,} features; the limit is {MOST_FEATURES}")
    return [e for e in varied if e[0].name in kept]
