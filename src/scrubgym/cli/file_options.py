"""The options of `clean`, `replay` and `rules`: which file, and how to read and write it."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

File = Annotated[
    Path,
    typer.Argument(metavar="FILE", help="CSV, TSV, Excel, ODS, Parquet or JSON, also compressed."),
]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="OUT",
        help="By default NAME.clean.EXT. Its ending sets the format.",
    ),
]
Keep = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="Leave this column as it is. Repeatable.")
]
RulesFile = Annotated[
    Path | None,
    typer.Option(
        "--rules",
        metavar="FILE",
        help="What the columns should hold: TOML, JSON or a Frictionless Table Schema.",
    ),
]
Typed = Annotated[
    bool,
    typer.Option("--typed", help="Write declared and evident types to Parquet, Excel or JSON."),
]

_READING: dict[str, tuple[Any, str | None, str]] = {
    "encoding": (str | None, None, "Such as cp1250 or shift_jis."),
    "separator": (str | None, None, "A character, or comma, semicolon, tab or pipe."),
    "header_row": (int | None, "N", "The header's row, from 1; 0 if there is none."),
    "header_rows": (int | None, "N", "How many rows the header has, from --header-row down."),
    "footer_rows": (int | None, "N", "Leave out the last N rows."),
    "sheet": (str | None, None, "A workbook's sheet, by name or number."),
    "ragged": (bool, None, "Rows may lack their last, empty fields."),
    "no_quotes": (bool, None, "Quote marks are ordinary characters."),
}
"""For each field of `ReadSettings`: its type, its placeholder and its help."""


def with_reading_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the reading flags in place of its `**read`, which gets those that are set."""

    @wraps(command)
    def run(**given: Any) -> None:
        unset = (name for name in _READING if given[name] is None or given[name] is False)
        command(**{name: given[name] for name in given.keys() - unset})

    signature = inspect.signature(command)
    parameters = [*signature.parameters.values()][:-1]
    for name, (kind, metavar, text) in _READING.items():
        flag = f"--{name.replace('_', '-')}"
        option = typer.Option(flag, metavar=metavar, help=text, rich_help_panel="Reading the file")
        parameter = inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=False if kind is bool else None,
            annotation=Annotated[kind, option],
        )
        parameters.append(parameter)
    vars(run)["__signature__"] = signature.replace(parameters=parameters)
    return run
