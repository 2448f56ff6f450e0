"""Parquet, through Arrow, so that a file comes back with its own types and metadata."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any, NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from scrubgym.errors import ScrubgymError
from scrubgym.files import limits
from scrubgym.files.document import Document
from scrubgym.files.pandas_metadata import pandas_values, range_index, revised_schema
from scrubgym.files.revision import Revision
from scrubgym.files.typed import (
    declared_series,
    gave_way,
    python_type,
    to_polars,
    typed_document,
    typed_series,
)
from scrubgym.files.values import VALUE_TYPES, as_type
from scrubgym.wording import quote

_FOREIGN_TO_POLARS = re.compile(r"decimal256|extension<|tz=[+-]")
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view())
_EXTENSION = b"ARROW:extension:name"
_MEASURED_ROWS = 128
_ROW_GROUP_BYTES = 2**25
_ROW_GROUP_ROWS = 2**20


class ParquetFile(NamedTuple):
    schema: Any
    columns: list[Any]
    """The Arrow arrays. Text is held dictionary-encoded, whatever the schema says."""
    compression: str
    range_index: bool
    """Whether the last column is a pandas index that the file holds only as start and step."""


def read_parquet(content: bytes) -> Document:
    try:
        file = pq.ParquetFile(pa.BufferReader(content), pre_buffer=False)
    except (pa.ArrowException, OSError):
        if content.endswith(b"PARE"):
            raise ScrubgymError("it is an encrypted Parquet file; decrypt it first") from None
        raise ScrubgymError("it is not a whole Parquet file; it may be cut short") from None
    schema, metadata = file.schema_arrow, file.metadata
    if not len(schema):
        raise ScrubgymError("it is empty")
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
    limits.check_shape(metadata.num_rows, len(schema), len(content))
    limits.CELL_EXPANSION.check(sum(chunk.num_values for chunk in chunks), len(content))
    try:
        columns = list(_read_columns(content, metadata, schema, chunks))
        for at, array in enumerate(columns):
            if pa.types.is_timestamp(array.type):
                schema = schema.set(at, schema[at].with_type(array.type))
        if index := range_index(schema, metadata.num_rows):
            schema, columns = schema.append(index[0]), [*columns, index[1]]
        values = list(map(_values, schema, columns))
    except (pa.ArrowException, OSError, OverflowError, pl.exceptions.PolarsError) as error:
        cause = str(error).partition("\n")[0]
        raise ScrubgymError(f"its Parquet data is damaged or unsupported: {cause}") from None
    document = typed_document(schema.names, values, len(content))
    opaque = {
        name
        for name, field in zip(document.table.names, schema, strict=True)
        if _extension(field)
        or field.name.startswith("__index_level_")
        or (index and field == index[0])
    }
    codec = chunks[0].compression.replace("UNCOMPRESSED", "NONE") if chunks else "ZSTD"
    original = ParquetFile(schema, columns, codec, bool(index))
    return replace(document, opaque=document.opaque | opaque, original=original)


def _read_columns(content: bytes, metadata: Any, schema: Any, chunks: list[Any]) -> Iterator[Any]:
    """Each column as one array, read so that a repeated value is not copied without bound."""
    # Arrow cannot decode the delta encodings into a dictionary.
    delta = {c.path_in_schema for c in chunks if any("DELTA" in name for name in c.encodings)}
    texts = [f.name for f in schema if f.type in _TEXT_TYPES and f.name not in delta]
    unbounded = {c.path_in_schema for c in chunks if "BYTE_ARRAY" in c.physical_type} - set(texts)
    file = pq.ParquetFile(
        pa.BufferReader(content),
        metadata=metadata,
        read_dictionary=texts,
    )
    spark_times = {chunk.path_in_schema for chunk in chunks if chunk.physical_type == "INT96"}
    size = 0
    for at, field in enumerate(schema):
        grows = any(f"{path}.".startswith(f"{field.name}.") for path in unbounded)
        if grows and not (pa.types.is_dictionary(field.type) or pa.types.is_decimal(field.type)):
            for batch in file.iter_batches(_MEASURED_ROWS, columns=[field.name]):
                size += batch.nbytes
                limits.UNPACKING.check(size, len(content), f"column {quote(field.name)}")
        array = file.reader.read_column(at)
        if field.name in spark_times:
            # As nanoseconds, such a date as 9999-12-31 overflows without a word.
            again = pq.ParquetFile(pa.BufferReader(content), coerce_int96_timestamp_unit="us")
            coarse = again.reader.read_column(at)
            array = array if array.cast(coarse.type, safe=False).equals(coarse) else coarse
        yield array.combine_chunks()


def _extension(field: Any) -> str:
    """The name of the field's extension type, whether or not Arrow knows it."""
    stored = (field.metadata or {}).get(_EXTENSION, b"").decode()
    return str(getattr(field.type, "extension_name", stored))


def _values(field: Any, array: Any) -> pl.Series | list[Any]:
    """The column as a Polars series, or as a list if Polars lacks its type."""
    if _extension(field).startswith("pandas."):
        return pandas_values(field, array)
    if _extension(field) or _FOREIGN_TO_POLARS.search(str(field.type)):
        return list(array.to_pylist())
    if array.type != field.type and field.type in _TEXT_TYPES:
        return pl.Series(array.dictionary).gather(pl.Series(array.indices))
    return pl.DataFrame(pa.table([array], schema=pa.schema([field.with_type(array.type)])))[:, 0]


