"""The immutable table."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scrubgym.errors import Mistake
from scrubgym.table.column import Cell, Column, Indices, Mask, Tag
from scrubgym.table.patch import Edit, Patch, Rename, Retag, Rows, WholeColumn
from scrubgym.wording import quote

_NAMES_LISTED = 12


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of text or null. Nothing is guessed: `00501` stays `00501`.

    Rows stand in the order of their ids, so a row that is put back returns to its place. A
    *position* indexes the arrays of this table; an *id* names a row for good and is never reused.
    """

    columns: Mapping[str, Column]
    ids: Indices
    next_id: int

    @classmethod
    def of(
        cls, columns: Mapping[str, Column | Iterable[Cell]], tags: Mapping[str, Tag] | None = None
    ) -> "Table":
        """A table with row ids from 0. `tags` applies to the columns that are given as cells."""
        built = {
            name: c if isinstance(c, Column) else Column.of(c, (tags or {}).get(name, "text"))
            for name, c in columns.items()
        }
        heights = {len(column) for column in built.values()}
        if len(heights) > 1:
            raise ValueError(f"columns differ in length: {sorted(heights)}")
        height = max(heights, default=0)
        return cls(built, np.arange(height), height)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, name: str) -> Column:
        self.require(name)
        return self.columns[name]

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Table)
            and self.digest == other.digest
            and np.array_equal(self.ids, other.ids)
        )

    def __hash__(self) -> int:
        return hash(self.digest)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.columns)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.columns)

    @cached_property
    def digest(self) -> str:
        """A hash of the names, tags and cells. Row ids are left out."""
        parts = [json.dumps(self.names).encode(), *(c.digest for c in self.columns.values())]
        return hashlib.blake2b(b"".join(parts), digest_size=16).hexdigest()

    def require(self, *names: str) -> None:
        for name in names:
            if name not in self.columns:
                listed = ", ".join(map(quote, self.names[:_NAMES_LISTED]))
                more = ", …" if len(self.names) > _NAMES_LISTED else ""
                raise Mistake(f"unknown column {quote(name)}; the columns are {listed}{more}")

    def positions(self, ids: Indices | Sequence[int]) -> Indices:
        """Where the rows with these ids stand."""
        try:
            wanted = np.asarray(ids, dtype=np.int64)
        except OverflowError:
            raise Mistake("unknown row: the number is too large") from None
        found = np.searchsorted(self.ids, wanted)
        known = found < len(self)
        known[known] = self.ids[found[known]] == wanted[known]
        if not known.all():
            raise Mistake(f"unknown row {wanted[~known][0]}")
        return found

    def row(self, position: int) -> dict[str, Cell]:
        return {name: column[position] for name, column in self.columns.items()}

    def to_dict(self) -> dict[str, list[Cell]]:
        return {name: column.cells() for name, column in self.columns.items()}

    def take(self, positions: Indices | Mask) -> "Table":
        """A new table of these rows, in this order and numbered afresh."""
        return Table.of({name: column.take(positions) for name, column in self.columns.items()})

    def edit(self, name: str, positions: Indices, cells: Column | Iterable[Cell]) -> Edit:
        """The edit that puts these cells at these positions, less those that change nothing."""
        new = cells if isinstance(cells, Column) else Column.of(cells)
        edit = Edit(name, self.ids[positions], self[name].take(positions), new)
        changed = edit.old.differs(new)
        return edit if changed.all() else edit.only(changed)

    def removal(self, positions: Indices) -> Patch:
        """The patch that removes these rows."""
        gone = np.unique(positions)
        rows = Rows(self.ids[gone], tuple(column.take(gone) for column in self.columns.values()))
        return Patch(removed=rows) if len(gone) else Patch()

    def addition(self, columns: Sequence[Column]) -> Patch:
        """The patch that appends these rows, given column by column."""
        return Patch(added=Rows(self.next_id + np.arange(len(columns[0])), tuple(columns)))

    def apply(self, patch: Patch) -> "Table":
        """The patched table. It shares every untouched column, and what is cached on it."""
        columns, ids, next_id = dict(self.columns), self.ids, self.next_id
        for dropped in patch.dropped_columns:
            del columns[dropped.name]
        if renamed := dict(patch.renames):
            columns = {renamed.get(name, name): column for name, column in columns.items()}
        for edit in patch.edits:
            columns[edit.column] = columns[edit.column].put(self.positions(edit.rows), edit.new)
        for name, _, tag in patch.retags:
            columns[name] = replace(columns[name], tag=tag)
        if patch.removed:
            keep = np.ones(len(ids), dtype=bool)
            keep[self.positions(patch.removed.ids)] = False
            columns, ids = {name: column.take(keep) for name, column in columns.items()}, ids[keep]
        if patch.added:
            at = np.searchsorted(ids, patch.added.ids)
            pairs = zip(columns.items(), patch.added.columns, strict=True)
            columns = {name: column.insert(at, cells) for (name, column), cells in pairs}
            ids = np.insert(ids, at, patch.added.ids)
            next_id = max(next_id, int(ids.max(initial=-1)) + 1)
        if patch.added_columns:
            named = list(columns.items())
            for name, position, cells in patch.added_columns:
                named.insert(position, (name, cells))
            columns = dict(named)
        return Table(columns, ids, next_id) if patch else self

    def diff(self, other: "Table") -> Patch:
        """The cell edits from this table to a later state, in the rows and columns of both."""
        _, mine, theirs = np.intersect1d(self.ids, other.ids, True, return_indices=True)
        return Patch.of(
            *(
                self.edit(name, mine, other[name].take(theirs))
                for name, column in self.columns.items()
                if other.columns.get(name, column) is not column
            )
        )

    def changes_to(self, other: "Table", renames: Mapping[str, str] | None = None) -> Patch:
        """The whole patch from this table to a later state of it.

        Rows are matched by id, and columns by name or through `renames`, from old name to new.
        The columns of both must stand in the same order, since a patch moves none.
        """
        renames = renames or {}
        taken = set(renames.values())
        stay = {name: renames.get(name, name) for name in self.names}
        stay = {
            old: new
            for old, new in stay.items()
            if new in other.columns and (old in renames or old not in taken)
        }
        before = replace(self, columns={new: self[old] for old, new in stay.items()})
        after = replace(other, columns={new: other[new] for new in stay.values()})
        tags = (Retag(name, before[name].tag, after[name].tag) for name in before.names)
        return Patch(
            edits=before.diff(after).edits,
            added=after._rows_not_in(before),
            removed=before._rows_not_in(after),
            retags=tuple(retag for retag in tags if retag.old != retag.new),
            added_columns=other.whole_columns(set(other.names) - set(after.names)),
            dropped_columns=self.whole_columns(set(self.names) - set(stay)),
            renames=tuple(Rename(old, new) for old, new in stay.items() if old != new),
        )

    def whole_columns(self, names: Collection[str]) -> tuple[WholeColumn, ...]:
        """These columns, as a patch holds those that it adds or drops."""
        self.require(*names)
        placed = enumerate(self.columns.items())
        return tuple(WholeColumn(name, at, cells) for at, (name, cells) in placed if name in names)

    def _rows_not_in(self, other: "Table") -> Rows | None:
        if np.array_equal(self.ids, other.ids):
            return None
        return self.removal(np.flatnonzero(~np.isin(self.ids, other.ids))).removed
