"""Which fields a file quotes without need. Some readers take a quoted `00501` for text."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl

Fields = Sequence[tuple[str, bool]]
"""A row's cells, each with whether it was quoted."""


class Quoting(NamedTuple):
    headers: frozenset[str] = frozenset()
    columns: Mapping[int, frozenset[str]] = {}
    """The columns that are quoted throughout, each with the texts, such as `NA`, that are not."""


def fields_of(record: str, cells: Sequence[str]) -> Fields:
    """`record` is the text that was read as these cells."""
    fields, at = [], 0
    for cell in cells:
        fields.append((cell, quoted := record.startswith('"', at)))
        at += len(cell) + 1 + quoted * (2 + cell.count('"'))
    return fields


def find_quoting(header: Fields, rows: Sequence[Fields], span: range, separator: str) -> Quoting:
    """From the first rows. `span` is the fields that the table holds."""
    fields = {field for row in rows for field in row}
    empty_is_bare = ("", True) not in fields and not all(quoted for _, quoted in fields)
    special, columns = set(_special(separator)), {}
    for number, at in enumerate(span):
        seen = {row[at] for row in rows if at < len(row)}
        bare = {cell for cell, quoted in seen if not quoted}
        needless = [cell for cell, quoted in seen if quoted and special.isdisjoint(cell)]
        if needless and len(needless) >= len(bare):
            columns[number] = frozenset(bare | {""} if empty_is_bare else bare)
    return Quoting(frozenset(name for name, quoted in header if quoted), columns)


def as_fields(texts: pl.Series, separator: str, also: pl.Series | bool) -> pl.Series:
    """The texts as CSV fields: quoted where they need it, and `also` where that says."""
    wanted = (texts.str.contains_any(_special(separator)) | also).arg_true()
    if not len(wanted):
        return texts
    quoted = '"' + texts.gather(wanted).str.replace_all('"', '""', literal=True) + '"'
    return texts.clone().scatter(wanted, quoted)


def _special(separator: str) -> list[str]:
    return [separator, '"', "\r", "\n"]
