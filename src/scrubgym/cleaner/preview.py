"""A repair as a person reads it: each distinct change, with how often and where it is made."""

from dataclasses import dataclass

import numpy as np

from scrubgym.detect import Finding
from scrubgym.files.document import Document, listed
from scrubgym.table import Cell, Patch
from scrubgym.table.groups import first_alike


@dataclass(frozen=True)
class Difference:
    column: str
    old: Cell
    new: Cell
    cells: int
    support: int
    """How many other cells speak for the new text, where the finding says."""
    rows: str
    """The first few, numbered as in the file."""


@dataclass(frozen=True)
class Preview:
    title: str
    columns: tuple[str, ...]
    finding: Finding | None
    cells: int
    differences: tuple[Difference, ...]
    """In each column the most common first."""
    more: int
    """How many differences are not listed."""
    removed: int
    removed_rows: str


def preview(
    document: Document, kind: str, finding: Finding | None, patch: Patch, shown: int
) -> Preview:
    support = {(c.old, c.new): c.support for c in finding.changes} if finding else {}
    differences, distinct = [], 0
    for edit in patch.edits:
        groups = first_alike([edit.old, edit.new])
        firsts, counts = np.unique(groups, return_counts=True)
        distinct += len(firsts)
        for at in firsts[np.argsort(-counts, kind="stable")[:shown]].tolist():
            rows, change = document.places[edit.rows[groups == at]], (edit.old[at], edit.new[at])
            evidence = len(rows), support.get(change, 0), listed(rows, 3)
            differences.append(Difference(edit.column, *change, *evidence))
    return Preview(
        title=str(kind).replace("_", " ").capitalize(),
        columns=tuple(dict.fromkeys(part.column for part in patch.edits or patch.retags)),
        finding=finding,
        cells=patch.cells_changed,
        differences=tuple(differences),
        more=distinct - len(differences),
        removed=patch.rows_removed,
        removed_rows=listed(document.places[patch.removed.ids], 30) if patch.removed else "",
    )
