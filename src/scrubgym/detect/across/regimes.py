"""Rows that break a rule together because another column sets them apart.

If every wholesale order has another price, or every row of one year, the rule has a second half,
and those rows are not at fault.
"""

import numpy as np

from scrubgym.detect.across.dissent import Dissent
from scrubgym.detect.across.links import Link
from scrubgym.detect.across.memory import per_part
from scrubgym.detect.across.proposals import FAINTEST
from scrubgym.detect.across.sample import neighbours
from scrubgym.table import Column, Table, per_column
from scrubgym.table.column import Indices, Mask

_FEWEST = 3
_OWN = 0.6
"""The part of a value's rows that must break the rule."""


def regimes(table: Table, link: Link, doubt: Dissent) -> tuple[str, ...]:
    """The columns that set apart some of the rows which break a dependency."""
    if len(doubt.rows) < _FEWEST or doubt.slip.max() < FAINTEST:
        return ()
    near = neighbours(table.names, table.names.index(link.column))
    return _regimes(table, (*link.by, link.column, *near), link, doubt.rows.tobytes())


@per_part
def _regimes(part: Table, link: Link, positions: bytes) -> tuple[str, ...]:
    rows = np.frombuffer(positions, dtype=np.intp)
    return tuple(
        name
        for name, column in list(part.columns.items())[len(link.by) + 1 :]
        if _OWN * _rarest(column) <= len(rows) and excused(column, rows).any()
    )


@per_column
def _rarest(column: Column) -> float:
    """The fewest rows that a value which could mark a regime has."""
    counts = column.counts[column.counts >= _FEWEST]
    return float(counts.min()) if len(counts) and len(column.values) < len(column) / 2 else np.inf


def excused(column: Column, rows: Indices) -> Mask:
    """Which of these rows hold a value that few rows but these do, beyond any coincidence."""
    codes = column.codes[rows]
    among = np.bincount(codes + 1)[codes + 1]
    if not (typical := among >= np.maximum(_OWN * column.counts[codes], _FEWEST)).any():
        return np.asarray(typical)
    likely = (len(rows) / len(column) * 2) ** among * len(column.values) > 0.02
    return np.asarray((codes >= 0) & typical & ~likely)
