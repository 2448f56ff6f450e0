"""`outcome` for tasks whose rules are stated."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from scrubgym.detect.violations import Validator
from scrubgym.table import Cell, Column, Table
from scrubgym.table.numbers import plain_number
from scrubgym.table.rules import NUMERIC
from scrubgym.truth.grading.score import Breakdown, Score, Spot
from scrubgym.truth.instance import Fault, Truth


@dataclass(frozen=True)
class SchemaScore(Score):
    """Each kind of fault weighs the same, or one mistyped column would outweigh all the rest."""

    judged: list[tuple[Fault, bool]]
    """Each fault, and whether it is gone. A mistyped column is one fault, in row -1."""
    damaged_rows: dict[str, set[int]]
    """By column, the rows whose cells were right and are now wrong or gone."""

    @property
    def mended(self) -> dict[str, list[bool]]:
        """By kind, whether each fault is gone."""
        by_kind: dict[str, list[bool]] = {}
        for fault, gone in self.judged:
            by_kind.setdefault(fault.kind, []).append(gone)
        return by_kind

    @property
    def damaged(self) -> int:
        return sum(map(len, self.damaged_rows.values()))

    @property
    def faults(self) -> int:
        return len(self.judged)

    @property
    def improvement(self) -> float:
        return fmean(map(fmean, self.mended.values())) - self.damaged / self.faults

    @property
    def metrics(self) -> dict[str, float]:
        repaired = sum(gone for _, gone in self.judged)
        return {"faults": self.faults, "repaired": repaired, "damaged": self.damaged}

    def breakdown(self) -> Breakdown:
        repaired: dict[Spot, str] = {}
        missed: dict[Spot, str] = {}
        for fault, gone in self.judged:
            spot = (fault.row if fault.row >= 0 else None, fault.column)
            (repaired if gone else missed)[spot] = fault.kind
        damaged = [(row, name) for name, rows in self.damaged_rows.items() for row in rows]
        return Breakdown(repaired, missed, dict.fromkeys(damaged))


def score_schema(validator: Validator, dirty: Table, truth: Truth, table: Table) -> SchemaScore:
    """A cell is right if it has its clean value. Keeping the rules is enough only if that is lost.

    The cells of a deleted row are wrong, and so are those of a column whose type was changed.
    """
    clean, held = truth.clean, set(table.ids.tolist())
    _, wanted, found = np.intersect1d(clean.ids, table.ids, True, return_indices=True)
    everyone, shared = set(clean.ids.tolist()), clean.ids[wanted]
    gone = everyone - held
    faults: dict[str | None, list[Fault]] = defaultdict(list)
    for fault in truth.faults:
        faults[fault.column].append(fault)
    judged = [(fault, fault.row not in held) for fault in faults[None]]
    damaged = {}
    for name, column in clean.columns.items():
        now, wrong, unlawful = table[name], everyone, everyone
        if mistyped := dirty[name].tag != column.tag:
            judged.append((Fault("mistyped", -1, name), now.tag == column.tag))
        if mistyped or now.tag == column.tag:
            lost = {fault.row for fault in faults[name] if not fault.recoverable}
            ours, theirs = _texts(column)[wanted], _texts(now)[found]
            at = (ours != theirs).nonzero()[0]
            wrong = gone | {
                row
                for row, a, b in zip(shared[at].tolist(), ours[at], theirs[at], strict=True)
                if row not in lost and not (column.tag in NUMERIC and _same_number(a, b))
            }
            broken = validator.violations(table, name).values()
            unlawful = gone.union(*(table.ids[at].tolist() for at in broken))
        for fault in faults[name]:
            judged.append((fault, fault.row not in (wrong if fault.recoverable else unlawful)))
        damaged[name] = wrong - {fault.row for fault in faults[name]}
    return SchemaScore(judged, damaged)


def _texts(column: Column) -> NDArray[np.object_]:
    return np.fromiter((*column.values, None), object)[column.codes]


def _same_number(ours: Cell, theirs: Cell) -> bool:
    number = plain_number(ours or "")
    return number is not None and number == plain_number(theirs or "")
