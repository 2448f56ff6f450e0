"""A repair as a person reads it: each distinct change, with how often and where it is made."""

import re
from dataclasses import dataclass

import numpy as np

from scrubgym.detect import Finding, Kind
from scrubgym.files.document import Document
from scrubgym.table import Cell
from scrubgym.table.column import Indices
from scrubgym.table.groups import first_alike
from scrubgym.wording import listed
from scrubgym.workbench import Applied

_TITLES: dict[str, str] = {
    Kind.DISGUISED_NULL: "stands for empty",
    Kind.TEXT_FORM: "spacing, case or marks",
    Kind.ENCODING: "garbled letters",
    Kind.UNIT_MIX: "other unit",
    Kind.DEPENDENCY: "disagrees with like rows",
    Kind.DERIVABLE: "gap that can be filled",
    Kind.SOURCE_CONFLICT: "sources disagree",
    Kind.MISPLACED: "wrong column",
    Kind.IMPOSSIBLE: "implausible value",
}
_ROW_ID = re.compile(r"(?:(?<=^row )|(?<= repeats ))\d+")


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
    reason: str
    cells: int
    differences: tuple[Difference, ...]
    """In each column the most common first."""
    more: int
    """How many differences are not listed."""
    removed: int
    removed_rows: str
    removed_cells: tuple[tuple[Cell, ...], ...]
    """The first few of those rows."""


def title(kind: str) -> str:
    """A kind of finding or an op's name, in everyday words."""
    return _TITLES.get(kind, kind.replace("_", " "))


def reason(document: Document, finding: Finding) -> str:
    """A detector names rows by id, and a person knows them by their numbers in the file."""
    if finding.kind != Kind.DUPLICATE:
        return finding.reason
    return _ROW_ID.sub(lambda row: str(document.row_numbers[int(row[0])]), finding.reason)


def _first(rows: Indices) -> str:
    return ", ".join(map(str, rows[:3])) + ", …" * (len(rows) > 3)


def preview(document: Document, applied: Applied, shown: int) -> Preview:
    finding, patch = applied.finding, applied.effect.patch
    support = {(c.old, c.new): c.support for c in finding.changes} if finding else {}
    differences, distinct = [], 0
    for edit in patch.edits:
        groups = first_alike([edit.old, edit.new])
        firsts, counts = np.unique(groups, return_counts=True)
        distinct += len(firsts)
        for at in firsts[np.argsort(-counts, kind="stable")[:shown]].tolist():
            rows, old, new = (
                document.row_numbers[edit.rows[groups == at]],
                edit.old[at],
                edit.new[at],
            )
            backing = support.get((old, new), 0)
            differences.append(Difference(edit.column, old, new, len(rows), backing, _first(rows)))
    return Preview(
        title=title(applied.kind).capitalize(),
        columns=tuple(dict.fromkeys(part.column for part in patch.edits or patch.retags)),
        finding=finding,
        reason=reason(document, finding) if finding else "",
        cells=patch.cells_changed,
        differences=tuple(differences),
        more=distinct - len(differences),
        removed=patch.rows_removed,
        removed_rows=listed(document.row_numbers[patch.removed.ids], 30) if patch.removed else "",
        removed_cells=tuple(
            tuple(column[at] for column in patch.removed.columns)
            for at in range(min(patch.rows_removed, shown))
            if patch.removed
        ),
    )
