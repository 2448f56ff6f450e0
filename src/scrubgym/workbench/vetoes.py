"""Keeping findings from proposing what has been turned down."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from scrubgym.detect import Finding
from scrubgym.ops.rows import DropRows
from scrubgym.table import Cell, Edit, Patch, Table
from scrubgym.table.column import Indices
from scrubgym.workbench.parts import sparing


class Vetoes:
    """The changes that no finding may make."""

    def __init__(self, patches: Iterable[Patch]) -> None:
        self._edits: dict[str, list[Edit]] = {}
        self._removals: list[Indices] = []
        for patch in patches:
            for edit in patch.edits:
                self._edits.setdefault(edit.column, []).append(edit)
            if patch.removed:
                self._removals.append(patch.removed.ids)

    def narrowed(self, finding: Finding, table: Table) -> Finding | None:
        """The finding less these changes, or None if nothing is left."""
        if not finding.columns:
            return _sparing_rows(finding, self._removals)
        barred = [edit for name in finding.columns for edit in self._edits.get(name, ())]
        if not any(_may_overlap(finding, edit) for edit in barred):
            return finding
        edits = finding.op.run(table).patch.edits
        spared = dict.fromkeys(c for b in barred for edit in edits for c in _shared(edit, b))
        return sparing(finding, table, spared) if spared else finding


def _may_overlap(finding: Finding, barred: Edit) -> bool:
    """A quick test, so that few ops have to be run."""
    same_text = any(c.new is None or c.new in barred.new.index for c in finding.changes)
    return (same_text or not finding.changes) and bool(np.isin(finding.rows, barred.rows).any())


def _shared(edit: Edit, barred: Edit) -> list[Cell]:
    """The present texts of the cells to which both edits give the same new text."""
    if edit.column != barred.column:
        return []
    _, mine, theirs = np.intersect1d(edit.rows, barred.rows, return_indices=True)
    same = ~edit.new.take(mine).differs(barred.new.take(theirs))
    return edit.old.take(mine[same]).cells()


def _sparing_rows(finding: Finding, kept: Sequence[Indices]) -> Finding | None:
    rows = np.setdiff1d(finding.rows, np.concatenate(kept)) if kept else finding.rows
    if len(rows) == len(finding.rows):
        return finding
    op = DropRows(rows=tuple(rows.tolist()))
    return replace(finding, op=op, rows=rows) if len(rows) else None
