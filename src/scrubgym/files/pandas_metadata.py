"""What pandas stores in a Parquet file's metadata: its index, and the type of each column."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from scrubgym.files.revision import Revision

_UNNAMED_INDEX = "__index_level_0__"
# Left to the Arrow type, pandas would make floats or objects of these where they have gaps.
_NULLABLE = {pa.int64(): "Int64", pa.bool_(): "boolean"}


def _metadata(schema: Any) -> dict[str, Any]:
    try:
        return dict(schema.pandas_metadata or {})
    except (TypeError, ValueError):
        return {}


def range_index(schema: Any, rows: int) -> tuple[Any, Any] | None:
    """The field and values of an index that is stored as a range, unless it only counts rows."""
    for index in _metadata(schema).get("index_columns", ()):
        if isinstance(index, dict):
            values, name = range(index["start"], index["stop"], index["step"]), index["name"]
            if len(values) == rows and (name is not None or values != range(rows)):
                name = _UNNAMED_INDEX if name is None or name in schema.names else str(name)
                return pa.field(name, pa.int64()), pa.array(values, pa.int64())
    return None


def pandas_values(field: Any, array: Any) -> list[Any]:
    """Periods or intervals. They are stored as bare numbers, to which pandas gives a meaning."""
    import pandas as pd
    import pandas.core.arrays.arrow.extension_types

    # Arrow knows those types only since that import, and applies them when it reads a schema.
    known = pa.ipc.read_schema(pa.schema([field]).serialize())
    series = pa.table([array], names=known.names).cast(known).to_pandas().iloc[:, 0]
    return [None if pd.isna(value) else value for value in series]


def revised_schema(revision: Revision, old: Any, fields: Sequence[Any], ranged: bool) -> Any:
    """The schema of these fields, with the old one's metadata brought up to date.

    `ranged` says that the old one's last field came from `range_index`. While the rows are all
    there, it is stored as a range again, and is left out of the schema.
    """
    if not (metadata := _metadata(old)):
        return pa.schema(fields, old.metadata)
    entries = {entry.get("field_name"): entry for entry in metadata.get("columns", ())}
    described, by_old_name = [], {}
    for name, field in zip(revision.table.names, fields, strict=True):
        at = revision.source_columns.get(name)
        before = None if at is None else old[at]
        entry = entries.get(before and before.name, {}) | {"field_name": field.name}
        if "name" not in entry or not revision.keeps_name(name):
            entry["name"] = field.name
        retyped = before is None or before.type != field.type
        if "numpy_type" not in entry or (retyped and not pa.types.is_dictionary(field.type)):
            numpy_type = _NULLABLE.get(field.type, "object")
            entry |= {"pandas_type": "object", "numpy_type": numpy_type, "metadata": None}
        described.append(entry)
        by_old_name[before and before.name] = entry

    indexes = []
    for index in metadata.get("index_columns", ()):
        if isinstance(index, str):
            indexes += [by_old_name[index]["field_name"]] if index in by_old_name else []
        elif not ranged:
            indexes.append(index | {"start": 0, "stop": len(revision.table), "step": 1})
        elif entry := by_old_name.get(old.names[-1], {}):
            same_rows = np.array_equal(revision.table.ids, revision.document.table.ids)
            if same_rows and entry["field_name"] == old.names[-1]:
                fields = [field for field in fields if field.name != old.names[-1]]
                described.remove(entry)
                indexes.append(index)
            else:
                entry["numpy_type"] = "int64"
                if entry["field_name"] == _UNNAMED_INDEX:
                    entry["name"] = index["name"]
                indexes.append(entry["field_name"])
    levels = metadata.get("column_indexes", ())
    textual = len(levels) == 1 and levels[0].get("numpy_type") in ("object", "str")
    if not textual and not all(map(revision.keeps_name, revision.table.names)):
        metadata["column_indexes"] = []  # The labels are no longer all numbers, or all tuples.
    metadata |= {"columns": described, "index_columns": indexes}
    return pa.schema(fields, old.metadata | {b"pandas": json.dumps(metadata).encode()})
