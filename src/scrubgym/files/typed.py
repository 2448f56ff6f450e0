"""Typed columns to text and back. A cell that no op changed comes back as its own value."""

import datetime as dt
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import polars as pl

from scrubgym.files import limits
from scrubgym.files.document import Document, column_names, text_column
from scrubgym.files.values import Numeral, as_text, as_type, main_type
from scrubgym.table import Column, Table, Tag
from scrubgym.table.frames import to_series

_TAG_TYPES: dict[Tag, type] = {"integer": int, "number": float, "boolean": bool, "date": dt.date}
_DTYPES: dict[type, pl.DataType] = {
    int: pl.Int64(),
    float: pl.Float64(),
    bool: pl.Boolean(),
    dt.date: pl.Date(),
    dt.datetime: pl.Datetime(),
    dt.time: pl.Time(),
}


def from_polars(frame: pl.DataFrame) -> Document:
    limits.check_shape(*frame.shape)
    typed = dict(zip(column_names(frame.columns), frame, strict=True))
    table = Table.of({name: _texts(name, series) for name, series in typed.items()})
    opaque = frozenset(name for name, series in typed.items() if _python_type(series) is None)
    places = np.arange(1, len(frame) + 1)
    return Document(table, tuple(frame.columns), places, typed=typed, opaque=opaque)


def _python_type(series: pl.Series) -> type | None:
    """The type that a repaired cell of the series takes, if it can be repaired."""
    kind = str if series.dtype == pl.Null else series.dtype.to_python()
    return kind if kind in (str, Decimal, *_DTYPES) else None


def _texts(name: str, series: pl.Series) -> Column:
    kind = _python_type(series)
    if kind is None:
        return Column.of(map(as_text, series.to_list()))
    if kind is float:
        texts = series.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        column = text_column(name, texts)
        if texts.str.contains("e", literal=True).any():
            return column.map(lambda text: as_text(float(text)) if "e" in text else text)
        return column
    if isinstance(series.dtype, pl.Datetime):
        zone = "%:z" if series.dtype.time_zone else ""
        return text_column(name, series.dt.to_string(f"%Y-%m-%d %H:%M:%S%.f{zone}"))
    if kind is dt.time:
        return text_column(name, series.dt.to_string("%H:%M:%S%.f"))
    return text_column(name, series.cast(pl.String))


def to_polars(document: Document, table: Table) -> tuple[pl.DataFrame, list[str]]:
    """A later state of the document's table as a frame, and a note for each type that gave way."""
    columns, notes = [], []
    distinct = len(set(document.headers)) == len(table.names) and document.settings.header_row != 0
    for name, header in zip(table.names, document.headers, strict=True):
        series, source = _series(document, table, name), document.typed.get(name)
        if isinstance(source, pl.Series) and series.dtype != source.dtype:
            notes.append(f"{name} no longer fits {source.dtype}, and is now {series.dtype}")
        columns.append(series.alias(header if distinct and header else name))
    return pl.DataFrame(columns), notes


def _series(document: Document, table: Table, name: str) -> pl.Series:
    column, source = table[name], document.typed.get(name)
    if source is None or (isinstance(source, pl.Series) and column.tag != "text"):
        kind = _TAG_TYPES.get(column.tag, str)
        if source is None or _python_type(source) is str:
            return _cast(column, kind)
    if not isinstance(source, pl.Series):
        return _cast(column, int if (kind := main_type(source)) is Numeral else kind)
    kept, changed = source.gather(table.ids), document.changed(table, name)
    if not len(changed):
        return kept
    kind = _python_type(source) or str
    if (new := _fitted(column.take(changed), kind, source.dtype)) is None:
        return _cast(column, kind)
    order = np.arange(len(kept))
    order[changed] = len(kept) + np.arange(len(changed))
    return kept.append(new).gather(order)


def _cast(column: Column, kind: type) -> pl.Series:
    """The column in this type, or as fractions where whole numbers do not do, or else as text."""
    for attempt in (int, float) if kind is int else (kind,):
        if attempt in _DTYPES and (cast := _fitted(column, attempt, _DTYPES[attempt])) is not None:
            return cast
    return to_series("", column)


def _fitted(column: Column, kind: type, dtype: pl.DataType) -> pl.Series | None:
    """The column in this type, if that holds every value."""
    values = [as_type(text, kind) for text in column.values]
    if not all(isinstance(value, kind) for value in values):
        return None
    try:
        series = pl.Series([*values, None], dtype=dtype)
    except (TypeError, ValueError, OverflowError, RuntimeError, pl.exceptions.PolarsError):
        return None
    exact = kind is float or series.to_list()[:-1] == values
    return series.gather(column.codes) if exact else None


def python_values(document: Document, table: Table, name: str) -> Sequence[Any]:
    """A column's cells, each in its own type, for a format that types cell by cell."""
    source, column = document.typed.get(name), table[name]
    if source is None or isinstance(source, pl.Series):
        return _series(document, table, name).to_list()
    values = [source[row] for row in table.ids.tolist()]
    if len(changed := document.changed(table, name)):
        kind = _TAG_TYPES.get(column.tag) or main_type(source)
        for at in changed.tolist():
            values[at] = as_type(column[at], kind)
    return values
