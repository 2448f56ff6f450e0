"""What a repair would do, change by change, with the rows that speak for each."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from pydantic import BaseModel, Field

from scrubgym.envs.view import Region
from scrubgym.server.dashboard.pages import PageRow, clamp, marked_rows
from scrubgym.table import Cell, Column, Edit, Patch, Table, per_column
from scrubgym.table.column import Indices, Mask
from scrubgym.table.groups import first_alike
from scrubgym.table.texts import folded
from scrubgym.workbench import Applied

_GROUPS = 8
_ROWS_CHANGED, _ROWS_BESIDE = 3, 2


class ChangeGroup(BaseModel):
    """The cells that go from one text to another or, with no column, one row that is removed."""

    column: str | None = None
    old: Cell = None
    new: Cell = None
    cells: int = 0
    support: int = Field(default=0, description="How many other cells speak for the new text.")
    alone: bool = Field(
        default=False, description="Whether no other change starts from this old text."
    )
    caption: str = ""
    rows: list[PageRow]
    """The first few that change, then some that are marked `supporting`, `usual` or `kept`."""


class Evidence(BaseModel):
    columns: tuple[str, ...]
    order: list[int] = Field(description="The columns' indices, those that matter most first.")
    groups: list[ChangeGroup]
    offset: int
    size: int
    total: int


def evidence(table: Table, applied: Applied, numbers: Indices, offset: int) -> Evidence:
    """One page of what `applied` would do to the table. `numbers` names each row id."""
    patch = applied.effect.patch
    case = _Case(table, applied, numbers)
    changes = [(edit, first) for edit in patch.edits for first in _distinct(edit)]
    removed = patch.removed.ids.tolist() if patch.removed else []
    total = len(changes) + len(removed)
    offset = clamp(offset, total, _GROUPS)
    groups = [
        case.change(*changes[at]) if at < len(changes) else case.removal(removed[at - len(changes)])
        for at in islice(range(offset, total), _GROUPS)
    ]
    names = case.after.names
    leading = [name for name in (*case.changed, *case.context) if name in names]
    return Evidence(
        columns=names,
        order=[names.index(name) for name in dict.fromkeys([*leading, *names])],
        groups=groups,
        offset=offset,
        size=_GROUPS,
        total=total,
    )


def _distinct(edit: Edit) -> list[int]:
    """Where each distinct change first stands in the edit, the commonest first."""
    firsts, counts = np.unique(first_alike([edit.old, edit.new]), return_counts=True)
    return [int(first) for first in firsts[np.argsort(-counts, kind="stable")]]


class _Case:
    def __init__(self, table: Table, applied: Applied, numbers: Indices) -> None:
        self.patch, self.finding, self.numbers = applied.effect.patch, applied.finding, numbers
        # Both sides have the same rows and columns, so that only cells differ between them.
        layout = replace(self.patch, edits=(), added=None, removed=None, added_columns=())
        self.before = table.apply(layout)
        self.after = self.before.apply(Patch(self.patch.edits))
        self.changed = [edit.column for edit in self.patch.edits]
        self.context = [name for name in applied.op.named_columns() if name not in self.changed]

    def change(self, edit: Edit, first: int) -> ChangeGroup:
        old, new = edit.old[first], edit.new[first]
        rows = edit.rows[edit.old.holds([old]) & edit.new.holds([new])]
        regions: dict[str, list[Region]] = {
            "changed": [(e.column, e.rows) for e in self.patch.edits]
        }
        shown, support = rows[:_ROWS_CHANGED], 0
        if self.finding:
            mark, beside = self._beside(edit, new, shown)
            regions[mark] = [(None, beside), (edit.column, beside)]
            shown = np.concatenate([shown, beside[:_ROWS_BESIDE]])
            stated = (c.support for c in self.finding.changes if (c.old, c.new) == (old, new))
            support = next(stated, 0) or (len(beside) if mark == "supporting" else 0)
        holding = sum(int(other.old.holds([old]).sum()) for other in self.patch.edits)
        return ChangeGroup(
            column=edit.column,
            old=old,
            new=new,
            cells=len(rows),
            support=support,
            alone=holding == len(rows),
            rows=self._rows(regions, shown),
        )

    def removal(self, row: int) -> ChangeGroup:
        regions: dict[str, list[Region]] = {"removed": [(None, [row])]}
        caption, shown = f"Row {self.numbers[row]} is removed", [row]
        if self.finding and (kept := self._most_alike(row)) is not None:
            ours, theirs = (self.before.row(at) for at in self.before.positions([row, kept]))
            differing = [name for name in ours if ours[name] != theirs[name]]
            regions |= {"kept": [(None, [kept])], "differs": [(n, [row, kept]) for n in differing]}
            caption, shown = (
                f"Row {self.numbers[row]} repeats row {self.numbers[kept]}",
                [row, kept],
            )
        return ChangeGroup(caption=caption, rows=self._rows(regions, np.array(shown)))

    def _rows(self, regions: dict[str, list[Region]], ids: Indices) -> list[PageRow]:
        positions = self.after.positions(ids)
        return marked_rows(self.after, self.before, regions, positions, self.numbers)

    def _beside(self, edit: Edit, new: Cell, changed: Indices) -> tuple[str, Indices]:
        """The rows that hold the new text under the same key; failing that, any that stay."""
        table, column = self.before, self.before[edit.column]
        staying = ~np.isin(table.ids, edit.rows) & ~column.nulls
        holding = staying & column.holds([new])
        keyed = np.any(list(self._same_key(changed)), axis=0) & holding
        witnesses = np.isin(table.ids, self.finding.witnesses if self.finding else ()) & holding
        if (supporting := keyed | witnesses).any():
            return "supporting", table.ids[supporting]
        return "usual", table.ids[staying][:_ROWS_BESIDE]

    def _same_key(self, rows: Indices) -> Iterator[Mask]:
        """For each of these rows, which others agree with it on the columns that the op reads."""
        for at in self.before.positions(rows).tolist():
            agreeing = np.ones(len(self.before), dtype=bool)
            for name in self.context:
                agreeing &= self.before[name].codes == self.before[name].codes[at]
            yield agreeing

    def _most_alike(self, row: int) -> int | None:
        """The row that stays and shares most cells with this one, its key above all."""
        table = self.before
        at, likeness = int(table.positions([row])[0]), np.ones(len(table))
        for name, column in table.columns.items():
            codes = _folded_codes(column)
            likeness += (codes == codes[at]) * (len(table.names) if name in self.context else 1)
        likeness[table.positions(self.patch.removed.ids if self.patch.removed else [row])] = 0
        return int(table.ids[likeness.argmax()]) if likeness.max() > 1 else None


@per_column
def _folded_codes(column: Column) -> Indices:
    return column.map(folded).codes
