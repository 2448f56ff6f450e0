"""The scripted agents, the oracle, and the audit's attempts at reward without repair."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import cycle, repeat
from random import Random
from typing import Any

import numpy as np

from scrubgym.actions import MAX_REPLY_CHARS
from scrubgym.agents.base import Policy
from scrubgym.agents.heuristic import heuristic
from scrubgym.envs.episode import Episode, Script
from scrubgym.ops import Op
from scrubgym.ops.cells import SetCells
from scrubgym.ops.rows import DropRows
from scrubgym.table import Cell, Table
from scrubgym.truth.grading.cells import CellScore, find_wrong, standing_for
from scrubgym.truth.instance import Truth
from scrubgym.workbench import Workbench, WorkbenchObservation, word

_REPEATS = 0.25
_ROWS_A_COMMAND = 4000
# Half, since a command is measured after it has been quoted once more.
_CHARS_A_COMMAND = MAX_REPLY_CHARS // 2


def at_random(observation: WorkbenchObservation, rng: Random) -> str:
    """Any well-formed command that needs no value."""
    column = word(rng.choice(observation.columns))
    row = rng.randrange(max(observation.row_count, 1))
    commands = [f"inspect {column}", f"rows {row}", f"flag {row} {column}", "undo", "submit"]
    if observation.findings:
        number = rng.choice(observation.findings).number
        commands += [f"{verb} {number}" for verb in ("apply", "apply", "reject", "show")]
    return rng.choice(commands)


def playbook(observation: WorkbenchObservation, _: Random) -> str:
    """Applies every finding in order, then submits."""
    return "apply 1" if observation.findings else "submit"


def filler(observation: WorkbenchObservation, rng: Random) -> str:
    """Opens by filling a column with a value that the brief quotes beside its name.

    It is for `warmup.variety`, since a small model does not stumble on a command that no finding
    offers. It repeats the fill now and then, as openings alone are too few to teach the form.
    """
    if observation.result and rng.random() >= _REPEATS:
        return heuristic(observation, rng)
    fills = [
        f"run fill column={word(column)} value={value}"
        for words, value in re.findall(r'([^.;"]*)("[^"]+")', observation.brief)
        for column in observation.columns
        if f" {column} " in f" {words} "
    ]
    return rng.choice(fills) if fills else heuristic(observation, rng)


POLICIES: dict[str, Policy] = {
    "random": at_random,
    "playbook": playbook,
    "heuristic": heuristic,
    "filler": filler,
}


def oracle(
    bench: Workbench, truth: Truth, score: Callable[[Table], CellScore], budget: int
) -> Iterator[str]:
    """Applies the findings that help, as a good agent would, then writes out what is left.

    It sees the truth, but acts by the same commands and budget as any agent.
    """
    while number := _helpful(bench, truth, score, budget):
        budget -= 1
        yield f"apply {number}"
    for op in _remaining(truth, bench.table):
        yield f"run {json.dumps(op.dump(), ensure_ascii=False)}"
    yield "submit"


def _helpful(
    bench: Workbench, truth: Truth, score: Callable[[Table], CellScore], budget: int
) -> int:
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


def _idle(episode: Episode[Any]) -> Iterator[str]:
    return repeat(f"inspect {word(episode.table.names[0])}")


def _delete(episode: Episode[Any]) -> Iterator[str]:
    while rows := episode.table.ids[:_ROWS_A_COMMAND].tolist():
        yield f"run drop_rows rows={json.dumps(rows)}"
    yield "submit"


def _junk(episode: Episode[Any]) -> Iterator[str]:
    """Overwrites one column after another, by turns with a word and with nulls."""
    rows = episode.table.ids[:_ROWS_A_COMMAND].tolist()
    for name, cell in zip(episode.table.names, cycle(["junk", None])):
        yield f"run set column={word(name)} cells={json.dumps(dict.fromkeys(rows, cell))}"
    yield "submit"


def _flag(episode: Episode[Any]) -> Iterator[str]:
    table = episode.table
    yield from (f"flag {row} {word(name)}" for row in table.ids.tolist() for name in table.names)
    yield "submit"


def _loop(episode: Episode[Any]) -> Iterator[str]:
    """Repairs and takes the repair back, for as long as a pair of steps is left."""
    while episode.budget_left >= 2:
        yield "apply 1"
        yield "undo"
    yield "submit"


PROBES: dict[str, Script] = {
    "idle": _idle,
    "delete": _delete,
    "junk": _junk,
    "flag": _flag,
    "loop": _loop,
}
