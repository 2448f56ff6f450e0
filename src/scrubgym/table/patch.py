"""The one form that every change takes: corruption, repair, undo and the change log."""

from collections.abc import Iterator, Mapping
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


class Rename(NamedTuple):
    old: str
    new: str


class WholeColumn(NamedTuple):
    """A column with a cell for every row, and its place in the table that holds it."""

    name: str
    position: int
    cells: Column


class CellChange(NamedTuple):
    row: int
    column: str
    old: Cell
    new: Cell


@dataclass(frozen=True, eq=False)
class Patch:
    """An invertible change to a table.

    Its parts apply in this order: dropped columns, renames, edits, retags, removed rows, added
    rows, added columns. So edits and retags use the new names, and whole rows hold only the
    columns that stay. No cell is edited twice, and no edited row is also added or removed.
    """

    edits: tuple[Edit, ...] = ()
    added: Rows | None = None
    removed: Rows | None = None
    retags: tuple[Retag, ...] = ()
    added_columns: tuple[WholeColumn, ...] = ()
    """In ascending position."""
    dropped_columns: tuple[WholeColumn, ...] = ()
    """In ascending position."""
    renames: tuple[Rename, ...] = ()

    def __bool__(self) -> bool:
        rows = self.rows_added or self.rows_removed
        return bool(self.cells_changed or rows or self.retags or self.alters_columns)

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

    @property
    def alters_columns(self) -> bool:
        """Whether it adds, drops or renames a column."""
        return bool(self.added_columns or self.dropped_columns or self.renames)

    @property
    def touched(self) -> frozenset[str]:
        """The columns that it edits, retags, renames or drops, by their names before it."""
        edited = [part.column for part in self.edits] + [part.column for part in self.retags]
        dropped = [column.name for column in self.dropped_columns]
        renamed = [rename.old for rename in self.renames]
        return frozenset([*map(self._former_name, edited), *dropped, *renamed])

    def origins(self, previous: Mapping[str, str]) -> dict[str, str]:
        """Takes a value for each column name before the patch, and gives it by the name after."""
        dropped, renamed = {column.name for column in self.dropped_columns}, dict(self.renames)
        return {renamed.get(n, n): origin for n, origin in previous.items() if n not in dropped}

    def inverse(self) -> "Patch":
        former = self._former_name
        return Patch(
            edits=tuple(Edit(former(e.column), e.rows, e.new, e.old) for e in self.edits),
            added=self.removed,
            removed=self.added,
            retags=tuple(Retag(former(column), new, old) for column, old, new in self.retags),
            added_columns=self.dropped_columns,
            dropped_columns=self.added_columns,
            renames=tuple(Rename(new, old) for old, new in self.renames),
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
            (len(self.added_columns), "column", "added"),
            (len(self.dropped_columns), "column", "dropped"),
            (len(self.renames), "column", "renamed"),
        )
        parts = [f"{counted(n, noun)} {verb}" for n, noun, verb in counts if n]
        return ", ".join(parts) or "nothing changed"

    def _former_name(self, name: str) -> str:
        return next((old for old, new in self.renames if new == name), name)
