"""All that observations and scores need of a table. A column is read again only if it changed."""

from dataclasses import dataclass

from scrubgym.detect.breaches import Breach, Inspector
from scrubgym.envs.classic import PREVIEW_ROWS
from scrubgym.envs.quality.models import ColumnStats
from scrubgym.envs.quality.scores import Counts, Kind, quality
from scrubgym.table import Column, Table, Tag
from scrubgym.table.scalars import Scalar, to_scalars

_DTYPES: dict[Tag, str] = {
    "text": "object",
    "integer": "int64",
    "number": "float64",
    "date": "datetime64[ns]",
}
_ISSUES: dict[Breach, tuple[Kind, str]] = {
    Breach.MISSING: ("nulls", "missing values"),
    Breach.RANGE: ("outliers", "outliers"),
    Breach.FORMAT: ("dates", "dates in another format"),
}


@dataclass(frozen=True)
class _Part:
    column: Column
    stats: ColumnStats
    counts: dict[Kind, int]
    issues: list[str]
    preview: list[Scalar]


class Profile:
    def __init__(self, inspector: Inspector, table: Table, last: "Profile | None" = None) -> None:
        known = last._parts if last else {}
        self._parts: dict[str, _Part] = {
            name: part
            if (part := known.get(name)) and part.column is column
            else _read(inspector, table, name)
            for name, column in table.columns.items()
        }
        self.repeats = list(inspector.duplicates(table))
        """The positions of the duplicate rows."""
        repeats = len(self.repeats)
        self.counts = Counts({"duplicates": repeats})
        self.issues = [f"{repeats} duplicate rows"] if repeats else []
        for part in self._parts.values():
            self.issues += part.issues
            for kind, count in part.counts.items():
                self.counts[kind] += count
        self.quality = quality(self.counts, *table.shape)
        self.stats = {name: part.stats for name, part in self._parts.items()}
        rows = zip(*(part.preview for part in self._parts.values()), strict=True)
        self.preview = [dict(zip(table.names, row, strict=True)) for row in rows]

    def faults(self, name: str) -> dict[Kind, int]:
        return self._parts[name].counts


def _read(inspector: Inspector, table: Table, name: str) -> _Part:
    column = table[name]
    counts: dict[Kind, int] = {}
    issues = []
    if column.tag != inspector.schema.columns[name].type:
        counts["types"] = 1
        issues.append(f"{name}: wrong dtype")
    for breach, positions in inspector.column(table, name).items():
        kind, words = _ISSUES[breach]
        counts[kind] = len(positions)
        issues.append(f"{name}: {len(positions)} {words}")
    stats = ColumnStats(
        dtype=_DTYPES[column.tag],
        null_count=counts.get("nulls", 0),
        duplicate_count=len(table) - counts.get("nulls", 0) - len(column.values),
        outlier_count=counts.get("outliers", 0),
    )
    return _Part(column, stats, counts, issues, to_scalars(column, PREVIEW_ROWS))
