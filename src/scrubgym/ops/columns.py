"""Ops that drop or rename whole columns."""

from collections import Counter
from typing import ClassVar

from scrubgym.errors import Mistake
from scrubgym.ops.base import Effect, Op
from scrubgym.table import Patch, Rename, Table
from scrubgym.wording import quote


class DropColumns(Op):
    """Removes columns. At least one must remain."""

    name: ClassVar[str] = "drop_columns"
    recipe_only: ClassVar[bool] = True
    columns: tuple[str, ...]

    def named_columns(self) -> tuple[str, ...]:
        return self.columns

    def effect(self, table: Table) -> Effect:
        dropped = table.whole_columns(self.columns)
        if len(dropped) == len(table.names):
            raise Mistake("a table needs at least one column")
        return Effect(Patch(dropped_columns=dropped))


class RenameColumns(Op):
    """Renames columns, from old name to new, all at once: so two may exchange their names."""

    name: ClassVar[str] = "rename_columns"
    recipe_only: ClassVar[bool] = True
    mapping: dict[str, str]

    def named_columns(self) -> tuple[str, ...]:
        return tuple(self.mapping)

    def effect(self, table: Table) -> Effect:
        table.require(*self.mapping)
        names = Counter(self.mapping.get(name, name) for name in table.names)
        if repeated := [name for name, count in names.items() if count > 1]:
            raise Mistake(f"two columns would be named {quote(repeated[0])}")
        renames = (Rename(old, new) for old, new in self.mapping.items() if old != new)
        return Effect(Patch(renames=tuple(renames)))
