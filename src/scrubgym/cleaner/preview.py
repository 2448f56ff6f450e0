"""A repair as a person reads it: each distinct change, with how often and where it is made."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scrubgym.cleaner.changes import row_numbers
from scrubgym.detect import Finding, Kind
from scrubgym.files.document import Document
from scrubgym.ops import Origin
from scrubgym.ops.sql import Sql
from scrubgym.table import Cell
from scrubgym.table.groups import first_alike
from scrubgym.wording import counted, listed, quote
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
    "sql": "SQL",
}
_ROW_ID = re.compile(r"(?:(?<=^row )|(?<= repeats ))\d+")


@dataclass(frozen=True)
class DistinctChange:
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
    differences: tuple[DistinctChange, ...]
    """In each column the most common first."""
    more: int
    """How many differences are not listed."""
    removed: int
    removed_rows: str
    removed_cells: tuple[tuple[Cell, ...], ...]
    """The first few of those rows."""
    origin: Origin
    layout: tuple[str, ...]
    """Each column that it drops, renames or adds, and any rows that it adds, in words."""
    statements: str
    """Its SQL, if it is that."""


def title(kind: str) -> str:
    """A kind of finding or an op's name, in everyday words."""
    if kind.startswith("rule_"):
        return f"{kind.removeprefix('rule_')} rule"
    return _TITLES.get(kind, kind.replace("_", " "))


def reason(document: Document, finding: Finding) -> str:
    """A detector names rows by id, and a person knows them by their numbers in the file."""
    if finding.kind != Kind.DUPLICATE:
        return finding.reason
    return _ROW_ID.sub(lambda row: str(document.row_numbers[int(row[0])]), finding.reason)


def riskiest_first(repairs: Sequence[Applied]) -> list[tuple[int, Applied]]:
    """Each repair with its step number.

    A model's own come first, then inferences from the least sure, then what the user asked for,
    and last what loses nothing.
    """

    def trust(numbered: tuple[int, Applied]) -> tuple[int, float]:
        origin = numbered[1].origin
        if origin.lossless:
            return 3, 0
        if origin.confidence is not None:
            return 1, origin.confidence
        return (0, 0) if origin.by_model else (2, 0)

    return sorted(enumerate(repairs, 1), key=trust)


def preview(document: Document, applied: Applied, shown: int | None, rows: int = 3) -> Preview:
    """With `shown` differences per column, or all for None, and the first `rows` rows of each."""
    finding, patch, origin = applied.finding, applied.effect.patch, applied.origin
    support = {(c.old, c.new): c.support for c in finding.changes} if finding else {}
    edits, differences, distinct = applied.edits, [], 0
    for edit in edits:
        groups = first_alike([edit.old, edit.new])
        grouped = row_numbers(document, edit.rows[np.argsort(groups, kind="stable")])
        firsts, counts = np.unique(groups, return_counts=True)
        starts = np.cumsum(counts) - counts
        distinct += len(firsts)
        for group in np.argsort(-counts, kind="stable")[:shown].tolist():
            at, start, cells = int(firsts[group]), starts[group], int(counts[group])
            old, new = edit.old[at], edit.new[at]
            first = grouped[start : start + min(cells, rows)].tolist()
            places = ", ".join(map(str, first)) + (", …" if cells > rows else "")
            backing = support.get((old, new), 0)
            differences.append(DistinctChange(edit.column, old, new, cells, backing, places))
    layout = [f"{quote(column.name)} dropped" for column in patch.dropped_columns]
    layout += [f"{quote(old)} renamed to {quote(new)}" for old, new in patch.renames]
    layout += [f"{quote(column.name)} added" for column in patch.added_columns]
    layout += [f"{counted(patch.rows_added, 'row', ',')} added"] if patch.added else []
    removed = patch.removed.ids if patch.removed else np.arange(0)
    words = title(origin.kind)
    return Preview(
        title=words[:1].upper() + words[1:],
        columns=tuple(dict.fromkeys(part.column for part in edits or patch.retags)),
        finding=finding,
        reason=reason(document, finding) if finding and not applied.reason else origin.reason,
        cells=sum(len(edit.rows) for edit in edits),
        differences=tuple(differences),
        more=distinct - len(differences),
        removed=len(removed),
        removed_rows=listed(row_numbers(document, removed), max(30, rows)),
        removed_cells=tuple(
            tuple(column[at] for column in patch.removed.columns)
            for at in range(len(removed))[:shown]
            if patch.removed
        ),
        origin=origin,
        layout=tuple(layout),
        statements=applied.op.statements if isinstance(applied.op, Sql) else "",
    )
