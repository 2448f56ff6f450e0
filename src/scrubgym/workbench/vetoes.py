"""Keeping findings from proposing what has been turned down."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scrubgym.detect import Finding
from scrubgym.ops.rows import DropRows
from scrubgym.table import Cell, Edit, Patch, Table
from scrubgym.table.column import Indices


def narrowed(finding: Finding, table: Table, vetoes: Sequence[Patch]) -> Finding | None:
    """The finding less the changes that any of `vetoes` makes, or None if nothing is left."""
    relevant = [veto for veto in vetoes if _may_overlap(finding, veto)]
    if not relevant:
        return finding
    if not finding.columns:
        kept = np.concatenate([veto.removed.ids for veto in relevant if veto.removed])
        return _sparing_rows(finding, kept)
    patch = finding.op.run(table).patch
    barred = (barred for veto in relevant for barred in veto.edits)
    spared = dict.fromkeys(c for b in barred for edit in patch.edits for c in _shared(edit, b))
    if not spared:
        return finding
    op = finding.op.sparing(*spared)
    if not (edits := op.run(table).patch.edits):
        return None
    rows = np.unique(np.concatenate([edit.rows for edit in edits]))
    changes = tuple(change for change in finding.changes if change.old not in spared)
    return replace(finding, op=op, rows=rows, changes=changes)


def _may_overlap(finding: Finding, veto: Patch) -> bool:
    """A quick test, so that few ops have to be run."""
    if not finding.columns:
        return veto.removed is not None
    return any(
        edit.column in finding.columns
        and (
            not finding.changes
            or any(c.new is None or c.new in edit.new.index for c in finding.changes)
        )
        and np.isin(finding.rows, edit.rows).any()
        for edit in veto.edits
    )


def _shared(edit: Edit, barred: Edit) -> list[Cell]:
    """The present texts of the cells to which both edits give the same new text."""
    if edit.column != barred.column:
        return []
    _, mine, theirs = np.intersect1d(edit.rows, barred.rows, return_indices=True)
    same = ~edit.new.take(mine).differs(barred.new.take(theirs))
    return edit.old.take(mine[same]).cells()


def _sparing_rows(finding: Finding, kept: Indices) -> Finding | None:
    rows = np.setdiff1d(finding.rows, kept)
    if len(rows) == len(finding.rows):
        return finding
    op = DropRows(rows=tuple(rows.tolist()))
    return replace(finding, op=op, rows=rows) if len(rows) else None
