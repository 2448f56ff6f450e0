"""The one form that every change takes: corruption, repair, undo and the change log."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from scrubgym.table.column import Cell, Column, Indices, Mask, Tag
from scrubgym.wording import counted


@dataclass(frozen=True, eq=False)
class Edit:
    """Cells of one column, by row id, with their text before and after."""

    column: str
    rows: Indices
    old: Column
    new: Column

    def only(self, keep: Mask) -> "Edit":
        return Edit(self.column, self.rows[keep], self.old.take(keep), self.new.take(keep))


@dataclass(frozen=True, eq=False)
class Rows:
    """Whole rows, with ascending ids and the table's columns in order."""

    ids: Indices
    columns: tuple[Column, ...]


class Retag(NamedTuple):
    column: str
    old: Tag
    new: Tag


class CellChange(NamedTuple):
    row: int
    column: str
    old: Cell
    new: Cell


@dataclass(frozen=True, eq=False)
class Patch:
    """No cell is edited twice, and no edited row is also added or removed."""

    edits: tuple[Edit, ...] = ()
    added: Rows | None = None
    removed: Rows | None = None
    retags: tuple[Retag, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.cells_changed or self.rows_added or self.rows_removed or self.retags)

    @classmethod
    def of(cls, *edits: Edit) -> "Patch":
        return cls(tuple(edit for edit in edits if len(edit.rows)))

    @property
    def cells_changed(self) -> int:
        return sum(len(edit.rows) for edit in self.edits)

    @property
    def rows_added(self) -> int:
        return len(self.added.ids) if self.added else 0

    @property
    def rows_removed(self) -> int:
        return len(self.removed.ids) if self.removed else 0

    def inverse(self) -> "Patch":
        return Patch(
            edits=tuple(Edit(edit.column, edit.rows, edit.new, edit.old) for edit in self.edits),
            added=self.removed,
            removed=self.added,
            retags=tuple(Retag(column, new, old) for column, old, new in self.retags),
        )

    def changes(self) -> Iterator[CellChange]:
        for edit in self.edits:
            cells = zip(edit.rows.tolist(), edit.old.cells(), edit.new.cells(), strict=True)
            for row, old, new in cells:
                yield CellChange(row, edit.column, old, new)

    def summary(self) -> str:
        """Such as `3 cells changed, 1 row removed`."""
        counts = (
            (self.cells_changed, "cell", "changed"),
            (self.rows_added, "row", "added"),
            (self.rows_removed, "row", "removed"),
            (len(self.retags), "column", "retyped"),
        )
        parts = [f"{counted(n, noun)} {verb}" for n, noun, verb in counts if n]
        return ", ".join(parts) or "nothing changed"
