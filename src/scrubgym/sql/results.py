"""What one statement gave, as data and as text of a bounded length."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from scrubgym.sql.quoting import identifier, literal
from scrubgym.table import Cell, Edit, Patch
from scrubgym.wording import counted, cut

_COLUMNS_SHOWN = 12
_CHANGED_CELL_CHARS = 60
_CELL_WIDTHS = (300, 120, 60, 30, 15)
_FEW_ROWS = 5


class ChangedCell(BaseModel):
    model_config = ConfigDict(frozen=True)

    row: int
    column: str
    old: Cell
    new: Cell

    def render(self) -> str:
        return f"{identifier(cut(self.column, 60))}: {literal(self.old)} -> {literal(self.new)}"


class Result(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: Literal["rows", "change", "done"]
    """A query's rows, a change to `t`, or anything else."""
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[Cell, ...], ...] = ()
    """The first rows, as text. A cell that was cut ends in `…`."""
    row_count: int = 0
    more: bool = False
    """Whether the query has yet more rows than were counted."""
    summary: str = ""
    """Such as `3 cells changed, 1 row removed`."""
    cells: tuple[ChangedCell, ...] = ()
    """A few of the changed cells."""

    @classmethod
    def of_patch(cls, patch: Patch, examples: int) -> "Result":
        """With about this many changed cells, and at least one from each of the first columns."""
        edits = patch.edits[:_COLUMNS_SHOWN]
        each = -(-examples // max(len(edits), 1))
        cells = tuple(cell for edit in edits for cell in _examples(edit, each))
        return cls(kind="change", summary=patch.summary(), cells=cells)

    def fitted(self, limit: int) -> "Result":
        """With only what can be rendered in about `limit` characters.

        Cells are shortened until a few rows fit, then rows are left out. The first one stays.
        """
        if self.kind != "rows":
            cells = self.cells
            while cells and len(self.model_copy(update={"cells": cells}).render()) > limit:
                cells = cells[:-1]
            return self.model_copy(update={"cells": cells})
        for width in _CELL_WIDTHS:
            header = tuple(cut(name, max(width, 30)) for name in self.columns)
            rows, room = [], limit - len(_line(header)) - len(self._footer(0))
            for row in self.rows:
                shortened = tuple(cell and cut(cell, width) for cell in row)
                room -= len(_line(shortened)) + 1
                if room < 0:
                    break
                rows.append(shortened)
            if len(rows) >= min(_FEW_ROWS, len(self.rows)) and (rows or room >= 0):
                break
        if not rows and room < 0:
            return self._first_columns(header, limit)
        return self.model_copy(update={"columns": header, "rows": tuple(rows)})

    def render(self) -> str:
        if self.kind != "rows":
            return "\n".join([self.summary, *(cell.render() for cell in self.cells)])
        lines = [_line(self.columns), *map(_line, self.rows)]
        if len(self.rows) != self.row_count or not self.rows:
            lines.append(self._footer(len(self.rows)))
        return "\n".join(lines)

    def _footer(self, shown: int) -> str:
        total = f"{'over ' * self.more}{counted(self.row_count, 'row')}"
        return f"… {shown} of {total} shown" if self.row_count else "(0 rows)"

    def _first_columns(self, header: tuple[str, ...], limit: int) -> "Result":
        """The header and the first row, in as many columns as fit, and then a column of `…`."""
        first = [tuple(c and cut(c, _CELL_WIDTHS[-1]) for c in row) for row in self.rows[:1]]
        sizes = np.cumsum([len(_line(cells)) + 1 for cells in zip(header, *first, strict=True)])
        kept = max(int(np.searchsorted(sizes, limit - 50)), 1)
        if kept < len(header):
            header = (*header[:kept], f"… {len(header) - kept} more columns")
            first = [(*row[:kept], "…") for row in first]
        return self.model_copy(update={"columns": header, "rows": tuple(first)})


def _examples(edit: Edit, count: int) -> list[ChangedCell]:
    """Distinct changes, spread over the edit."""
    pairs = edit.old.codes.astype(np.int64) * (len(edit.new.values) + 1) + edit.new.codes
    _, firsts = np.unique(pairs, return_index=True)
    spread = firsts[:: max(len(firsts) // count, 1)][:count].tolist()
    return [
        ChangedCell(row=int(edit.rows[at]), column=edit.column, old=old, new=new)
        for at in spread
        for old, new in [_shortened(edit.old[at], edit.new[at])]
    ]


def _shortened(old: Cell, new: Cell) -> tuple[Cell, Cell]:
    """Both texts from a little before their first difference, if they are long."""
    if old and new and max(len(old), len(new)) > _CHANGED_CELL_CHARS:
        pairs = enumerate(zip(old, new, strict=False))
        start = next((at for at, (a, b) in pairs if a != b), min(len(old), len(new))) - 20
        if start > 0:
            old, new = "…" + old[start:], "…" + new[start:]
    return old and cut(old, _CHANGED_CELL_CHARS), new and cut(new, _CHANGED_CELL_CHARS)


def _line(cells: Sequence[Cell]) -> str:
    return "|".join(map(_written, cells))


def _written(cell: Cell) -> str:
    """Bare, unless it could then be misread: a null, or a text that is empty, padded or odd."""
    if not cell or cell == "NULL" or cell[0] in " '" or cell[-1] == " " or "|" in cell:
        return literal(cell)
    return cell if cell.isprintable() else literal(cell)


def fit_together(results: Sequence[Result], limit: int) -> tuple[Result, ...]:
    """Shares `limit` characters among results: the short ones whole, and the rest equally."""
    fitted = [result.fitted(limit) for result in results]
    if len(fitted) > 1:
        sizes = [len(result.render()) + 2 for result in fitted]
        for done, at in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
            if sizes[at] > (share := limit // (len(sizes) - done)):
                fitted[at] = results[at].fitted(share)
            limit -= len(fitted[at].render()) + 2
    return tuple(fitted)
