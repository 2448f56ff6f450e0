"""What a user declares about a file: what its columns hold, and what should become of them."""

import json
import math
import os
import re
import tomllib
from collections import Counter
from collections.abc import Mapping
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from unicodedata import normalize

import polars as pl
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    ValidationError,
    model_serializer,
    model_validator,
)

from scrubgym.cleaner.table_schema import from_table_schema, is_table_schema
from scrubgym.errors import ScrubgymError, invalid
from scrubgym.files import limits
from scrubgym.files.decode import decode
from scrubgym.files.document import plain_name
from scrubgym.table import ColumnRule, Rules, Table, Tag
from scrubgym.table.dates import check_form
from scrubgym.table.notation import NumberFormat
from scrubgym.table.numbers import DecimalMark
from scrubgym.wording import quote

OnError = Literal["report", "blank", "fail"]

_DATE_BOUNDS = {"min": "earliest", "max": "latest"}
_SHORTHANDS = {"%F": "%Y-%m-%d", "%D": "%m/%d/%y", "%T": "%H:%M:%S", "%R": "%H:%M"}
_INTERNAL = ("epoch", *_DATE_BOUNDS.values())


def _text(value: object) -> object:
    """TOML reads an unquoted `1`, `true` or `2024-05-02` as a typed value, and a cell is text."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Mapping):
        raise ValueError('give a text; a key with a dot needs quotes, as in { "1.5" = "x" }')
    return str(value) if isinstance(value, int | float | date) else value


def _several(value: object) -> object:
    return value if isinstance(value, list | tuple | set | frozenset) else [value]


def _bound(value: object) -> object:
    """A day, a number or, for Pydantic to refuse, whatever else it is."""
    if isinstance(value, str):
        try:
            return float(value)
        except ValueError:
            try:
                value = datetime.fromisoformat(value)
            except ValueError:
                raise ValueError("a bound is a number, or a date such as 2024-05-02") from None
    return value.date() if isinstance(value, datetime) else value


def _with_known_entries(model: type[BaseModel], given: object) -> object:
    """Names the entries that a part of a rules file may have, if it has another."""
    known = [name for name in model.model_fields if name not in _INTERNAL]
    for entry in given if isinstance(given, Mapping) else ():
        if entry not in known:
            raise ValueError(f"unknown entry {quote(str(entry))}; use {', '.join(known)}")
    return given


def _split(given: object) -> object:
    if not isinstance(given, Mapping | SplitRule):
        raise ValueError('write it as split = { by = ", ", into = ["last", "first"] }')
    return _with_known_entries(SplitRule, given)


def _spelt_out(form: str) -> str:
    """With the fields for which a shorthand of `strftime` stands."""
    return re.sub("%.", lambda field: _SHORTHANDS.get(field[0], field[0]), form)


def _regular(pattern: str) -> str:
    """Patterns run on Polars' engine, whose time is linear in the text whatever the pattern."""
    try:
        pl.Series([""]).str.contains(pattern)
    except pl.exceptions.PolarsError as error:
        cause = str(error).partition("\nerror: ")[2].partition("\n")[0] or "it is too large"
        raise ValueError(f"not a usable regular expression: {cause}") from None
    return pattern


Text = Annotated[str, BeforeValidator(_text)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_several)]
ColumnName = Annotated[Text, AfterValidator(plain_name), Field(min_length=1)]
Pattern = Annotated[str, AfterValidator(_regular)]


