"""Typos: what spelling suggests, weighed by the rest of each row."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scrubgym.detect.column.fixes import Fix, grouped, placed
from scrubgym.detect.column.typos.respellings import respellings
from scrubgym.detect.finding import Finding, Kind
from scrubgym.table import Column, Rules, Table, per_column, per_pair
from scrubgym.table.column import Floats, Indices, Mask

_SUREST = 0.97
"""Spelling alone is never certain, so a well-supported dependency is repaired first."""

_NEAR = 30
"""The columns heard on either side. To hear all would be quadratic in a wide table."""

_WITNESSES = 12
_FOR, _AGAINST = 4.0, 0.02


class _Rows(NamedTuple):
    """For the fixes that lead to a value in the column: a row of the old and rows of the new."""

    fixes: Indices
    suspect: Indices
    witnesses: Indices
    present: Mask


def typos(table: Table, rules: Rules) -> Iterator[Finding]:
    columns = list(table.columns.values())
    for at, (name, column) in enumerate(table.columns.items()):
        rule = rules.of(name)
        if rule.allowed or not (fixes := respellings(column)):
            continue
        near = columns[max(at - _NEAR, 0) : at + _NEAR + 1]
        others = (other for other in near if other is not column)
        ratios = [ratio for other in others if (ratio := _context(column, other)) is not None]
        key = name, rule, b"".join(ratio.tobytes() for ratio in ratios)
        if key not in (memory := _remembered(column)):
            memory.clear()
            memory[key] = grouped(Kind.TYPO, name, column, rule, _weighed(fixes, ratios))
        yield from placed(memory[key], table)


@per_column
def _remembered(_: Column) -> dict[object, list[Finding]]:
    return {}


def _weighed(fixes: list[Fix], ratios: list[Floats]) -> Iterator[Fix]:
    weights = [1.0] * len(fixes)
    if ratios:
        # Columns that follow this one also follow each other, so they are one witness each way.
        each = np.array(ratios)
        against, towards = each.min(axis=0).clip(_AGAINST, 1), each.max(axis=0).clip(1, _FOR)
        outvoted = (each > 1).sum(axis=0) > 2 * (each < 0.5).sum(axis=0)
        weights = np.where(outvoted | (against >= 0.5), towards, against).tolist()
    for fix, weight in zip(fixes, weights, strict=True):
        chance = min(fix.confidence, 0.999)
        chance = weight * chance / (weight * chance + 1 - chance)
        # A look-alike that its row vouches for is still worth a glance.
        yield fix._replace(confidence=min(max(chance, min(fix.confidence, 0.2)), _SUREST))


@per_column
def _rows(column: Column) -> _Rows:
    index = column.index
    known = [
        (at, index[fix.old], index[fix.new])
        for at, fix in enumerate(respellings(column))
        if fix.new in index and fix.confidence > 0.02
    ]
    fixes, old, new = np.array(known, dtype=int).reshape(-1, 3).T
    order = column.codes.argsort(kind="stable")
    starts = len(column) - column.counts[::-1].cumsum()[::-1]
    sizes, steps = column.counts[new][:, None], np.arange(_WITNESSES)
    picks = np.where(sizes > _WITNESSES, steps * sizes // _WITNESSES, steps % sizes)
    return _Rows(fixes, order[starts[old]], order[starts[new][:, None] + picks], steps < sizes)


@per_pair
def _context(column: Column, other: Column) -> Floats | None:
    """For each fix, how much likelier the suspect's cell in `other` is if it is a typo.

    None where the rows of the proposed values do not agree in `other` beyond chance.
    """
    fixes, suspect, witnesses, present = _rows(column)
    if not len(fixes) or not 1 < len(other.values) < 0.8 * len(other):
        return None
    theirs = other.codes[witnesses]
    present = present & (theirs >= 0)
    both = present[:, 1:] & present[:, :-1]
    pairs = np.count_nonzero(both)
    agreement = np.count_nonzero(both & (theirs[:, 1:] == theirs[:, :-1])) / (pairs + 1)
    if agreement < 0.5:
        return None
    shares = other.counts / other.counts.sum()
    by_chance = shares @ shares
    # Where one value fills most rows, any few rows agree.
    if by_chance > 0.55 or (bond := (agreement - by_chance) / (1 - by_chance)) < 0.5:
        return None
    own = other.codes[suspect]
    heard = present.sum(axis=1)
    alike = (present & (theirs == own[:, None])).sum(axis=1) / heard.clip(1)
    ratio = np.ones(len(respellings(column)))
    ratio[fixes] = np.where((own >= 0) & (heard > 0), bond * alike / shares[own] + 1 - bond, 1)
    return ratio
