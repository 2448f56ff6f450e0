"""pandas frames to text and back."""

from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from scrubgym.files import limits
from scrubgym.files.document import Document, checked_table, column_names
from scrubgym.files.revision import NEW_ROW, Revision
from scrubgym.files.typed import declared_series, gave_way
from scrubgym.files.values import as_text, as_type, main_type
from scrubgym.table import Column, Tag

_DTYPE_KINDS: dict[Tag, str] = {
    "text": "O",
    "integer": "iu",
    "number": "iuf",
    "boolean": "b",
    "date": "M",
}


def from_pandas(frame: Any) -> Document:
    """The frame's columns, and after them its index, so that it counts when rows are compared."""
    limits.check_shape(*frame.shape)
    headers = list(map(str, frame.columns))
    parts = [frame.iloc[:, at] for at in range(len(headers))]
    if not _counts_rows(frame.index):
        for level, label in enumerate(frame.index.names):
            headers.append("index" if label is None else str(label))
            parts.append(pd.Series(frame.index.get_level_values(level)))
    columns, opaque = {}, set()
    for at, (name, series) in enumerate(zip(column_names(headers), parts, strict=True)):
        values, codes = _distinct(series)
        texts = Column.of(map(as_text, values))
        columns[name] = Column.encoded(texts.values, np.append(texts.codes, -1)[codes])
        if at >= frame.shape[1] or not all(map(_repairable, set(map(type, values)))):
            opaque.add(name)
    numbers = np.arange(1, len(frame) + 1)
    return Document(checked_table(columns), tuple(headers), numbers, opaque=frozenset(opaque))


def _counts_rows(index: Any) -> bool:
    """Whether it is the index that pandas gives by default, which says nothing of a row."""
    return index.name is None and bool(index.equals(pd.RangeIndex(len(index))))


def _distinct(series: Any) -> tuple[list[Any], Any]:
    """Values, and for each cell the position of its value or -1."""
    if series.dtype == object:  # Its cells may be unhashable, and 1 would be taken for True.
        present = series.notna().to_numpy()
        return series[present].tolist(), np.where(present, present.cumsum() - 1, -1)
    codes, values = series.factorize()
    return list(values.to_numpy()) if values.dtype.kind == "f" else values.tolist(), codes


def _repairable(kind: type) -> bool:
    probes = ("1", "true", "2024-01-31", "12:30")
    return issubclass(kind, str) or any(as_type(probe, kind) != probe for probe in probes)


def to_pandas(frame: Any, revision: Revision) -> tuple[Any, list[str]]:
    """Returns a later state of the frame, and a note for each type that gave way."""
    rows, width = revision.source_rows, frame.shape[1]
    labels, columns, notes = [], [], []
    for name, column in revision.table.columns.items():
        at = revision.source_columns.get(name)
        if at is None:
            series = pd.Series(column.cells(), dtype="str")
        elif at < width:
            source = frame.iloc[:, at]
            series = _revised(source, revision, name)
        else:
            continue
        wanted = revision.types.get(name)
        if wanted and series.dtype.kind not in _DTYPE_KINDS[wanted.type]:
            series = _declared(revision, name, series)
        elif at is not None and series.dtype.name != source.dtype.name:
            notes.append(gave_way(name, source.dtype, series.dtype))
        labels.append(frame.columns[at] if revision.keeps_name(name) else name)
        columns.append(series)
    cleaned = frame._constructor(dict(enumerate(columns)), index=pd.RangeIndex(len(rows)))
    cleaned.columns = frame.columns if labels == list(frame.columns) else _labels(labels, frame)
    cleaned.index = _index(frame.index, revision)
    return cleaned.__finalize__(frame), [*notes, *revision.type_notes()]


def _labels(labels: list[Any], frame: Any) -> Any:
    """The column labels, with as many levels as the frame's."""
    if (levels := frame.columns.nlevels) == 1:
        return pd.Index(labels, name=frame.columns.name, tupleize_cols=False)
    padding = ("",) * (levels - 1)
    labels = [label if isinstance(label, tuple) else (label, *padding) for label in labels]
    return pd.MultiIndex.from_tuples(labels, names=frame.columns.names)


def _index(index: Any, revision: Revision) -> Any:
    """The labels of the rows. A new row goes on from the count, or has none."""
    rows = revision.source_rows
    if NEW_ROW not in rows:
        return index.take(rows)
    if _counts_rows(index):
        return pd.Index(revision.table.ids)
    labels = index.to_frame(index=False).reindex(rows)
    return labels.set_index(list(labels.columns)).index.set_names(index.names)


def _revised(source: Any, revision: Revision, name: str) -> Any:
    """The source's column in the revision's rows, with the changed cells in its own type."""
    if len(revision.table) > len(source) == 0:
        return pd.Series(revision.table[name].cells())
    series = source.take(revision.source_rows).reset_index(drop=True)
    if not len(changed := revision.changed(name)):
        return series
    kind = main_type(_distinct(source)[0])
    values = [as_type(text, kind) for text in revision.table[name].cells_at(changed)]
    return _with_values(series, changed, values)


def _declared(revision: Revision, name: str, otherwise: Any) -> Any:
    """The column in the type that is asked for, in a form that can hold a null."""
    series = declared_series(revision, name)
    if series is None:
        return otherwise
    nullable = {pl.Int64: "Int64", pl.Boolean: "boolean"}.get(type(series.dtype))
    return pd.Series(series.to_list(), dtype=nullable) if nullable else series.to_pandas()


def _with_values(old: Any, positions: Any, values: list[Any]) -> Any:
    """The series with these values, in its own type or else the nearest that holds them."""
    if isinstance(old.dtype, pd.CategoricalDtype):
        fresh = [v for v in dict.fromkeys(values) if v is not None and v not in old.cat.categories]
        old = old.cat.add_categories(fresh)
    wider = {"i": ("Int64", "Float64"), "u": ("UInt64", "Float64"), "b": ("boolean",)}
    textual = old.dtype.kind == "O" or not any(isinstance(value, str) for value in values)
    for dtype in (old.dtype, *wider.get(old.dtype.kind, ())) if textual else ():
        try:
            new, incoming = old.astype(dtype).copy(), pd.array(values, dtype=dtype)
            new.iloc[positions] = incoming
        except (TypeError, ValueError, OverflowError):
            continue
        held = [None if pd.isna(value) else value for value in incoming]
        if new.dtype.kind == "f" or held == values:
            return new
    new = old.astype(object)
    new.iloc[positions] = values
    return new
