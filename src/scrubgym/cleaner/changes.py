"""The change log: one line for each cell that a step changed, added or removed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from scrubgym.files.delimited import formula_like, in_batches
from scrubgym.files.document import Document, to_series
from scrubgym.table import Column, Edit, Table
from scrubgym.table.column import NULL, Indices
from scrubgym.workbench import Applied

_SCHEMA = pl.Schema(
    {"step": pl.Int64(), "row": pl.Int64()}
    | dict.fromkeys(("column", "old", "new", "repair"), pl.String())
)


def row_numbers(document: Document, ids: Indices) -> Indices:
    """The rows' numbers in the file. A row that was added is numbered on from the last."""
    numbers = document.row_numbers
    beyond = int(ids.max(initial=-1)) + 1 - len(numbers)
    if beyond > 0:
        numbers = np.concatenate([numbers, numbers.max(initial=0) + 1 + np.arange(beyond)])
    return numbers[ids]


def origins_of(document: Document, steps: Sequence[Applied]) -> dict[str, str]:
    """For each column that came from the input, by its last name, its name there."""
    origins = {name: name for name in document.table.names}
    for applied in steps:
        if applied.effect.patch.alters_columns:
            origins = applied.effect.patch.origins(origins)
    return origins


def cells_changed(steps: Sequence[Applied], table: Table) -> Counter[str]:
    """By column of the table that the steps led to, how many of its cells were edited."""
    edited: dict[str, list[Indices]] = {}
    for applied in steps:
        patch = applied.effect.patch
        renamed, dropped = dict(patch.renames), {column.name for column in patch.dropped_columns}
        if renamed or dropped:
            edited = {renamed.get(n, n): rows for n, rows in edited.items() if n not in dropped}
        for edit in patch.edits:
            edited.setdefault(edit.column, []).append(edit.rows)
    rows = {name: np.concatenate(parts) for name, parts in edited.items()}
    return Counter({name: int(np.isin(table.ids, ids).sum()) for name, ids in rows.items()})


def change_log(document: Document, steps: Sequence[Applied]) -> pl.DataFrame:
    """`row` counts as in the input file, and is null for a column that is dropped or renamed."""
    parts = [pl.DataFrame(schema=_SCHEMA)]
    for step, applied in enumerate(steps, 1):
        patch = applied.effect.patch
        lines: list[tuple[str, str | None, str | None, str]] = []
        lines += [(c.name, c.name, None, "column_dropped") for c in patch.dropped_columns]
        lines += [(c.name, None, c.name, "column_added") for c in patch.added_columns]
        lines += [(old, old, new, "column_renamed") for old, new in patch.renames]
        whole = [(step, None, *line) for line in lines]
        parts.append(pl.DataFrame(whole, schema=_SCHEMA, orient="row"))
        for edit, repair in _entries(applied):
            rows = pl.Series("row", row_numbers(document, edit.rows))
            part = pl.DataFrame([rows, to_series("old", edit.old), to_series("new", edit.new)])
            part = part.with_columns(step=step, column=pl.lit(edit.column), repair=pl.lit(repair))
            parts.append(part.select(_SCHEMA.names()).cast(_SCHEMA))
    return pl.concat(parts).sort("step", "row", maintain_order=True)


def _entries(applied: Applied) -> Iterator[tuple[Edit, str]]:
    patch, origin = applied.effect.patch, applied.origin
    repair = origin.kind
    if origin.by_model:
        repair = f"model ({origin.author}): {origin.reason or origin.kind}"
    for edit in applied.edits:
        yield edit, repair
    before = applied.layout.names if applied.layout else ()
    names = list(patch.origins(dict.fromkeys(before, "")))
    by = f", {repair}" if origin.by_model else ""
    if removed := patch.removed:
        for name, cells in zip(names, removed.columns, strict=True):
            yield Edit(name, removed.ids, cells, _empty(len(cells))), f"row_removed{by}"
    if added := patch.added:
        for name, cells in zip(names, added.columns, strict=True):
            yield Edit(name, added.ids, _empty(len(cells)), cells), f"row_added{by}"


def _empty(length: int) -> Column:
    return Column((), np.full(length, NULL, dtype=np.int32))


def write_change_log(log: pl.DataFrame, path: Path, has_bom: bool) -> list[str]:
    """Returns what the user should know about the file."""
    with path.open("wb") as file:
        # Python writes the file, since Polars does not report a full disk as an `OSError`.
        file.write(log.clear().write_csv(include_bom=has_bom).encode())
        for part in in_batches(log):
            file.write(part.write_csv(include_header=False).encode())
    if any(len(formula_like(log[part])) for part in ("column", "old", "new")):
        return ["a spreadsheet may run some cells of the change log as formulas"]
    return []