class SplitRule(BaseModel):
    """New columns from the parts between separators, or from the groups of a pattern."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    into: tuple[ColumnName, ...] = Field(min_length=1)
    by: str | None = Field(default=None, min_length=1)
    pattern: Pattern | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if (self.by is None) == (self.pattern is None):
            raise ValueError("give either `by` or `pattern`")
        if len(set(self.into)) < len(self.into):
            raise ValueError("the names of `into` must differ")
        if self.parts(pl.Series([""])).width != len(self.into):
            raise ValueError("the pattern needs one group for each name of `into`")
        return self

    def parts(self, texts: pl.Series) -> pl.DataFrame:
        """A column for each part. The last takes all that follows the separator before it."""
        if self.by:
            return texts.str.splitn(self.by, len(self.into)).struct.unnest()
        return texts.str.extract_groups(f"^(?:{self.pattern})$").struct.unnest()


class FileColumnRule(ColumnRule):
    """One `[columns.NAME]` of a rules file. docs/rules.md describes each field."""

    format: Annotated[str, AfterValidator(_spelt_out)] | None = None
    decimal: DecimalMark | None = None
    missing: Texts = ()
    map: Mapping[Text, Text | None] = {}
    split: Annotated[SplitRule, BeforeValidator(_split)] | None = None
    allowed: Texts | None = None
    earliest: date | None = None
    latest: date | None = None
    """A file's `min` and `max` where those are dates, since the detectors take only numbers."""
    pattern: Pattern | None = None
    min_length: int | None = Field(default=None, ge=0)
    max_length: int | None = Field(default=None, ge=0)
    required: bool = False
    unique: bool = False
    on_error: OnError | None = None
    rename: ColumnName | None = None
    drop: bool = False

    @model_validator(mode="before")
    @classmethod
    def _with_date_bounds(cls, given: object) -> object:
        if isinstance(given, ColumnRule) and not isinstance(given, FileColumnRule):
            given = given.model_dump(include=set(ColumnRule.model_fields))
        if not isinstance(given := _with_known_entries(cls, given), Mapping):
            return given
        entries = dict(given)
        for name, for_dates in _DATE_BOUNDS.items():
            if (bound := _bound(entries.pop(name, None))) is not None:
                entries[for_dates if isinstance(bound, date) else name] = bound
        return entries

    @model_serializer(mode="wrap")
    def _as_declared(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        entries: dict[str, Any] = dump(self)
        for name, for_dates in _DATE_BOUNDS.items():
            if day := entries.pop(for_dates, None):
                entries[name] = day
        return entries

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if any(isinstance(bound, date) != (self.holds == "date") for bound in self.bounds):
            raise ValueError("the bounds of dates must be dates, and others must be numbers")
        numbers = [b.toordinal() if isinstance(b, date) else b for b in self.bounds]
        if not all(math.isfinite(number) for number in numbers) or numbers != sorted(numbers):
            raise ValueError("min and max must be finite, and in that order")
        if self.format is None:
            return self
        if self.holds == "date":
            check_form(self.format)
        elif self.holds not in ("integer", "number") or not NumberFormat.parse(self.format):
            raise ValueError(
                "a format is for dates, such as %Y-%m-%d, or for numbers, such as #,##0.00"
            )
        return self

    @property
    def bounds(self) -> list[float | date]:
        return [b for b in (self.min, self.max, self.earliest, self.latest) if b is not None]

    @property
    def holds(self) -> Tag | None:
        """The declared type, or the one that the format or a bound on dates implies."""
        if self.type:
            return self.type
        if self.format is not None:
            is_date = "%" in self.format and not NumberFormat.parse(self.format)
            return "date" if is_date else "number"
        return "date" if self.earliest or self.latest else None

    def for_detectors(self) -> ColumnRule:
        """The plain rule, with the type that is only implied."""
        shared = {name: getattr(self, name) for name in ColumnRule.model_fields}
        return ColumnRule.model_validate(shared | {"type": self.holds})


def _key(value: object) -> object:
    if isinstance(value, str):
        raise ValueError('a key is a list of columns, as in keys = [["order", "line"]]')
    return value


class FileRules(Rules):
    """A whole rules file."""

    columns: Mapping[ColumnName, FileColumnRule] = {}
    keys: tuple[Annotated[tuple[ColumnName, ...], BeforeValidator(_key)], ...] = ()
    missing: Texts = ()
    drop_duplicates: bool = False
    sql: Texts = ()
    on_error: OnError | None = None

    @model_validator(mode="before")
    @classmethod
    def _has_known_entries(cls, given: object) -> object:
        return _with_known_entries(cls, given)

    def of(self, column: str) -> FileColumnRule:
        return self.columns.get(column, _NO_RULE)

    def with_rule(self, column: str, rule: FileColumnRule) -> "FileRules":
        """These rules with another for one column. An empty rule removes the column's."""
        columns = {name: r for name, r in {**self.columns, column: rule}.items() if r != _NO_RULE}
        return self.model_copy(update={"columns": columns})

    def for_detectors(self, epoch: date) -> Rules:
        """The plain rules, which are all that the detectors and an agent are shown."""
        plain = {name: rule.for_detectors() for name, rule in self.columns.items()}
        columns = {name: rule for name, rule in plain.items() if rule != ColumnRule()}
        return Rules(columns=columns, keys=self.keys, epoch=epoch)

    def needed_columns(self) -> list[str]:
        """The columns that are named, less those that a split makes."""
        made = {part for name in self.columns for part in self._new_parts(name)}
        named = [*self.columns, *(name for key in self.keys for name in key)]
        return [name for name in dict.fromkeys(named) if name not in made]

    def fitted(self, table: Table) -> "FileRules":
        """The rules with `allowed` in the table's own spelling, where the two look the same.

        Raises if they name a column that the table lacks, unless a SQL step may yet add it.
        """
        if not self.sql:
            table.require(*self.needed_columns())
            names = [*table.names, *(part for n in self.columns for part in self._new_parts(n))]
            final = [self.of(name).rename or name for name in names if not self.of(name).drop]
            if repeated := [n for group in (names, final) for n in _repeated(group)]:
                raise ScrubgymError(f"by the rules, two columns are named {quote(repeated[0])}")
            if not final:
                raise ScrubgymError("the rules drop every column")
        columns = dict(self.columns)
        for name, rule in columns.items():
            if rule.allowed and (column := table.columns.get(name)) is not None:
                by_count = (column.values[at] for at in column.counts.argsort().tolist())
                spelt = {normalize("NFC", value): value for value in by_count}
                allowed = tuple(spelt.get(normalize("NFC", value), value) for value in rule.allowed)
                columns[name] = rule.model_copy(update={"allowed": allowed})
        return self.model_copy(update={"columns": columns})

    def _new_parts(self, name: str) -> list[str]:
        split = self.of(name).split
        return [part for part in (split.into if split else ()) if part != name]


_NO_RULE = FileColumnRule()

RulesSource = Rules | Mapping[str, Any] | str | os.PathLike[str] | None


def _repeated(names: list[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def read_settings_file(path: Path, what: str, language: Literal["TOML", "JSON"] = "TOML") -> Any:
    """The content of a file. It is taken for JSON if it is named so, or opens with `{`."""
    try:
        limits.FILE_BYTES.check(path.stat().st_size)
        text = decode(path.read_bytes()).text
        if path.suffix.lower() == ".json" or text.lstrip().startswith("{"):
            language = "JSON"
        if text.strip():
            return tomllib.loads(text) if language == "TOML" else json.loads(text)
        fault = "it is empty"
    except OSError as error:
        fault = str(error.strerror)
    except (ValueError, RecursionError) as error:
        fault = f"it is not valid {language} ({error})"
    except ScrubgymError:
        fault = "it is not a text file of a usable size"
    raise ScrubgymError(f"cannot read the {what} {path}: {fault}")


def load_rules(source: RulesSource) -> tuple[FileRules, list[str]]:
    """The rules of a file, a mapping or a Table Schema, and notes on what is not enforced."""
    declared: Any = {} if source is None else source
    if isinstance(source, str | os.PathLike):
        declared = read_settings_file(Path(source), "rules")
    elif isinstance(source, Rules) and not isinstance(source, FileRules):
        declared = {"columns": dict(source.columns), "keys": source.keys}
    notes: list[str] = []
    try:
        if is_table_schema(declared):
            declared, notes = from_table_schema(declared)
        return FileRules.model_validate(declared), notes
    except ValidationError as error:
        raise ScrubgymError(f"the rules are not valid: {invalid(error)}") from None


def load_column_rule(source: object) -> FileColumnRule:
    """One column's rule, from a model, from its part of a rules file, or empty from None."""
    try:
        return FileColumnRule.model_validate(source or {})
    except ValidationError as error:
        raise ScrubgymError(f"the rule is not valid: {invalid(error)}") from None
