"""From scored candidates to a few findings, each with the op that makes its changes."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from scrubgym.detect.candidates import Candidates, Repair
from scrubgym.detect.finding import SURE, Change, Finding
from scrubgym.ops import Op, ValueOp
from scrubgym.ops.cells import Replace
from scrubgym.ops.lookup import Lookup
from scrubgym.table import Cell, Column, Table
from scrubgym.table.column import Floats, Indices, Mask

_BANDS = (0.5, SURE)
"""Candidates on different sides of one of these probabilities never share a finding."""
_CHANGES_LISTED = 300
_MOST_SPARED = 8
_WITNESSES = 3


def findings_of(table: Table, batch: Candidates, score: Floats, keep: Mask) -> Iterator[Finding]:
    """One finding for each repair and band of probability among the kept candidates."""
    members: dict[tuple[Repair, int], list[int]] = {}
    bands = np.searchsorted(_BANDS, score, side="right").tolist()
    for at in np.flatnonzero(keep).tolist():
        members.setdefault((batch.repairs[at], bands[at]), []).append(at)
    for (repair, _), chosen in members.items():
        is_chosen = np.zeros(len(batch), dtype=bool)
        is_chosen[chosen] = True
        inside = np.flatnonzero(is_chosen[batch.owner])
        inside = inside[batch.rows[inside].argsort(kind="stable")]
        rows, owner = batch.rows[inside], batch.owner[inside]
        columns = tuple(name for name in (batch.column, repair.other) if name is not None)
        changes = _changes(table, batch, chosen, np.bincount(owner)[chosen])
        yield Finding(
            kind=repair.kind,
            columns=columns,
            rows=table.ids[rows],
            op=_op(table, batch, repair, rows, owner),
            confidence=round(float(score[owner].mean()), 4),
            changes=changes,
            reason=repair.reason,
            lossless=repair.lossless,
            witnesses=_witnesses(table, columns[0], repair, rows, changes) if changes else (),
            by=repair.by,
            originals=_originals(table, batch, inside),
        )


def _originals(table: Table, batch: Candidates, inside: Indices) -> dict[int, int]:
    if batch.originals is None:
        return {}
    repeats, originals = table.ids[batch.rows[inside]], table.ids[batch.originals[inside]]
    return dict(zip(repeats.tolist(), originals.tolist(), strict=True))


def _changes(
    table: Table, batch: Candidates, chosen: list[int], cells: Indices
) -> tuple[Change, ...]:
    if batch.column is None:
        return ()
    column = table[batch.column]
    changed: Counter[tuple[Cell, Cell]] = Counter()
    support: dict[tuple[Cell, Cell], int] = {}
    for at, count in zip(chosen, cells.tolist(), strict=True):
        change = batch.old[at], (new := batch.new[at])
        changed[change] += count
        if batch.support is not None:
            support[change] = max(support.get(change, 0), int(batch.support[at]))
        elif new in column.index:
            support[change] = int(column.counts[column.index[new]])
    listed = changed.most_common(_CHANGES_LISTED)
    return tuple(Change(*change, count, support.get(change, 0)) for change, count in listed)


def _witnesses(
    table: Table, name: str, repair: Repair, rows: Indices, changes: tuple[Change, ...]
) -> tuple[int, ...]:
    """Rows that hold the new value of the first change, under the same key if it has one."""
    old, new, _, support = changes[0]
    if not support:
        return ()
    column = table[name]
    changed = rows[column.holds([old])[rows]]
    agreeing = np.flatnonzero(column.holds([new]))
    for key in repair.by:
        codes = table[key].codes
        agreeing = agreeing[np.isin(codes[agreeing], codes[changed])]
    return tuple(table.ids[agreeing[:_WITNESSES]].tolist())


def _op(table: Table, batch: Candidates, repair: Repair, rows: Indices, owner: Indices) -> Op:
    if repair.build:
        return repair.build(table, rows, [batch.new[at] for at in owner.tolist()])
    name = batch.column or ""
    chosen, first = np.unique(owner, return_index=True)
    old, new = ([texts[at] for at in chosen.tolist()] for texts in (batch.old, batch.new))
    if repair.by:
        keys = (table[key].cells_at(rows[first]) for key in repair.by)
        return Lookup(column=name, by=repair.by, entries=tuple(zip(*keys, old, new, strict=True)))
    mapping = dict(zip(map(str, old), new, strict=True))
    if repair.op and (spared := _overreach(repair.op, table[name], mapping)) is not None:
        return repair.op.model_copy(update={"column": name, "spare": spared})
    return Replace.model_construct(column=name, mapping=mapping)


def _overreach(op: ValueOp, column: Column, mapping: dict[str, Cell]) -> tuple[str, ...] | None:
    """The few values to spare so that the op makes just these changes; None if no few will do."""
    spared = []
    for value in column.values:
        try:
            new = op.rewrite(value)
        except ValueError:
            new = value
        if new != mapping.get(value, value):
            spared.append(value)
            if value in mapping or len(spared) > _MOST_SPARED:
                return None
    return tuple(spared)
