"""The ceiling: it sees the truth, but acts by the same commands and budget as any agent."""

import json
from collections.abc import Callable, Iterator

import numpy as np

from scrubgym.actions import MAX_REPLY_CHARS
from scrubgym.ops import Op
from scrubgym.ops.cells import SetCells
from scrubgym.ops.rows import DropRows
from scrubgym.table import Cell, Table
from scrubgym.truth.grader import Score, find_wrong, standing_for
from scrubgym.truth.instance import Truth
from scrubgym.workbench import Workbench

# Half, since a command is measured after it has been quoted once more.
_CHARS_A_COMMAND = MAX_REPLY_CHARS // 2


def oracle(
    bench: Workbench, truth: Truth, score: Callable[[Table], Score], budget: int
) -> Iterator[str]:
    """Applies the findings that help, as a good agent would, then writes out what is left."""
    while number := _helpful(bench, truth, score, budget):
        budget -= 1
        yield f"apply {number}"
    for op in _remaining(truth, bench.table):
        yield f"run {json.dumps(op.dump(), ensure_ascii=False)}"
    yield "submit"


def _helpful(bench: Workbench, truth: Truth, score: Callable[[Table], Score], budget: int) -> int:
    """The first finding that repairs more than it damages and leaves steps to finish, or 0."""
    wrong = score(bench.table).wrong_after
    for number, finding in enumerate(bench.findings if wrong else (), 1):
        table = bench.table.apply(finding.op.run(bench.table).patch)
        if score(table).wrong_after < wrong and _holds_every_row(truth, table):
            return number if len(list(_remaining(truth, table))) + 2 <= budget else 0
    return 0


def _holds_every_row(truth: Truth, table: Table) -> bool:
    return bool(np.isin(standing_for(truth, table), table.ids).all())


def _remaining(truth: Truth, table: Table) -> Iterator[Op]:
    cells, surplus = find_wrong(truth, table)
    if len(surplus):
        yield DropRows(rows=tuple(surplus.tolist()))
    lost = {(fault.row, fault.column) for fault in truth.faults if not fault.recoverable}
    stand_ins = standing_for(truth, table)
    for name, wrong in cells.items():
        batch: dict[int, Cell] = {}
        size = 0
        for row, at in zip(wrong.tolist(), truth.clean.positions(wrong).tolist(), strict=True):
            cell = None if (row, name) in lost else truth.clean[name][at]
            length = len(json.dumps(cell)) + 12
            if batch and size + length > _CHARS_A_COMMAND:
                yield SetCells(column=name, cells=batch)
                batch, size = {}, 0
            batch[int(stand_ins[at])], size = cell, size + length
        if batch:
            yield SetCells(column=name, cells=batch)
