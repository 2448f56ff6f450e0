"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scrubgym.errors import ScrubgymError

if TYPE_CHECKING:
    from scrubgym.envs.registry import Source


class SplitName(StrEnum):
    TRAIN = "train"
    TEST = "test"


Tasks = Annotated[
    list[str] | None, typer.Option("--task", metavar="ID", help="A task id. Repeatable.")
]
Pairs = Annotated[
    list[Path] | None,
    typer.Option(
        "--pair", metavar="DIR", help="A folder with dirty.csv and clean.csv. Repeatable."
    ),
]
Tables = Annotated[
    list[Path] | None,
    typer.Option("--table", metavar="FILE", help="A clean table, corrupted per seed. Repeatable."),
]
Target = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN", help="The label column, which makes --table a datacentric task."
    ),
]
Reward = Annotated[
    str | None, typer.Option(help="classic or outcome. By default, classic where there is one.")
]
Temperature = Annotated[float, typer.Option(min=0, help="For models. At 0 they decode greedily.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]


def sources(
    tasks: list[str] | None, pairs: list[Path] | None, tables: list[Path] | None, target: str | None
) -> list["Source"]:
    """What the options name, or every registered task if they name nothing."""
    from scrubgym.envs.registry import Source, presets

    if target is not None and not tables:
        raise ScrubgymError("--target needs --table")
    named = [
        *(Source(task=task) for task in tasks or ()),
        *(Source(pair=pair) for pair in pairs or ()),
        *(Source(table=table, target=target) for table in tables or ()),
    ]
    return named or [Source(task=task) for task in presets()]
