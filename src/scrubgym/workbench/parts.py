"""Taking a part of a finding or a patch: by text, by row, or less what was turned down."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from scrubgym.detect import Finding
from scrubgym.errors import Mistake
from scrubgym.ops.rows import DropRows
from scrubgym.table import Cell, Edit, Patch, Table
from scrubgym.table.column import Indices
from scrubgym.wording import quote


def sparing(finding: Finding, table: Table, spared: Collection[Cell]) -> Finding | None:
    """The finding less what it does to these texts, or None if nothing is left."""
    op = finding.op.sparing(*spared)
    if not (edits := op.run(table).patch.edits):
        return None
    rows = np.unique(np.concatenate([edit.rows for edit in edits]))
    changes = tuple(change for change in finding.changes if change.old not in spared)
    return replace(finding, op=op, rows=rows, changes=changes)


def other_texts(finding: Finding, table: Table, only: Collection[Cell]) -> list[Cell]:
    """The texts to spare, so that the finding changes just the cells that hold one of `only`."""
    edits = finding.op.run(table).patch.edits
    if not (rows := [held for edit in edits if len(held := edit.rows[edit.old.holds(only)])]):
        named = ", ".join(map(quote, only)) or "no text"
        raise Mistake(f"the finding changes no cell that holds {named}")
    # A row that moves a text between two columns is taken whole.
    chosen = np.concatenate(rows)
    taken = {c for edit in edits for c in edit.old.take(np.isin(edit.rows, chosen)).cells()}
    return list(dict.fromkeys(c for edit in edits for c in edit.old.cells() if c not in taken))


def changed_rows(patch: Patch) -> Indices:
    """The ids of the rows that a patch edits or removes."""
    parts = [edit.rows for edit in patch.edits]
    if patch.removed:
        parts.append(patch.removed.ids)
    return np.unique(np.concatenate(parts)) if parts else np.arange(0)


def rows_of(patch: Patch, rows: Indices, invert: bool = False) -> Patch:
    """A patch's edits and removals in these rows, or with `invert` in all others."""
    part = Patch.of(*(edit.only(np.isin(edit.rows, rows, invert=invert)) for edit in patch.edits))
    if (removed := patch.removed) and (chosen := np.isin(removed.ids, rows, invert=invert)).any():
        columns = tuple(column.take(chosen) for column in removed.columns)
        return replace(part, removed=replace(removed, ids=removed.ids[chosen], columns=columns))
    return part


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
