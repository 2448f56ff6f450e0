"""What an op is, and how one is stored and loaded."""

import importlib
import pkgutil
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import (
    BaseModel,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    ValidationError,
)

from scrubgym import plugins
from scrubgym.errors import Mistake, explain
from scrubgym.table import Cell, Patch, Table
from scrubgym.table.column import Indices
from scrubgym.table.patch import Edit
from scrubgym.wording import quote

_TYPES: dict[str, type["Op"]] = {}


@dataclass(frozen=True)
class Effect:
    """A patch, and by column the ids of the rows that the op could not handle and left alone."""

    patch: Patch
    unhandled: Mapping[str, Indices] = field(default_factory=dict)


class Origin(BaseModel):
    """Who chose an op and why, and on which tables it may be replayed."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    author: str
    """`level`, `person`, `rules`, or an agent's name."""
    kind: str
    """That of the finding which suggested the op, or else the op's name."""
    reason: str = ""
    confidence: float | None = None
    """That of the finding, if there was one."""
    lossless: bool = False
    share: float | None = None
    """The part of its column's filled cells that it changed, if it rewrites values."""
    scope: Literal["any", "evidence", "table"] = "any"
    """Any table; only the cells for which a table has evidence; or only the op's own table."""

    @property
    def by_model(self) -> bool:
        return self.author not in ("level", "person", "rules", "recipe", "heuristic")


class Op(BaseModel):
    """A frozen, serialisable, fully parameterised repair: table in, patch out.

    A subclass that sets `name` can be loaded from a recipe and run from the workbench.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    name: ClassVar[str]
    recipe_only: ClassVar[bool] = False
    """Whether it is barred from the workbench's `run` command."""
    spare: tuple[Cell, ...] = ()
    """A row is left alone if the op would change or remove one of these texts in it."""
    origin: Origin | None = None
    """Set on the ops of a recipe. It has no part in what the op does."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "name" in cls.__dict__:
            _TYPES[cls.name] = cls

    @abstractmethod
    def effect(self, table: Table) -> Effect:
        """What the op does, before any value is spared."""

    def run(self, table: Table) -> Effect:
        effect = self.effect(table)
        return replace(effect, patch=self._spared(table, effect.patch)) if self.spare else effect

    def named_columns(self) -> tuple[str, ...]:
        """The columns that it names, whether to change them or only to read them."""
        return ()

    def sparing(self, *cells: Cell) -> Self:
        return self.model_copy(update={"spare": (*self.spare, *cells)})

    def dump(self) -> dict[str, Any]:
        """The JSON form that `load_op` reads."""
        stored = {"op": self.name, **self.model_dump(mode="json", exclude={"spare", "origin"})}
        if self.spare:
            stored["spare"] = list(self.spare)
        if self.origin:
            stored["origin"] = self.origin.model_dump(exclude_defaults=True)
        return stored

    def _spared(self, table: Table, patch: Patch) -> Patch:
        # A row is spared whole, or a move between two columns would be left half done.
        held = [edit.rows[edit.old.holds(self.spare)] for edit in patch.edits]
        rows = np.concatenate(held) if held else np.array([])
        edits = Patch.of(*(edit.only(~np.isin(edit.rows, rows)) for edit in patch.edits)).edits
        removed = patch.removed
        if removed:
            spared = np.any([column.holds(self.spare) for column in removed.columns], axis=0)
            removed = table.removal(table.positions(removed.ids[~spared])).removed
        return replace(patch, edits=edits, removed=removed)


class ColumnOp(Op):
    """An op that changes one column."""

    column: str

    def named_columns(self) -> tuple[str, ...]:
        return (self.column,)


class ValueOp(ColumnOp):
    """An op that rewrites each distinct value of a column, whatever its row."""

    @abstractmethod
    def rewrite(self, value: str) -> Cell:
        """The new text. Raises `ValueError` for a value that it cannot handle."""

    def effect(self, table: Table) -> Effect:
        column = table[self.column]
        rewritten: dict[str, Cell] = {}
        refused = []
        for value in column.values:
            try:
                if (new := self.rewrite(value)) != value:
                    rewritten[value] = new
            except ValueError:
                refused.append(value)
        at = np.flatnonzero(column.holds(rewritten))
        old = column.take(at)
        patch = Patch.of(Edit(self.column, table.ids[at], old, old.map(rewritten.__getitem__)))
        return Effect(patch, {self.column: table.ids[column.holds(refused)]} if refused else {})


@cache
def _import_built_in_ops() -> None:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"{__package__}.{module.name}")


def op_types() -> dict[str, type[Op]]:
    """Every op, by name."""
    _import_built_in_ops()
    return dict(sorted(_TYPES.items()))


def load_op(stored: object) -> Op:
    """The op that `Op.dump` wrote."""
    if isinstance(stored, Op):
        return stored
    if not isinstance(stored, Mapping):
        raise Mistake('an op is an object such as {"op": "fill", "column": "age", "value": "0"}')
    parameters = dict(stored)
    if (name := str(parameters.pop("op", ""))) not in op_types():
        # A plug-in's ops become known when its module is imported.
        plugins.load("ops")
        plugins.load("detectors")
    if name not in (types := op_types()):
        raise Mistake(f"unknown op {quote(name)}; the ops are {', '.join(types)}")
    try:
        return types[name].model_validate(parameters)
    except ValidationError as error:
        raise Mistake(f"{name}: {explain(error)}") from None


AnyOp = Annotated[Op, PlainValidator(load_op), PlainSerializer(Op.dump)]
"""The type of a Pydantic field that holds an op of any kind."""
