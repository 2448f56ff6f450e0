"""Typed columns to text and back. A cell that no op changed comes back as its own value."""

import datetime as dt
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from scrubgym.files import limits
from scrubgym.files.document import Document, checked_table, column_names, text_column, to_series
from scrubgym.files.revision import NEW_ROW, Revision
from scrubgym.files.values import VALUE_TYPES, ErrorValue, Numeral, as_text, as_type, main_type
from scrubgym.table import Column, Tag

_TAG_TYPES: dict[Tag, type] = {"integer": int, "number": float, "boolean": bool, "date": dt.date}
_LAST_DAY = 90_000_000
_PYTHON_DAYS = (-719_162, 2_932_896)  # The years 1 to 9999.
_REPAIRABLE = (str, Decimal, int, float, bool, dt.date, dt.datetime, dt.time)


def from_polars(frame: pl.DataFrame) -> Document:
    limits.check_shape(*frame.shape)
    return typed_document(frame.columns, frame.get_columns())


def typed_document(
    headers: Sequence[str], columns: Sequence[pl.Series | list[Any]], file_bytes: int | None = None
) -> Document:
    """The document of typed columns. One whose type Polars lacks is given as a list."""
    typed = dict(zip(column_names(headers), columns, strict=True))
    table = checked_table({name: _texts(values) for name, values in typed.items()}, file_bytes)
    opaque = frozenset(name for name, values in typed.items() if python_type(values) is None)
    return Document(table, tuple(headers), np.arange(1, len(table) + 1), typed=typed, opaque=opaque)


def python_type(values: pl.Series | Sequence[Any]) -> type | None:
    """The type that a repaired cell of the column takes, if it can be repaired."""
    if not isinstance(values, pl.Series):
        kind = main_type(values)
        return next((known for known in kind.__mro__ if known in _REPAIRABLE), None)
    kind = str if values.dtype == pl.Null else values.dtype.to_python()
    return kind if kind in _REPAIRABLE else None


def _texts(series: pl.Series | list[Any]) -> Column:
    if isinstance(series, list):
        return Column.of(map(as_text, series))
    kind = python_type(series)
    if kind is None:
        return Column.of(map(as_text, series.to_list()))
    if (days := _days(series)) is not None and (endless := days.abs() > _LAST_DAY).any():
        # This is how databases store `infinity`, which Polars cannot print.
        ends = endless.arg_true()
        words = Column.of("infinity" if day > 0 else "-infinity" for day in days.gather(ends))
        return _texts(series.clone().scatter(ends, None)).put(ends.to_numpy(), words)
    if kind is float:
        texts = series.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        column = text_column(texts)
        if texts.str.contains("e", literal=True).any():
            return column.map(lambda text: as_text(float(text)) if "e" in text else text)
        return column
    if isinstance(series.dtype, pl.Datetime):
        zone = "%:z" if series.dtype.time_zone else ""
        return text_column(series.dt.to_string(f"%Y-%m-%d %H:%M:%S%.f{zone}"))
    if kind is dt.time:
        return text_column(series.dt.to_string("%H:%M:%S%.f"))
    return text_column(series.cast(pl.String))


def _days(series: pl.Series) -> pl.Series | None:
    """For dates and datetimes, the days since 1970."""
    if series.dtype not in (pl.Date, pl.Datetime):
        return None
    per_second = {"ms": 10**3, "us": 10**6, "ns": 10**9}.get(getattr(series.dtype, "time_unit", ""))
    return series.to_physical().cast(pl.Int64) // (86_400 * per_second if per_second else 1)


def to_polars(revision: Revision) -> tuple[pl.DataFrame, list[str]]:
    """Returns the table as a frame, and a note for each type that gave way."""
    columns, notes = [], []
    for name, header in zip(revision.table.names, revision.distinct_headers(), strict=True):
        series, source = typed_series(revision, name), revision.source(name)
        if isinstance(source, pl.Series) and series.dtype != source.dtype:
            notes += [gave_way(name, source.dtype, series.dtype)] * (name not in revision.types)
        columns.append(series.alias(header))
    return pl.DataFrame(columns), [*notes, *revision.type_notes()]


def gave_way(name: str, old_type: object, new_type: object) -> str:
    return f"{name} no longer fits {old_type}, and is now {new_type}"


def typed_series(revision: Revision, name: str) -> pl.Series:
    """A column in the type that is asked for, or else in its source's, or else as text."""
    series = _in_source_type(revision, name)
    wanted = revision.types.get(name)
    if wanted is None or python_type(series) in VALUE_TYPES[wanted.type]:
        return series
    converted = declared_series(revision, name)
    return series if converted is None else converted


