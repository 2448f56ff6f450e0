"""`outcome` for tasks whose rules are stated."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from scrubgym.detect.breaches import Inspector
from scrubgym.table import Column, Table
from scrubgym.table.column import Indices, Mask
from scrubgym.table.numbers import numbers
from scrubgym.table.schema import NUMERIC
from scrubgym.truth.instance import Truth


@dataclass(frozen=True)
class Tally:
    """Each kind of fault weighs the same, or one mistyped column would outweigh all the rest."""

    mended: dict[str, list[bool]]
    """By kind, whether each fault is gone. A mistyped column is one fault."""
    damaged: int
    """The cells that were right and are now wrong or gone."""

    @property
    def faults(self) -> int:
        return sum(map(len, self.mended.values()))

    @property
    def improvement(self) -> float:
        return fmean(map(fmean, self.mended.values())) - self.damaged / self.faults

    def metrics(self) -> dict[str, float]:
        repaired = sum(map(sum, self.mended.values()))
        return {"faults": self.faults, "repaired": repaired, "damaged": self.damaged}


def tally(inspector: Inspector, dirty: Table, truth: Truth, table: Table) -> Tally:
    """A cell is right if it has its clean value. Keeping the rules is enough only if that is lost.

    The cells of a deleted row are wrong, and so are those of a column whose type was spoilt.
    """
    clean, held = truth.clean, set(table.ids.tolist())
    _, wanted, found = np.intersect1d(clean.ids, table.ids, True, return_indices=True)
    mended: dict[str, list[bool]] = defaultdict(list)
    wrong: dict[str, set[int]] = {}
    lawful: dict[str, set[int]] = defaultdict(set)
    for name, column in clean.columns.items():
        right = np.zeros(len(clean), dtype=bool)
        if mistyped := dirty[name].tag != column.tag:
            mended["mistyped"].append(table[name].tag == column.tag)
        if mistyped or table[name].tag == column.tag:
            right[wanted] = _same(column, wanted, table[name], found)
            broken = [table.ids[at].tolist() for at in inspector.column(table, name).values()]
            lawful[name] = held.difference(*broken) if broken else held
        wrong[name] = set(clean.ids[~right].tolist())
    for fault in truth.faults:
        if fault.column is None:
            mended[fault.kind].append(fault.row not in held)
            continue
        exact = fault.row not in wrong[fault.column]
        mended[fault.kind].append(exact if fault.recoverable else fault.row in lawful[fault.column])
        wrong[fault.column].discard(fault.row)
    return Tally(mended, damaged=sum(map(len, wrong.values())))


def _same(clean: Column, wanted: Indices, column: Column, found: Indices) -> Mask:
    ours, theirs = (
        np.array((*side.values, None), dtype=object)[side.codes[at]]
        for side, at in ((clean, wanted), (column, found))
    )
    same: Mask = ours == theirs
    if clean.tag in NUMERIC and not same.all():
        same |= numbers(clean)[wanted] == numbers(column)[found]
    return same
