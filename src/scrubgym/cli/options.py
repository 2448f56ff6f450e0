"""Options that several commands share."""

import json
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scrubgym.errors import ScrubgymError

if TYPE_CHECKING:
    from scrubgym.envs.registry import Source


class SplitName(StrEnum):
    TRAIN = "train"
    TEST = "test"


def _json_object(text: str) -> dict[str, Any]:
    try:
        fields = json.loads(text)
    except ValueError as error:
        raise typer.BadParameter(f"it is not JSON: {error}") from None
    if not isinstance(fields, dict):
        raise typer.BadParameter("it must be a JSON object")
    return fields


Tasks = Annotated[
    list[str] | None,
    typer.Option(
        "--task",
        metavar="ID",
        help="A task id, or one varied as in repair_easy,rows=100. Repeatable.",
    ),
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
Corpus = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        help="A folder of clean tables, split by table. By default it poses the levels of sql.",
    ),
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
History = Annotated[
    bool,
    typer.Option("--history", help="Let agents see their earlier steps, as they always do in sql."),
]
MaxTokens = Annotated[int | None, typer.Option(min=1, help="The limit on a model's reply.")]
ExtraBody = Annotated[
    Any,
    typer.Option(
        metavar="JSON",
        parser=_json_object,
        help='Further request fields for openai:, such as {"reasoning_effort": "low"}.',
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]


def sources(
    tasks: list[str] | None,
    pairs: list[Path] | None,
    tables: list[Path] | None,
    target: str | None,
    corpus: Path | None = None,
) -> list["Source"]:
    """What the options name, or every registered task if they name nothing.

    With a corpus, the tasks are played on it. A level of `sql` is played on the pairs and tables,
    if there are any; other tasks are played beside them.
    """
    from scrubgym.envs.registry import Source, environment_of, presets

    if target is not None and not tables:
        raise ScrubgymError("--target needs --table")
    files = [Source(pair=pair) for pair in pairs or ()]
    files += [Source(table=table, target=target) for table in tables or ()]
    sql = [task for task in tasks or () if environment_of(task) == "sql"]
    if corpus is not None:
        levels = [task for task, preset in presets().items() if preset.env == "sql"]
        named = [Source(task, corpus=corpus) for task in tasks or levels]
    else:
        named = [Source(task) for task in tasks or () if not (files and task in sql)]
    if sql:
        files = [replace(source, task=task) for source in files for task in sql]
    return [*named, *files] or [Source(task) for task in presets()]
