"""The recipe: how a file was read, its rules and repairs, and what the next is expected to hold."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, PrivateAttr, ValidationError

from scrubgym.cleaner.bench import FileBench
from scrubgym.cleaner.drift import DriftProfile, profile_of
from scrubgym.cleaner.habits import Habits, ValueKind, content_of, habits_of
from scrubgym.cleaner.rejections import Rejection, rejections_of
from scrubgym.cleaner.rules import FileRules, read_settings_file
from scrubgym.detect import Kind
from scrubgym.errors import Mistake, ScrubgymError, explain
from scrubgym.files import ReadSettings
from scrubgym.ops import AnyOp, Op, ValueOp
from scrubgym.ops.arithmetic import Compute
from scrubgym.ops.cells import Replace, SetCells
from scrubgym.ops.dates import FormatDates
from scrubgym.ops.fields import Split, Swap
from scrubgym.ops.lookup import Lookup
from scrubgym.ops.numbers import FormatNumbers, NumberOp
from scrubgym.ops.rows import AddRows, DropDuplicates, DropRows
from scrubgym.ops.text import BlankMarkers, Decode, Respell, Trim
from scrubgym.table import Column, Table
from scrubgym.table.dates import date_order, readings
from scrubgym.table.notation import notation_of
from scrubgym.table.numbers import plain_number, read_number
from scrubgym.table.texts import folded
from scrubgym.workbench import Applied

VERSION = 2

_ROW_KINDS = (
    *(Kind.DEPENDENCY, Kind.DERIVABLE, Kind.SOURCE_CONFLICT),
    *(Kind.MISPLACED, Kind.DUPLICATE, Kind.UNIT_MIX),
)
_ROW_OPS = (Lookup, Swap, Split, Compute, NumberOp, DropDuplicates)
_SAMPLED = 200
_MOST_SPELLINGS = 500


class Recipe(BaseModel):
    """docs/replay.md describes each field. Version 1 has only those up to `ops`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal["scrubgym-recipe"] = "scrubgym-recipe"
    version: int = VERSION
    read: ReadSettings
    """Only what the user gave. What was found is found afresh, as the next file may differ."""
    table: str
    """The hash of the table that it was made on. Ops that name rows fit no other."""
    columns: dict[str, ValueKind]
    ops: tuple[AnyOp, ...]
    rules: FileRules = FileRules()
    trim: tuple[str, ...] = ()
    rejected: tuple[Rejection, ...] = ()
    typed: bool = False
    separator: str | None = None
    habits: dict[str, Habits] = {}
    profiles: dict[str, DriftProfile] = {}

    _path: Path | None = PrivateAttr(default=None)

    def __eq__(self, other: object) -> bool:
        """The file that a recipe was loaded from is no part of it."""
        return isinstance(other, Recipe) and vars(self) == vars(other)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Recipe":
        stored = read_settings_file(Path(path), "recipe", "JSON")
        if not isinstance(stored, dict) or stored.get("format") != "scrubgym-recipe":
            raise ScrubgymError(f"{path} is not a recipe; `scrubgym clean` writes one")
        if stored.get("version") not in range(1, VERSION + 1):
            raise ScrubgymError(
                f"{path} has recipe version {stored.get('version')!r}, "
                f"and this scrubgym reads versions 1 to {VERSION}"
            )
        try:
            recipe = cls.model_validate(stored)
        except (ValidationError, ScrubgymError) as error:
            fault = explain(error) if isinstance(error, ValidationError) else error
            raise ScrubgymError(f"the recipe {path} is not valid: {fault}") from None
        recipe._path = Path(path).absolute()
        return recipe

    @property
    def path(self) -> Path | None:
        """The file that it was loaded from, which no output may replace."""
        return self._path

    def to_json(self) -> str:
        stored = {"format": self.format, "version": self.version}
        stored |= self.model_dump(mode="json", exclude_defaults=True)
        return json.dumps(stored, indent=2, ensure_ascii=False) + "\n"


def recipe_of(
    bench: FileBench, read: ReadSettings, separator: str | None, trims: bool, typed: bool
) -> Recipe:
    """The recipe of all that has been decided. `trims` says that padding is to be removed."""
    table, outcome = bench.original, bench.outcome
    habits = {name: habits_of(column) for name, column in table.columns.items()}
    dropped = {name for name, rule in outcome.columns.items() if rule.drop}
    # Where a column was padded, what was decided about that is among the ops or the rejections.
    unpadded = (n for n, c in table.columns.items() if (*map(str.strip, c.values),) == c.values)
    return Recipe(
        read=read,
        table=bench.input.digest,
        columns={name: content_of(column) for name, column in bench.input.columns.items()},
        ops=tuple(_general_ops(bench)),
        rules=bench.file_rules,
        trim=tuple(name for name in unpadded if trims and name not in bench.keep),
        rejected=(*bench.precedent.rejections, *rejections_of(bench.history)),
        typed=typed,
        separator=separator,
        habits={**bench.precedent.habits, **{n: h for n, h in habits.items() if h != Habits()}},
        profiles={n: profile_of(c) for n, c in outcome.checked.columns.items() if n not in dropped},
    )


