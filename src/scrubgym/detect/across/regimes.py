"""Rows that break a rule together because another column sets them apart.

If every wholesale order has another price, or every row of one year, the rule has a second half,
and those rows are not at fault.
"""

from collections.abc import Iterable

import numpy as np

from scrubgym.detect.across.chronology import calendars
from scrubgym.detect.across.dissent import dissent
from scrubgym.detect.across.links import Link
from scrubgym.detect.across.memory import per_part
from scrubgym.detect.across.proposals import FAINTEST
from scrubgym.detect.across.sample import neighbours
from scrubgym.table import Column, Table
from scrubgym.table.column import Indices, Mask

_FEWEST = 3


def regimes(table: Table, link: Link) -> tuple[str, ...]:
    """The columns that set apart some of the rows which break a dependency."""
    doubt = dissent(table, link)
    if len(doubt.rows) < _FEWEST or doubt.slip.max() < FAINTEST:
        return ()
    own, days = (*link.by, link.column), calendars(table)
    return tuple(
        other
        for other in candidates(table, own)
        if _sets_apart(table, (*own, *days, other), link, other)
    )


def candidates(table: Table, own: tuple[str, ...]) -> Iterable[str]:
    """The columns near the last of `own` whose values repeat enough to mark a regime."""
    return (
        name
        for name in neighbours(table.names, table.names.index(own[-1]))
        if name not in own and 1 < len(table.columns[name].values) < len(table) / 2
    )


@per_part
def _sets_apart(part: Table, link: Link, other: str) -> bool:
    return bool(excused(part[other], dissent(part, link).rows).any())


def excused(column: Column, rows: Indices) -> Mask:
    """Which of these rows hold a value that few rows but these do, beyond any coincidence."""
    codes = column.codes[rows]
    among = np.bincount(codes + 1)[codes + 1]
    if among.max() < _FEWEST:
        return among < 0
    likely = (len(rows) / len(column) * 2) ** among * len(column.values) > 0.02
    return np.asarray(
        (codes >= 0) & (among >= np.maximum(0.6 * column.counts[codes], _FEWEST)) & ~likely
    )
