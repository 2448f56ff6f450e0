"""Scores an instance of `sql`: the share of each incident that was restored, less the damage."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean

import numpy as np
from rapidfuzz.distance import OSA

from scrubgym.table import Cell, Column, Table
from scrubgym.table.column import per_column
from scrubgym.truth.grading.score import PASS_MARK, Breakdown, Score, Spot, mismatches
from scrubgym.truth.instance import Fault, Truth
from scrubgym.truth.mining import NUMBER, is_word

_NINE_DIGITS = 5e-9
_WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Restored:
    """What became of one incident."""

    kind: str
    columns: tuple[str, ...]
    description: str
    cells: Mapping[Spot, bool]
    """Each cell that it hit, or row that it added, and whether that is now right."""

    @property
    def share(self) -> float:
        return fmean(self.cells.values())


@dataclass(frozen=True)
class IncidentScore(Score):
    restored: tuple[Restored, ...]
    damaged_cells: frozenset[Spot]
    """The cells that were right and no longer are, with all those of a wrongly deleted row."""
    added_cells: int
    """How many cells stand in rows or columns that should not be there."""
    clean: Table
    """What the rows that were graded should have become."""

    @property
    def damaged(self) -> int:
        return len(self.damaged_cells) + self.added_cells

    @property
    def improvement(self) -> float:
        if not self.restored:
            return -1.0 if self.damaged else 0.0
        faulty = {place for incident in self.restored for place in incident.cells}
        share = fmean(incident.share for incident in self.restored)
        return max(share - self.damaged / len(faulty), -1.0)

    @property
    def success(self) -> bool:
        return self.improvement >= PASS_MARK if self.restored else not self.damaged

    @property
    def metrics(self) -> dict[str, float]:
        shares = {f"share/{incident.kind}": incident.share for incident in self.restored}
        return {"incidents": len(self.restored), "damaged": self.damaged, **shares}

    def breakdown(self) -> Breakdown:
        """A cell that two incidents hit is repaired only once it is right for both."""
        kinds: dict[Spot, list[str]] = {}
        wrong: set[Spot] = set()
        for incident in self.restored:
            for spot, is_right in incident.cells.items():
                kinds.setdefault(spot, []).append(incident.kind)
                if not is_right:
                    wrong.add(spot)
        return Breakdown(
            repaired={spot: ", ".join(kinds[spot]) for spot in kinds.keys() - wrong},
            missed={spot: ", ".join(kinds[spot]) for spot in wrong},
            damaged=dict.fromkeys(self.damaged_cells),
            added_cells=self.added_cells,
        )


def score_incidents(dirty: Table, truth: Truth, final: Table) -> IncidentScore:
    """Scores `final`, a later state of `dirty`: the task's table, or its hidden delivery."""
    clean = truth.clean if truth.clean_delivery is None else truth.clean_delivery
    graded = set(dirty.ids.tolist())
    faults = [fault for fault in truth.faults if fault.row in graded]
    standing, surplus = _rows_standing(clean, faults, final)
    expected = Table(clean.columns, np.array(list(standing.values())), clean.next_id)
    held = set(final.ids.tolist())
    gone = {row for row, at in standing.items() if at not in held}

    faulty = {(fault.row, fault.column) for fault in faults}
    of_value = {incident.kind for incident in truth.incidents if not incident.of_form}
    # Once a number was computed anew, its old digits are more than an agent could know.
    as_text = faulty - {(fault.row, fault.column) for fault in faults if fault.kind in of_value}
    wrong: set[Spot] = set()
    damaged: set[Spot] = set()
    for name in clean.names:
        if name not in final.columns:
            damaged.update((row, name) for row in standing)
            continue
        for at in np.flatnonzero(mismatches(expected, final, name, _as_written)).tolist():
            place = row, _ = int(clean.ids[at]), name
            if row in gone:
                damaged.add(place)
                continue
            right, cell = clean[name][at], final[name][int(final.ids.searchsorted(standing[row]))]
            if name in truth.quantities and place not in as_text and _same_number(right, cell):
                continue
            if place in faulty:
                wrong.add(place)
            elif not _is_respelling(clean[name], right, cell):
                damaged.add(place)

    def is_right(fault: Fault) -> bool:
        if fault.original is not None:
            return fault.row not in surplus and fault.original not in gone
        return (fault.row, fault.column) not in wrong and (fault.row, fault.column) not in damaged

    def cells_of(kind: str) -> dict[Spot, bool]:
        return {(f.row, f.column): is_right(f) for f in faults if f.kind == kind}

    restored = tuple(
        Restored(incident.kind, incident.columns, incident.description, cells)
        for incident in truth.incidents
        if (cells := cells_of(incident.kind))
    )
    added = len(held - graded) * len(clean.names)
    added += len(set(final.names) - set(clean.names)) * len(held & graded)
    return IncidentScore(restored, frozenset(damaged), added, clean)


def _rows_standing(
    clean: Table, faults: list[Fault], final: Table
) -> tuple[dict[int, int], set[int]]:
    """For each clean row, its id or that of a copy kept in its stead; and the copies too many."""
    held = set(final.ids.tolist())
    standing = {row: row for row in clean.ids.tolist()}
    surplus = set()
    for fault in faults:
        if fault.original is not None and fault.row in held:
            if standing[fault.original] in held:
                surplus.add(fault.row)
            else:
                standing[fault.original] = fault.row
    return standing, surplus


def _as_written(cell: Cell) -> Cell:
    return cell


def _same_number(right: Cell, cell: Cell) -> bool:
    if not (right and cell and NUMBER.fullmatch(right) and NUMBER.fullmatch(cell)):
        return False
    return math.isclose(float(right), float(cell), rel_tol=_NINE_DIGITS)


def _is_respelling(column: Column, old: Cell, new: Cell) -> bool:
    """Whether a change may well mend a typo of the table's own: it turns one non-word into a close
    spelling that the column has more often, as a word or as a whole value."""
    if not old or not new or re.sub(r"\D", "", old) != re.sub(r"\D", "", new):
        return False
    before, after = Counter(_WORD.findall(old)), Counter(_WORD.findall(new))
    if len(lost := before - after) != 1:
        return False
    (typo,) = lost
    if len(typo) < 4 or is_word(typo) or OSA.distance(old, new) > (1 if len(typo) < 6 else 2):
        return False
    if new in column.index and column.counts[column.index[new]] > column.counts[column.index[old]]:
        return True
    counts, gained = _word_counts(column), after - before
    return len(gained) == 1 and all(counts[word] > counts[typo] for word in gained)


@per_column
def _word_counts(column: Column) -> Counter[str]:
    return Counter(_WORD.findall(" ".join(filter(None, column.cells()))))
