"""JSON Lines, and a JSON list of records."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import polars as pl

from scrubgym.errors import ScrubgymError
from scrubgym.files import limits
from scrubgym.files.decode import decode
from scrubgym.files.document import Document, checked_table, column_names, text_column
from scrubgym.files.revision import NEW_ROW, Revision
from scrubgym.files.settings import ReadSettings
from scrubgym.files.typed import python_values
from scrubgym.files.values import Numeral, as_json, as_text
from scrubgym.wording import quote

_SPACE = re.compile(r"\s*")


def read_records(content: bytes, settings: ReadSettings) -> Document:
    text, encoding, _, notes = decode(content, settings.encoding)
    records = _records(text)
    orders: dict[tuple[str, ...], tuple[str, ...]] = {}
    record_keys = [orders.setdefault(keys := tuple(record), keys) for record in records]
    headers = tuple(dict.fromkeys(key for keys in orders for key in keys))
    if not headers:
        raise ScrubgymError("it is empty")
    limits.check_shape(len(records), len(headers), len(content))
    typed = {
        name: [record.get(key) for record in records]
        for name, key in zip(column_names(headers), headers, strict=True)
    }
    columns = {}
    for name, values in typed.items():
        try:
            texts = pl.Series(name, [as_text(value) for value in values], dtype=pl.String)
        except UnicodeEncodeError:
            raise ScrubgymError(f"column {name!a} holds half of a surrogate pair") from None
        columns[name] = text_column(texts)
    return Document(
        checked_table(columns),
        headers,
        np.arange(1, len(records) + 1),
        settings.model_copy(update={"encoding": encoding}),
        notes,
        typed=typed,
        opaque=frozenset(n for n, vs in typed.items() if {list, dict} & set(map(type, vs))),
        record_keys=record_keys,
    )


def _records(text: str) -> list[dict[str, Any]]:
    values = list(_values(text))
    if len(values) == 1 and isinstance(values[0], dict):
        for key, inner in values[0].items():
            if isinstance(inner, list) and inner and isinstance(inner[0], dict):
                raise ScrubgymError(f"its records are under {quote(key)}; save that list alone")
    records = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise ScrubgymError(f"record {number} is not a JSON object")
    return records


def _values(text: str) -> Iterator[Any]:
    decoder = json.JSONDecoder(
        parse_float=Numeral, parse_int=Numeral, parse_constant=Numeral, object_pairs_hook=_object
    )
    position = 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        try:
            value, position = decoder.raw_decode(text, space.end())
        except json.JSONDecodeError as error:
            cut = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
            raise ScrubgymError(
                f"line {error.lineno}, column {error.colno} is not valid JSON: "
                + ("the file may be cut short" if cut else error.msg.lower().removesuffix(" at"))
            ) from None
        except RecursionError:
            raise limits.NESTING.passed("it") from None
        yield value


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        seen: set[str] = set()
        for key, _ in pairs:
            if key in seen:
                raise ScrubgymError(f"an object holds the key {quote(key)} twice")
            seen.add(key)
    return record


def write_records(revision: Revision, file: IO[bytes], as_lines: bool) -> list[str]:
    """A key that a record lacked stays absent, unless a repair has filled it. Returns notes."""
    document, names = revision.document, revision.table.names
    keys = {name: revision.header(name) if document.record_keys else name for name in names}
    columns = {key: python_values(revision, name) for name, key in keys.items()}
    kept = {document.headers[at]: keys[name] for name, at in revision.source_columns.items()}
    added = [key for name, key in keys.items() if name not in revision.origins]
    file.write(b"" if as_lines else b"[")
    for at, row in enumerate(revision.source_rows.tolist()):
        present = list(columns)
        if document.record_keys and row != NEW_ROW:
            present = [kept[key] for key in document.record_keys[row] if key in kept] + added
        record = dict.fromkeys(present)
        record |= {key: values[at] for key, values in columns.items() if values[at] is not None}
        line = as_json(record)
        file.write((f"{line}\n" if as_lines else f"{',' * (at > 0)}\n  {line}").encode())
    file.write(b"" if as_lines else b"\n]\n")
    return list(revision.type_notes())