def names_rows(op: Op) -> bool:
    """Whether an op is of a type that names rows by id."""
    return isinstance(op, SetCells | DropRows | AddRows)


def _general_ops(bench: FileBench) -> Iterator[Op]:
    """The ops of the decisions, each with its origin, in as general a form as gives this result."""
    table = bench.original
    for applied in (decision.applied for decision in bench.history if decision.applied):
        after = table.apply(applied.effect.patch)
        if applied.op.origin and not applied.author:
            yield applied.op
        elif applied.effect.patch:
            op, origin = applied.op, {"scope": _scope(applied, table)}
            if applied.kind == Kind.DUPLICATE:  # Its reason names rows of this table.
                origin["reason"] = applied.reason
            if applied.finding and origin["scope"] == "any" and isinstance(op, Replace):
                op = _widened(op, applied, table[op.column], after[op.column], bench) or op
            measured = {"share": round(share, 4)} if (share := share_of(applied, table)) else {}
            stored = applied.origin.model_copy(update=origin | measured)
            yield op.model_copy(update={"origin": stored})
        table = after


def share_of(applied: Applied, table: Table) -> float | None:
    """The part of its column's filled cells that an op on values changes."""
    if not isinstance(applied.op, ValueOp):
        return None
    return applied.effect.patch.cells_changed / max(int(table[applied.op.column].counts.sum()), 1)


def _scope(applied: Applied, table: Table) -> str:
    op, finding = applied.op, applied.finding
    if names_rows(op) or (finding and finding.kind == Kind.IMPOSSIBLE):
        return "table"
    if finding and (finding.kind in _ROW_KINDS or isinstance(op, _ROW_OPS)):
        return "evidence"
    if not isinstance(op, ValueOp | Replace):
        return "table" if _depends_on_ids(applied, table) else "any"
    # A misspelt word is as wrong in any row, but a number that was wrong in one is right in others.
    if finding and not finding.lossless and finding.kind != Kind.DISGUISED_NULL:
        old = (value for edit in applied.effect.patch.edits for value in edit.old.values)
        if any(plain_number(value) is not None for value in old):
            return "evidence"
    return "any"


def _depends_on_ids(applied: Applied, table: Table) -> bool:
    """Whether an op, such as SQL with `_row = 7`, gives another table once rows have other ids."""
    shift = 2 * table.next_id + 1
    shifted = replace(table, ids=table.ids + shift, next_id=table.next_id + shift)
    try:
        result = shifted.apply(applied.op.run(shifted).patch)
    except Mistake:
        return True
    return result.digest != table.apply(applied.effect.patch).digest


def _widened(
    op: Replace, applied: Applied, before: Column, after: Column, bench: FileBench
) -> ValueOp | None:
    """An op that also fits unseen values, and that leaves this column as the mapping does.

    It may spare values that were repaired later or rejected. If it would have to spare one that
    was left alone, then the detectors told two kinds of value apart and it would not.
    """
    [edit] = applied.effect.patch.edits
    mapping = {old: op.mapping[old] for old in edit.old.values}
    refused = (d.rejected.effect.patch.edits for d in bench.history if d.rejected)
    rejected = {
        v for edits in refused for e in edits if e.column == op.column for v in e.old.values
    }
    left = bench.table.columns.get(op.column, after).index
    for candidate in _candidates(op.column, edit.old, edit.new, before, after):
        if all(_rewritten(candidate, old) == new for old, new in mapping.items()):
            spare = [v for v in before.values if v not in mapping and _rewritten(candidate, v) != v]
            if not any(value in left and value not in rejected for value in spare):
                return candidate.sparing(*spare)
    return None


def _candidates(
    name: str, old: Column, new: Column, before: Column, after: Column
) -> Iterator[ValueOp]:
    yield Trim(column=name)
    yield Trim(column=name, inner=True)
    if not new.values:
        yield BlankMarkers(column=name, markers=old.values)
        return
    yield Decode(column=name)
    if len(after.values) <= _MOST_SPELLINGS:
        spellings = Counter(map(folded, after.values))
        sole = (value for value in after.values if spellings[folded(value)] == 1)
        yield Respell(column=name, spellings=tuple(dict.fromkeys((*sole, *new.values))))
    sample = after.values[:: len(after.values) // _SAMPLED + 1]
    if readings(new.values[0]):
        forms = Counter(reading.form for value in sample for reading in readings(value))
        for form, _ in forms.most_common(3):
            yield FormatDates(column=name, form=form, order=date_order(before))
    elif notation := notation_of(sample):
        units = {found.unit for value in old.values if (found := read_number(value)) and found.unit}
        marks = notation.model_dump(include={"decimal", "thousands", "prefix", "suffix"})
        for decimals in (notation.padded, None):
            yield FormatNumbers(column=name, units=tuple(sorted(units)), decimals=decimals, **marks)


def _rewritten(op: ValueOp, value: str) -> str | None:
    try:
        return op.rewrite(value)
    except ValueError:
        return value
