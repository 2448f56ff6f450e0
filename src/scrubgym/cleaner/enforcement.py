"""Carrying out the rules.

`missing` and `map` come before any repair, so that the detectors see what the user means. The
rest comes after the last repair, and is done afresh whenever the repaired table changes.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from unicodedata import normalize

import numpy as np
import polars as pl
from pydantic import InstanceOf

from scrubgym.cleaner.conversion import Dates, Doubtful, Numbers, Unreadable
from scrubgym.cleaner.habits import FileFacts
from scrubgym.cleaner.problems import REPEATS, Breach
from scrubgym.cleaner.rules import FileColumnRule, FileRules, OnError, SplitRule
from scrubgym.errors import Mistake
from scrubgym.ops import Effect, Op, Origin
from scrubgym.ops.cells import Replace, SetCells
from scrubgym.ops.columns import DropColumns, RenameColumns
from scrubgym.ops.rows import DropDuplicates
from scrubgym.ops.sql import Sql
from scrubgym.ops.text import trimmed
from scrubgym.table import Cell, Column, Patch, Table, WholeColumn
from scrubgym.table.column import NULL, Indices, Mask
from scrubgym.table.dates import form_order
from scrubgym.table.groups import repeats
from scrubgym.table.notation import NumberFormat
from scrubgym.table.numbers import read_quantity, with_decimals, write_number
from scrubgym.table.scalars import read_boolean
from scrubgym.wording import counted, cut, quote
from scrubgym.workbench import Applied
from scrubgym.workbench.draft import Layout

_QUERY = re.compile(r"(?i)\s*(?:select|from)\b[^;]*;?\s*")
_NO_DIGITS = re.compile("[eE][-+]?[0-9]+$|[^1-9]")


class _Given(Op):
    """An op whose patch has been worked out for the table at hand."""

    patch: InstanceOf[Patch]

    def effect(self, table: Table) -> Effect:
        return Effect(self.patch)


@dataclass
class Enforcement:
    """A table on its way through the rules. `steps` are the changes that they made."""

    table: Table
    rules: FileRules
    keep: Collection[str]
    """The columns whose cells may not change."""
    opaque: Collection[str] = ()
    """Those of `keep` that may still be dropped, since it was not the user who asked."""
    steps: list[Applied] = field(default_factory=list)
    breaches: list[Breach] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    error: str | None = None
    """Why the rules could not be carried out to the end."""

    def __post_init__(self) -> None:
        self.checked = self.table
        """The table as the checks leave it, before columns are dropped and renamed."""
        self.columns = dict(self.rules.columns)
        """Each column's rule, by the name that it has in `checked`."""
        self._keys = list(self.rules.keys)
        self._converters: dict[str, Dates | Numbers] = {}
        self._unread: dict[str, list[Breach]] = {}
        self._unsplit: dict[str, Indices] = {}

    def prepare(self) -> None:
        """The part that comes before the repairs."""
        for name in self.table.names:
            self._substitute(name)

    def finish(self, earlier: list[Applied], file: Callable[[], FileFacts]) -> None:
        """The part that comes after the repairs. `earlier` are those repairs."""
        for applied in earlier:
            self._follow(applied.effect.patch)
        try:
            self._transform(file)
            self._check()
            self.checked = self.table
            self._reshape()
        except Mistake as error:
            self.checked = self.table
            self.error = f"the rules cannot be carried out: {error}"

    def _transform(self, file: Callable[[], FileFacts]) -> None:
        known = set(self.table.names)
        for name, rule in self.columns.items():
            if rule.split and name in self.table.columns and name not in self.keep:
                self._split(name, rule.split)
        for name in self.table.names:
            if name not in known:
                self._substitute(name)
            self._convert(name, file)
        if self.rules.drop_duplicates:
            self._step(DropDuplicates(), "drop_duplicates")
        for number, statements in enumerate(self.rules.sql, 1):
            try:
                patch = self._step(Sql(statements=statements), "sql", f"step {number}")
            except Mistake as error:
                raise Mistake(f"SQL step {number} failed: {error}") from None
            if not patch and _QUERY.fullmatch(statements):
                self.notes.append(f"SQL step {number} is a query, and so changes nothing")
            self._follow(patch)
            self._convert_what_sql_wrote(patch, file)

    def _convert_what_sql_wrote(self, patch: Patch, file: Callable[[], FileFacts]) -> None:
        for column in patch.added_columns:
            self._substitute(column.name)
            self._convert(column.name, file)
        edited = {edit.column: edit.rows for edit in patch.edits}
        for name in self.table.names:
            if patch.added:
                edited[name] = np.union1d(edited.get(name, patch.added.ids), patch.added.ids)
            if name in edited and all(name != column.name for column in patch.added_columns):
                self._convert(name, file, edited[name])

    def _substitute(self, name: str) -> None:
        """`missing` and `map`, which see through padding and the way an accent is stored."""
        rule = self.columns.get(name, FileColumnRule())
        if markers := {_marker(text) for text in (*self.rules.missing, *rule.missing)}:
            mapped = {_bare(old) for old in rule.map}
            # Reading each value as a number is slow, so it must first have a marker's digits.
            digits = {_digits(marker) for marker in markers}
            alike = (value for value in self.table[name].values if _digits(value) in digits)
            found = (value for value in alike if _marker(value) in markers)
            blanks: dict[str, Cell] = {v: None for v in found if _bare(v) not in mapped}
            self._step(Replace(column=name, mapping=blanks), "missing")
        if rule.map:
            bare = {_bare(old): new for old, new in rule.map.items()}
            found = (value for value in self.table[name].values if _bare(value) in bare)
            mapping = {value: rule.map.get(value, bare[_bare(value)]) or None for value in found}
            self._step(Replace(column=name, mapping=mapping), "map")

    def _split(self, name: str, rule: SplitRule) -> None:
        """Puts a column's parts in new columns after it. A part with its name takes its place."""
        table, column = self.table, self.table[name]
        if taken := [part for part in rule.into if part != name and part in table.columns]:
            raise Mistake(f"two columns would be named {quote(taken[0])}")
        parts = rule.parts(pl.Series([trimmed(value) for value in column.values], dtype=pl.String))
        matched = column.spread([any(row) for row in parts.iter_rows()], True)
        edits, added = [], list[WholeColumn]()
        for part, texts in zip(rule.into, parts, strict=True):
            distinct = Column.of(texts.str.strip_chars().replace("", None))
            cells = Column.encoded(distinct.values, column.spread(distinct.codes, NULL))
            if part == name:
                edits.append(table.edit(name, np.flatnonzero(matched), cells.take(matched)))
            else:
                added.append(WholeColumn(part, table.names.index(name) + len(added) + 1, cells))
        patch = replace(Patch.of(*edits), added_columns=tuple(added))
        self._step(_Given(patch=patch), "split", lossless=True)
        self._unsplit[name] = table.ids[~matched]

    def _convert(
        self, name: str, file: Callable[[], FileFacts], rows: Indices | None = None
    ) -> None:
        """Writes a column in its type's format, and notes the cells that are not of the type.

        `rows` are cells that SQL wrote after the column was converted.
        """
        rule = self.columns.get(name)
        if not rule or not (rule.bounds or rule.holds not in (None, "text")):
            return
        table = self.table
        if rows is not None:
            table = Table({name: table[name].take(table.positions(rows))}, rows, table.next_id)
        if name in self.keep:
            rule = rule.model_copy(update={"type": rule.holds, "format": None})
        convert: Callable[[str], str] = _boolean
        if rule.holds != "boolean":
            converter = _converter(table[name], rule, name, file(), again=rows is not None)
            self._converters.setdefault(name, converter)
            convert = converter.convert
        mapping: dict[str, Cell] = {}
        refused: dict[tuple[str, bool], list[str]] = {}
        for value in table[name].values if rule.holds not in (None, "text") else ():
            try:
                if value.strip() and (new := convert(value)) != value:
                    mapping[value] = new
            except Unreadable as error:
                refused.setdefault((str(error), not isinstance(error, Doubtful)), []).append(value)
        unread = [
            b._replace(rows=np.setdiff1d(b.rows, table.ids)) for b in self._unread.get(name, ())
        ]
        for (reason, blankable), values in refused.items():
            unread.append(
                Breach("rule", (name,), reason, table.ids[table[name].holds(values)], blankable)
            )
        self._unread[name] = unread
        shortened = converter.shortened if rule.holds != "boolean" else []
        op = Replace.model_construct(column=name, mapping=mapping)
        kind = "format" if rule.format else "type"
        self._step(op, kind, rule.format or "", lossless=not shortened, on=table)
        if shortened:
            verb = "cut short" if rule.holds == "date" else "rounded"
            self.notes.append(
                f"the format of {quote(name)} {verb} {counted(len(shortened), 'value', ',')}, "
                f"such as {quote(shortened[0])} to {quote(mapping.get(shortened[0]))}"
            )

    def _check(self) -> None:
        for name, rule in self.columns.items():
            if rule.drop and name not in self.table.columns:
                continue
            on_error, column = rule.on_error or self.rules.on_error, self.table[name]
            breaches = [
                b._replace(columns=(name,), on_error=on_error) for b in self._breaches(name)
            ]
            blanked = [b for b in breaches if b.blankable and on_error == "blank"]
            for breach in blanked if name not in self.keep else ():
                cells = dict.fromkeys(breach.rows.tolist())
                self._step(SetCells(column=name, cells=cells), "on_error", breach.reason)
                breaches = [other for other in breaches if other is not breach]
            self.breaches += breaches
            blank = self.table[name].spread([not v.strip() for v in self.table[name].values], True)
            if rule.required and blank.any():
                rows = self.table.ids[blank]
                self.breaches.append(
                    Breach("rule", (name,), "required, but empty", rows, False, on_error)
                )
            if rule.unique and len(column.values) < len(column):
                self._check_key((name,), on_error, among=~blank)
        for key in filter(None, self._keys):
            self._check_key(key, self.rules.on_error, among=np.ones(len(self.table), dtype=bool))

    def _check_key(self, key: tuple[str, ...], on_error: OnError | None, among: Mask) -> None:
        at = repeats(self.table[name] for name in key)
        if len(rows := self.table.ids[at[among[at]]]):
            self.breaches.append(Breach("key", key, REPEATS, rows, on_error=on_error))

    def _breaches(self, name: str) -> Iterator[Breach]:
        """Each cell is blamed for the first rule that it breaks."""
        column, ids = self.table[name], self.table.ids
        unblamed = np.ones(len(ids), dtype=bool)
        tests = [(b.reason, np.isin(ids, b.rows), b.blankable) for b in self._unread.get(name, ())]
        if name in self._unsplit:
            tests.append(("cannot be split", np.isin(ids, self._unsplit[name]), False))
        rule, converter = self.columns[name], self._converters.get(name)
        for reason, values in _failing(column, rule, converter):
            tests.append((reason, column.holds(v for v in values if v.strip()), True))
        for reason, broken, blankable in tests:
            if (broken := broken & unblamed).any():
                unblamed &= ~broken
                yield Breach("rule", (name,), reason, ids[broken], blankable)

    def _reshape(self) -> None:
        present = {name: rule for name, rule in self.columns.items() if name in self.table.columns}
        kept = {*self.keep} - {*self.opaque}
        dropped = tuple(name for name, rule in present.items() if rule.drop and name not in kept)
        self._step(DropColumns(columns=dropped), "drop")
        mapping = {
            n: rule.rename for n, rule in present.items() if rule.rename and n not in dropped
        }
        self._step(RenameColumns(mapping=mapping), "rename", lossless=True)

    def _follow(self, patch: Patch) -> None:
        """Keeps each rule with its column through a patch that renames or drops columns."""
        if not (patch.renames or patch.dropped_columns):
            return
        named = [*self.columns, *(name for key in self._keys for name in key)]
        now = {old: new for new, old in patch.origins({name: name for name in named}).items()}

        def moved(by_name: Mapping[str, Any]) -> dict[str, Any]:
            return {now[name]: value for name, value in by_name.items() if name in now}

        self.columns, self._unread = moved(self.columns), moved(self._unread)
        self._converters, self._unsplit = moved(self._converters), moved(self._unsplit)
        whole = (key for key in self._keys if all(name in now for name in key))
        self._keys = [tuple(now[name] for name in key) for key in whole]

    def _step(
        self, op: Op, kind: str, reason: str = "", lossless: bool = False, on: Table | None = None
    ) -> Patch:
        """Runs an op on the table, or on a part of it, and leaves kept columns as they are."""
        patch = op.run(self.table if on is None else on).patch
        patch = replace(patch, edits=tuple(e for e in patch.edits if e.column not in self.keep))
        if patch:
            origin = Origin(author="rules", kind=f"rule_{kind}", reason=reason, lossless=lossless)
            layout = Layout(self.table.names, self.table.ids)
            op = op.model_copy(update={"origin": origin})
            self.steps.append(Applied(op, Effect(patch), layout=layout))
            self.table = self.table.apply(patch)
        return patch


