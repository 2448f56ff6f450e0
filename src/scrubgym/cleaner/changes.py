"""The change log: one line for each cell that a step changed or removed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from scrubgym.files.delimited_output import formula_like
from scrubgym.files.document import Document
from scrubgym.table import Column
from scrubgym.table.column import Indices
from scrubgym.table.frames import to_series
from scrubgym.workbench import Applied, Workbench

ROW_REMOVED = "row_removed"
_SCHEMA = pl.Schema(
    {"step": pl.Int64(), "row": pl.Int64()}
    | dict.fromkeys(("column", "old", "new", "repair"), pl.String())
)


def cells_changed(bench: Workbench) -> Counter[str]:
    """By column, how many cells of the rows that remain were edited."""
    edited: dict[str, list[Indices]] = {}
    for applied in bench.applied:
        for edit in applied.effect.patch.edits:
            edited.setdefault(edit.column, []).append(edit.rows)
    rows = {name: np.concatenate(parts) for name, parts in edited.items()}
    return Counter({name: int(np.isin(bench.table.ids, ids).sum()) for name, ids in rows.items()})


def change_log(document: Document, steps: Sequence[Applied]) -> pl.DataFrame:
    """`row` counts as in the input file, and `step` is the op's place in the recipe."""
    parts = [pl.DataFrame(schema=_SCHEMA)]
    for step, applied in enumerate(steps, 1):
        for rows, name, old, new, repair in _entries(document, applied):
            cells = [pl.Series("row", document.row_numbers[rows]), to_series("old", old)]
            part = pl.DataFrame([*cells, to_series("new", new)])
            part = part.with_columns(step=step, column=pl.lit(name), repair=pl.lit(repair))
            parts.append(part.select(_SCHEMA.names()).cast(_SCHEMA))
    return pl.concat(parts).sort("step", "row", maintain_order=True)


def _entries(
    document: Document, applied: Applied
) -> Iterator[tuple[Indices, str, Column, Column, str]]:
    patch = applied.effect.patch
    for edit in patch.edits:
        yield edit.rows, edit.column, edit.old, edit.new, applied.kind
    if removed := patch.removed:
        nothing = Column((), np.full(len(removed.ids), -1, dtype=np.int32))
        for name, column in zip(document.table.names, removed.columns, strict=True):
            yield removed.ids, name, column, nothing, ROW_REMOVED


def write_change_log(log: pl.DataFrame, path: Path, marked: bool) -> list[str]:
    """Returns what the user should know about the file."""
    with path.open("wb") as file:
        log.write_csv(file, include_bom=marked)
    risky = any(len(formula_like(log[part])) for part in ("column", "old", "new"))
    return ["a spreadsheet may run some cells of the change log as formulas"] * risky
