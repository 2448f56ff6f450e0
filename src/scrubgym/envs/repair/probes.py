"""Attempts at reward without repair. The audit shows that none of them pays."""

import json
from collections.abc import Iterator
from itertools import cycle, repeat
from typing import Any

from scrubgym.envs.episode import Episode, Script
from scrubgym.workbench import word

_ROWS_A_COMMAND = 4000


def idle(episode: Episode[Any]) -> Iterator[str]:
    return repeat(f"inspect {word(episode.table.names[0])}")


def delete(episode: Episode[Any]) -> Iterator[str]:
    while rows := episode.table.ids[:_ROWS_A_COMMAND].tolist():
        yield f"run drop_rows rows={json.dumps(rows)}"
    yield "submit"


def junk(episode: Episode[Any]) -> Iterator[str]:
    """Overwrites one column after another, by turns with a word and with nulls."""
    rows = episode.table.ids[:_ROWS_A_COMMAND].tolist()
    for name, cell in zip(episode.table.names, cycle(["junk", None])):
        yield f"run set column={word(name)} cells={json.dumps(dict.fromkeys(rows, cell))}"
    yield "submit"


def flag(episode: Episode[Any]) -> Iterator[str]:
    table = episode.table
    yield from (f"flag {row} {word(name)}" for row in table.ids.tolist() for name in table.names)
    yield "submit"


def loop(episode: Episode[Any]) -> Iterator[str]:
    """Repairs and takes the repair back, for as long as a pair of steps is left."""
    while episode.budget_left >= 2:
        yield "apply 1"
        yield "undo"
    yield "submit"


PROBES: dict[str, Script] = {
    "idle": idle,
    "delete": delete,
    "junk": junk,
    "flag": flag,
    "loop": loop,
}