def _converter(
    column: Column, rule: FileColumnRule, name: str, file: FileFacts, again: bool
) -> Dates | Numbers:
    """`again` says that the column is in its format already, and is to be read in that."""
    if rule.holds == "date":
        order = form_order(rule.format) if again and rule.format else rule.date_order
        return Dates(column, rule.format, order, name, file)
    form = NumberFormat.parse(rule.format) if rule.format else None
    # What SQL computes has a decimal point.
    mark = "." if again and form else rule.decimal
    return Numbers(column, form, mark, name, file, rule.holds == "integer", formatted=again)


def _boolean(value: str) -> str:
    if read_boolean(value) is None:
        raise Unreadable("not true or false")
    return value


def _failing(
    column: Column, rule: FileColumnRule, converter: Dates | Numbers | None
) -> Iterator[tuple[str, list[str]]]:
    """For each check of a rule, what is wrong and the distinct values of which that is so."""
    values = column.values
    if rule.allowed is not None:
        allowed = {normalize("NFC", value) for value in rule.allowed}
        yield "not an allowed value", [v for v in values if normalize("NFC", v) not in allowed]
    if converter and rule.bounds:
        # A value that can be read in two ways is in bounds if either reading is.
        measured: list[tuple[str, list[Any]]] = [(v, converter.measures(v)) for v in values]
        if (low := rule.earliest or rule.min) is not None:
            reason = f"below {write_number(low)}" if isinstance(low, float) else f"before {low}"
            yield reason, [value for value, m in measured if m and max(m) < low]
        if (high := rule.latest or rule.max) is not None:
            reason = f"above {write_number(high)}" if isinstance(high, float) else f"after {high}"
            yield reason, [value for value, m in measured if m and min(m) > high]
    if rule.pattern is not None:
        yield f"does not match {cut(rule.pattern, 60)}", _unmatched(values, rule.pattern)
    if (shortest := rule.min_length) is not None:
        yield f"shorter than {shortest}", [value for value in values if len(value) < shortest]
    if (longest := rule.max_length) is not None:
        yield f"longer than {longest}", [value for value in values if len(value) > longest]


def _unmatched(values: Collection[str], pattern: str) -> list[str]:
    texts = pl.Series(values, dtype=pl.String)
    return texts.filter(~texts.str.contains(f"^(?:{pattern})$")).to_list()


def _bare(text: str) -> str:
    return normalize("NFC", trimmed(text))


def _marker(text: str) -> str:
    """The same for `-999`, `-999.0` and `(999)`, since a marker takes its column's number form."""
    text = _bare(text)
    amount = read_quantity(text, ".") or read_quantity(text, ",")
    return with_decimals(amount.plain, 0) if amount and not amount.unit else text


def _digits(text: str) -> str:
    return _NO_DIGITS.sub("", text)