def declared_series(revision: Revision, name: str) -> pl.Series | None:
    """A column in the type that is asked for, if every cell is of it."""
    column, tag = revision.table[name], revision.types[name].type
    if tag == "text":
        return to_series("", column)
    return _series_of(revision.converted(name), column, _TAG_TYPES[tag])


def _in_source_type(revision: Revision, name: str) -> pl.Series:
    column, source = revision.table[name], revision.source(name)
    if source is None or (isinstance(source, pl.Series) and column.tag != "text"):
        kind = _TAG_TYPES.get(column.tag, str)
        if source is None or python_type(source) is str:
            return _cast(column, kind)
    if not isinstance(source, pl.Series):
        return _cast(column, int if (kind := main_type(source)) is Numeral else kind)
    order, changed = revision.source_rows.copy(), revision.changed(name)
    if not len(changed):
        return source.gather(order)
    kind, cells = python_type(source) or str, column.take(changed)
    new = _fitted([as_type(text, kind) for text in cells.values], source.dtype)
    if new is None:
        return _cast(column, kind)
    order[changed] = len(source) + np.arange(len(changed))
    return source.clone().append(new.gather(cells.codes)).gather(order)


def _cast(column: Column, kind: type) -> pl.Series:
    """The column in this type, or as fractions where whole numbers do not do, or else as text."""
    if issubclass(kind, str):
        return to_series("", column)
    series = _series_of([as_type(text, kind) for text in column.values], column, kind)
    return to_series("", column) if series is None else series


def _series_of(values: list[Any], column: Column, usual: type) -> pl.Series | None:
    """Takes a value for each distinct text, and returns the cells, if one type holds them all."""
    kinds = set(map(type, values)) or {usual}
    if kinds == {Numeral} or kinds == {int, float}:
        floats = [as_type(as_text(value), float) for value in values]
        exact = all(isinstance(value, float) for value in floats)
        values = floats if exact else [Decimal(str(value)) for value in values]
    elif kinds == {dt.date, dt.datetime}:
        values = [dt.datetime.fromisoformat(value.isoformat()) for value in values]
    elif len(kinds) > 1 or str in kinds:
        return None
    if any(getattr(value, "tzinfo", None) for value in values):
        if not all(isinstance(value, dt.datetime) and value.tzinfo for value in values):
            return None
        values = [value.astimezone(dt.UTC) for value in values]  # Polars has no fixed offsets.
    # Left to itself, Polars would give no values no type, and large integers one that few read.
    series = _fitted(values, kinds.pop() if kinds == {int} or not values else None)
    return None if series is None else series.gather(column.codes)


def _fitted(values: list[Any], dtype: Any) -> pl.Series | None:
    """The values and then a null, for the code of an empty cell, if the type holds them."""
    textual = dtype in (pl.String, pl.Categorical, pl.Enum)
    if not textual and any(isinstance(value, str) for value in values):
        return None
    try:
        series = pl.Series([*values, None], dtype=dtype)
    except (TypeError, ValueError, OverflowError, RuntimeError, pl.exceptions.PolarsError):
        return None
    return series if series.dtype.is_float() or series.to_list()[:-1] == values else None


def python_values(revision: Revision, name: str) -> list[Any]:
    """A column's cells, each in its own type, for a format that types cell by cell."""
    source, column = revision.source(name), revision.table[name]
    values: list[Any]
    if source is None or isinstance(source, pl.Series):
        series = _in_source_type(revision, name)
        if python_type(series) is str:  # The column holds each text once, however often it recurs.
            values = column.cells()
            for at in (series.cast(pl.String) == "").arg_true():
                values[at] = ""
        elif (days := _days(series)) is not None and not days.is_between(*_PYTHON_DAYS).all():
            values = column.cells()
        else:
            values = series.to_list()
    else:
        rows = revision.source_rows.tolist()
        values = [None if row == NEW_ROW else source[row] for row in rows]
        if len(changed := revision.changed(name)):
            kind = _TAG_TYPES.get(column.tag) or main_type(source)
            for at in changed.tolist():
                values[at] = as_type(column[at], kind)
    if wanted := revision.types.get(name):
        settled = (*VALUE_TYPES[wanted.type], ErrorValue)
        for at, code in enumerate(column.codes.tolist()):
            if code >= 0 and type(values[at]) not in settled:
                value = revision.converted(name)[code]
                if type(value) is not str or wanted.type == "text":
                    values[at] = value
    return values
