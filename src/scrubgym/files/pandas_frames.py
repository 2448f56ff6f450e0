"""pandas frames to text and back. pandas is the caller's, and needs no PyArrow here."""

from typing import Any

import numpy as np
import pandas as pd

from scrubgym.files import limits
from scrubgym.files.document import Document, column_names
from scrubgym.files.values import as_text, as_type, main_type
from scrubgym.table import Column, Table


def from_pandas(frame: Any) -> Document:
    limits.check_shape(*frame.shape)
    headers = tuple(map(str, frame.columns))
    columns, opaque = {}, set()
    for at, name in enumerate(column_names(headers)):
        values, codes = _distinct(frame.iloc[:, at])
        texts = Column.of(map(as_text, values))
        limits.CELL_LENGTH.check(max(map(len, texts.values), default=0), f"column {name!r}")
        columns[name] = Column.encoded(texts.values, np.append(texts.codes, -1)[codes])
        if not all(map(_repairable, set(map(type, values)))):
            opaque.add(name)
    places = np.arange(1, len(frame) + 1)
    return Document(Table.of(columns), headers, places, opaque=frozenset(opaque))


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


def to_pandas(frame: Any, document: Document, table: Table) -> tuple[Any, list[str]]:
    """A later state of the frame's table, and a note for each type that gave way."""
    cleaned, notes = frame.iloc[table.ids].copy(), []
    for at, name in enumerate(table.names):
        if len(changed := document.changed(table, name)):
            old = cleaned.iloc[:, at]
            kind = main_type(_distinct(old)[0])
            values = [as_type(text, kind) for text in table[name].take(changed).cells()]
            cleaned.isetitem(at, new := _with_values(old, changed, values))
            if new.dtype.name != old.dtype.name:
                notes.append(f"{name} no longer fits {old.dtype}, and is now {new.dtype}")
    return cleaned, notes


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
