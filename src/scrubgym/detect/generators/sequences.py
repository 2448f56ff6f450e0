"""Running numbers and dates, in which the rows before and after say what a cell should be."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from typing import NamedTuple

import numpy as np

from scrubgym.detect.cache import per_projection
from scrubgym.detect.candidates import Candidates, Repair
from scrubgym.detect.finding import Kind
from scrubgym.detect.generators.dates import date_forms
from scrubgym.detect.profile import profile, shuffled
from scrubgym.ops import Op
from scrubgym.ops.cells import SetCells
from scrubgym.table import Cell, Column, Rules, Table, per_column
from scrubgym.table.column import Floats, Indices
from scrubgym.table.dates import form_order, read_date, readings, write_date
from scrubgym.table.nulls import missing
from scrubgym.table.numbers import numbers

_WHOLE = re.compile(r"([0-9]{1,15})(\.0)?")
_PROBED = 60
_FEWEST_STEPS = 6
_SHORTEST_RUN = 4
_MOST_DATES = 20_000


class _Scale(NamedTuple):
    """Numbers, or else dates in a form, counted in days or in months."""

    form: str | None = None
    in_months: bool = False

    def position(self, text: Cell) -> float:
        """Where a text lies on the scale, or NaN."""
        if not self.form:
            return float(text) if text and _WHOLE.fullmatch(text) else np.nan
        moment = read_date(text or "", form_order(self.form))
        if not moment or not moment.day:
            return np.nan
        return (
            12 * moment.day.year + moment.day.month - 1
            if self.in_months
            else moment.day.toordinal()
        )

    def text(self, position: int, model: str) -> str:
        """The text at a position, written as the text `model` is."""
        if not self.form:
            digits, point, zero = model.partition(".")
            return str(position).zfill(len(digits) if digits[0] == "0" else 0) + point + zero
        moment = read_date(model, form_order(self.form))
        assert moment is not None
        year, month = divmod(position, 12)
        day = date(year, month + 1, 1) if self.in_months else date.fromordinal(position)
        return write_date(moment._replace(day=day), self.form)


def sequence(table: Table, rules: Rules) -> Iterator[Candidates]:
    """For each cell out of step between two runs that agree, the value that interpolation gives."""
    for name, column in table.columns.items():
        if _progression(column):
            yield from _candidates(table, (name,))


@per_column
def _progression(column: Column) -> tuple[_Scale, float] | None:
    """The scale and the step of an arithmetic progression, by a sample of adjacent rows."""
    seen = profile(column)
    if len(column.values) < max(0.4 * len(column), _FEWEST_STEPS) or seen.content == "text":
        return None
    rows = shuffled(len(column) - 1)[:_PROBED]
    probe, scale = column.cells_at(rows), _Scale()
    if seen.content == "date":
        main, others, unreadable = date_forms(column)
        is_sound = len(column.values) == len(column) and not (others or unreadable)
        if is_sound or len(column.values) > _MOST_DATES:
            return None  # Reading every date is slow, and a wrong one mostly repeats another.
        if len({r.moment.clock for text in seen.sample for r in readings(text)}) > 3:
            return None  # The time of day varies, and interpolation cannot tell it.
        scale = _Scale(main)
        days = [day for day in map(scale.position, probe) if np.isfinite(day)]
        firsts = sum(date.fromordinal(int(day)).day == 1 for day in days)
        scale = scale._replace(in_months=firsts > 0.8 * len(days))
    following = column.cells_at(rows + 1)
    differences = np.subtract([*map(scale.position, following)], [*map(scale.position, probe)])
    steps = Counter(differences[np.isfinite(differences) & (differences != 0)].tolist())
    for step, count in steps.most_common(1):
        if count >= max(_FEWEST_STEPS, len(probe) / 5):
            return scale, step
    return None


@per_projection
def _candidates(table: Table) -> list[Candidates]:
    ((name, column),) = table.columns.items()
    progression = _progression(column)
    assert progression is not None
    scale, step = progression
    positions: Floats = numbers(column)
    if scale.form:
        positions = column.spread(list(map(scale.position, column.values)), np.nan)
    offset = positions - step * np.arange(len(column))
    in_step = offset[1:] == offset[:-1]
    # A run is the rows of one offset, however many others lie between them.
    offsets, sizes = np.unique(offset, return_counts=True)
    runs = np.intersect1d(offsets[sizes >= _SHORTEST_RUN], offset[1:][in_step])
    if not len(anchors := np.flatnonzero(np.isin(offset, runs))):
        return []
    rows = np.setdiff1d(np.arange(anchors[0], anchors[-1]), anchors)
    place = anchors.searchsorted(rows)
    before, after = anchors[place - 1], anchors[place]
    broken = (offset[before] == offset[after]) & (offset[rows] != offset[before])
    rows, before, after = rows[broken], before[broken], after[broken]
    due = offset[before] + step * rows
    try:
        new = list(map(scale.text, due.astype(int).tolist(), map(str, column.cells_at(before))))
    except ValueError:
        return []  # The form has a field that these dates lack.
    features = {
        "is_gap": missing(column)[rows],
        "strength": np.mean(in_step),
        "violations": len(rows),
        "violation_rate": len(rows) / len(column),
        "run_breaks": np.mean(np.diff(offset[anchors]) != 0),
        "anchors_apart": after - before,
        # Rows that are merely out of order hold values of their own; copied values repeat.
        "repeats_a_run": np.isin(positions[rows], positions[anchors]).sum() / max(len(rows), 1),
        "ambiguous": np.isin(due, positions[rows]) & np.isin(positions[rows], due),
        "steps_off": np.nan_to_num(np.abs(positions[rows] - due) / abs(step)),
    }
    build = partial(_set_cells, name)
    kinds = [Repair(kind, "in sequence", build=build) for kind in (Kind.DEPENDENCY, Kind.DERIVABLE)]
    repairs = [kinds[is_gap] for is_gap in missing(column)[rows].tolist()]
    old, owner = column.cells_at(rows), np.arange(len(rows))
    return [Candidates("sequence", name, old, new, repairs, features, rows, owner, 0 * owner)]


def _set_cells(name: str, table: Table, rows: Indices, new: Sequence[Cell]) -> Op:
    return SetCells(column=name, cells=dict(zip(table.ids[rows].tolist(), new, strict=True)))