def write_parquet(revision: Revision, file: IO[bytes]) -> list[str]:
    """Returns a note for each type that gave way."""
    original = revision.document.original
    if not isinstance(original, ParquetFile):
        frame, notes = to_polars(revision)
        fields, arrays = map(list, zip(*map(_from_series, frame), strict=True))
        _write(file, pa.schema(fields), arrays, "ZSTD")
        return notes
    fields, arrays, notes = [], [], []
    for name, header in zip(revision.table.names, revision.distinct_headers(), strict=True):
        field, array, remarks = _revised(revision, name, original)
        notes += remarks
        fields.append(field.with_name(header))
        arrays.append(array)
    schema = revised_schema(revision, original.schema, fields, original.range_index)
    arrays = [
        array for field, array in zip(fields, arrays, strict=True) if field.name in schema.names
    ]
    _write(file, schema, arrays, original.compression)
    return [*notes, *revision.type_notes()]


def _from_series(series: pl.Series) -> tuple[Any, Any]:
    field = series[:0].to_frame().to_arrow().schema[0]
    if series.dtype == pl.String:
        return field, series.to_arrow(compat_level=pl.CompatLevel.newest()).dictionary_encode()
    return field, series.to_arrow()


def _revised(revision: Revision, name: str, original: ParquetFile) -> tuple[Any, Any, list[str]]:
    """A column's field and values, of the file's own type if that holds them; and notes."""
    at, wanted = revision.source_columns.get(name), revision.types.get(name)
    if at is None:
        return *_from_series(typed_series(revision, name)), []
    field, source = original.schema[at], original.columns[at]
    kind = python_type(revision.source(name)) or str
    retyped = wanted is not None and kind not in VALUE_TYPES[wanted.type]
    if retyped and (series := declared_series(revision, name)) is not None:
        return *_from_series(series), []
    if (array := _with_changes(revision, name, source, kind)) is None:
        series = typed_series(revision, name)
        return *_from_series(series), [] if wanted else [gave_way(name, field.type, series.dtype)]
    field, notes = field.with_nullable(field.nullable or array.null_count > 0), []
    if pa.types.is_dictionary(field.type) and len(array.dictionary) > len(source.dictionary):
        # Polars lists the categories of an Enum again in the field's metadata.
        enum = any(key.startswith(b"_PL_ENUM") for key in field.metadata or ())
        if enum or field.type.ordered:
            notes.append(f"{name} has new categories, which come last in its order")
        field = (field.remove_metadata() if enum else field).with_type(array.type)
    return field, array, notes


def _with_changes(revision: Revision, name: str, source: Any, kind: type) -> Any:
    """The source's array in the revision's rows, if its type holds the changed cells."""
    order, changed = revision.source_rows.copy(), revision.changed(name)
    if not len(changed):
        return source.take(order)
    cells = revision.table[name].take(changed)
    values = [as_type(text, kind) for text in cells.values]
    encoded = pa.types.is_dictionary(source.type)
    try:
        new = pa.array([*values, None], source.type.value_type if encoded else source.type)
    except (pa.ArrowException, TypeError, ValueError, OverflowError):
        return None
    if kind is not float and new.to_pylist()[:-1] != values:
        return None
    order[changed] = len(source) + cells.codes % len(new)
    if not encoded:
        return pa.concat_arrays([source, new]).take(order)
    # Categories keep their order, and new ones follow.
    dictionary = pa.concat_arrays([source.dictionary, new[:-1]]).unique()
    indices = pa.concat_arrays([source.indices.cast("int32"), pc.index_in(new, dictionary)])
    if len(dictionary) == len(source.dictionary):
        indices = indices.cast(source.type.index_type)
    return pa.DictionaryArray.from_arrays(
        indices.take(order), dictionary, ordered=source.type.ordered
    )


def _write(file: IO[bytes], schema: Any, arrays: list[Any], compression: str) -> None:
    """Writes in row groups of a bounded size, since only here is repeated text written out."""
    rows = len(arrays[0])
    sizes = np.zeros(rows, dtype=np.int64)
    for field, array in zip(schema, arrays, strict=True):
        if array.type != field.type and field.type in _TEXT_TYPES:
            lengths = pc.binary_length(array.dictionary.cast(pa.large_string()))
            sizes += lengths.take(array.indices).fill_null(0).to_numpy()
    groups = np.cumsum(sizes + _ROW_GROUP_BYTES // _ROW_GROUP_ROWS) // _ROW_GROUP_BYTES
    starts = [0, *(np.flatnonzero(np.diff(groups)) + 1).tolist()]
    with pq.ParquetWriter(file, schema, compression=compression) as writer:
        for start, stop in zip(starts, [*starts[1:], rows], strict=True):
            parts = [
                _decoded(array[start:stop], field)
                for field, array in zip(schema, arrays, strict=True)
            ]
            writer.write_table(pa.Table.from_arrays(parts, schema=schema))


def _decoded(array: Any, field: Any) -> Any:
    if array.type != field.type and field.type in _TEXT_TYPES:
        return array.dictionary.cast(pa.large_string()).take(array.indices).cast(field.type)
    return array
