"""What a repair would do, change by change, with the rows that speak for each."""

from dataclasses import replace
from itertools import islice

import numpy as np
from pydantic import BaseModel, Field
from rapidfuzz.fuzz import ratio
from rapidfuzz.process import cdist

from scrubgym.envs.view import Region
from scrubgym.server.dashboard.pages import PageRow, clamp, marked_rows
from scrubgym.table import Cell, Edit, Patch, Table
from scrubgym.table.column import Indices
from scrubgym.table.groups import first_alike
from scrubgym.wording import quote
from scrubgym.workbench import Applied

_GROUPS, _COLUMNS = 8, 8
_ROWS_CHANGED, _ROWS_BESIDE = 3, 2


class ChangeGroup(BaseModel):
    """The cells that go from one text to another under one key; with no column, a removed row."""

    column: str | None = None
    old: Cell = None
    new: Cell = None
    cells: int = 0
    support: int = Field(default=0, description="How many other cells speak for the new text.")
    alone: bool = Field(
        default=False, description="Whether no other change starts from this old text."
    )
    caption: str = Field(default="", description="The key, or which row is removed.")
    rows: list[PageRow]
    """The first few that change, then some that are marked `supporting`, `usual` or `kept`."""


class Evidence(BaseModel):
    columns: tuple[str, ...]
    order: list[int] = Field(
        description="The columns to show, by index: first those that matter most."
    )
    groups: list[ChangeGroup]
    offset: int
    size: int
    total: int


def evidence_page(table: Table, applied: Applied, numbers: Indices, offset: int) -> Evidence:
    """One page of what `applied` would do to the table. `numbers` names each row id."""
    patch = applied.effect.patch
    repair = _Repair(table, applied, numbers)
    changes = [(edit, first) for edit in patch.edits for first in repair.distinct(edit)]
    removed = patch.removed.ids.tolist() if patch.removed else []
    total = len(changes) + len(removed)
    offset = clamp(offset, total, _GROUPS)
    groups = []
    for at in islice(range(offset, total), _GROUPS):
        if at < len(changes):
            groups.append(repair.change(*changes[at]))
        else:
            groups.append(repair.removal(removed[at - len(changes)]))
    names = repair.after.names
    read = [*(edit.column for edit in patch.edits), *repair.key, *applied.op.named_columns()]
    order = [names.index(name) for name in dict.fromkeys([*read, *names]) if name in names]
    return Evidence(
        columns=names,
        # A row that goes is shown whole.
        order=order if removed else order[: max(len(set(read)), _COLUMNS)],
        groups=groups,
        offset=offset,
        size=_GROUPS,
        total=total,
    )


class _Repair:
    def __init__(self, table: Table, applied: Applied, numbers: Indices) -> None:
        self.patch, self.finding, self.numbers = applied.effect.patch, applied.finding, numbers
        # Both sides have the same rows and columns, so that only cells differ between them.
        layout = replace(self.patch, edits=(), added=None, removed=None, added_columns=())
        self.before = table.apply(layout)
        self.after = self.before.apply(Patch(self.patch.edits))
        self.key = self.finding.by if self.finding else ()
        """The columns from which the finding infers the new texts."""

    def distinct(self, edit: Edit) -> list[int]:
        """Where each distinct change first stands in the edit, the commonest first."""
        positions = self.before.positions(edit.rows)
        keys = [self.before[name].take(positions) for name in self.key]
        firsts, counts = np.unique(first_alike([edit.old, edit.new, *keys]), return_counts=True)
        return [int(first) for first in firsts[np.argsort(-counts, kind="stable")]]

    def change(self, edit: Edit, first: int) -> ChangeGroup:
        old, new = edit.old[first], edit.new[first]
        peers = self._peers(int(edit.rows[first]))
        rows = np.intersect1d(edit.rows[edit.old.holds([old]) & edit.new.holds([new])], peers)
        regions: dict[str, list[Region]] = {
            "changed": [(other.column, other.rows) for other in self.patch.edits]
        }
        shown, support = rows[:_ROWS_CHANGED], 0
        if self.finding:
            supporting = np.intersect1d(self._holding(edit, new), peers)
            if len(supporting):
                # The finding's own witnesses come first.
                later = np.isin(supporting, self.finding.witnesses, invert=True)
                mark, beside = "supporting", supporting[later.argsort(kind="stable")[:_ROWS_BESIDE]]
            else:
                mark, beside = "usual", self._usual(edit, new)
            regions[mark] = [(None, beside), (edit.column, beside)]
            shown = np.concatenate([shown, beside])
            # A finding states one figure for a change, which under several keys is the highest.
            stated = (c.support for c in self.finding.changes if (c.old, c.new) == (old, new))
            support = len(supporting) if self.key else next(stated, 0) or len(supporting)
        starting = sum(int(other.old.holds([old]).sum()) for other in self.patch.edits)
        line = self.before.row(int(self.before.positions(rows[:1])[0]))
        return ChangeGroup(
            caption=" and ".join(f"{name} is {quote(line[name])}" for name in self.key),
            column=edit.column,
            old=old,
            new=new,
            cells=len(rows),
            support=support,
            alone=starting == len(rows),
            rows=self._rows(regions, shown),
        )

    def removal(self, row: int) -> ChangeGroup:
        regions: dict[str, list[Region]] = {"removed": [(None, [row])]}
        kept = self.finding.originals.get(row) if self.finding else None
        if kept is None:
            caption, shown = f"Row {self.numbers[row]} is removed", [row]
        else:
            caption = f"Row {self.numbers[row]} repeats row {self.numbers[kept]}"
            shown = [row, kept]
            ours, theirs = (self.before.row(at) for at in self.before.positions(shown))
            regions["kept"] = [(None, [kept])]
            regions["differs"] = [(name, shown) for name in ours if ours[name] != theirs[name]]
        return ChangeGroup(caption=caption, rows=self._rows(regions, np.array(shown)))

    def _rows(self, regions: dict[str, list[Region]], ids: Indices) -> list[PageRow]:
        positions = self.after.positions(ids)
        return marked_rows(self.after, self.before, regions, positions, self.numbers)

    def _peers(self, row: int) -> Indices:
        """The rows that share this row's key. With no key, all."""
        table, at = self.before, self.before.positions([row])[0]
        agreeing = np.ones(len(table), dtype=bool)
        for name in self.key:
            agreeing &= table[name].codes == table[name].codes[at]
        return table.ids[agreeing]

    def _holding(self, edit: Edit, text: Cell) -> Indices:
        """The rows that hold a text in the edit's column, and go on holding it."""
        column = self.before[edit.column]
        holding = self.before.ids[column.holds([text]) & ~column.nulls]
        return np.setdiff1d(holding, edit.rows, assume_unique=True)

    def _usual(self, edit: Edit, new: Cell) -> Indices:
        """Rows that stay: with the texts most like the new one or, for a null, the commonest."""
        column = self.before[edit.column]
        staying = np.flatnonzero(~np.isin(self.before.ids, edit.rows) & ~column.nulls)
        codes, firsts = np.unique(column.codes[staying], return_index=True)
        if new is None:
            rank = column.counts[codes]
        else:
            rank = cdist([new], [column.values[code] for code in codes.tolist()], scorer=ratio)[0]
        return self.before.ids[staying[firsts[np.argsort(-rank, kind="stable")[:_ROWS_BESIDE]]]]
