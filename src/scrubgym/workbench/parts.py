"""Taking a part of a finding, by the texts that it would change."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from scrubgym.detect import Finding
from scrubgym.errors import Mistake
from scrubgym.table import Cell, Table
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
