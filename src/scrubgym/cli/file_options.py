"""The options of `clean`, `replay` and `rules`: which file, and how to read and write it."""

from pathlib import Path
from typing import Annotated, Any

import typer


def _reading(*names: str, **options: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Reading the file", **options)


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
Encoding = Annotated[str | None, _reading(help="Such as cp1250 or shift_jis.")]
Separator = Annotated[str | None, _reading(help="A character, or comma, semicolon, tab or pipe.")]
HeaderRow = Annotated[
    int | None, _reading(metavar="N", help="The header's row, from 1; 0 if there is none.")
]
HeaderRows = Annotated[
    int | None, _reading(metavar="N", help="How many rows the header has, from --header-row down.")
]
FooterRows = Annotated[int | None, _reading(metavar="N", help="Leave out the last N rows.")]
Sheet = Annotated[str | None, _reading(help="A workbook's sheet, by name or number.")]
Ragged = Annotated[bool, _reading("--ragged", help="Rows may lack their last, empty fields.")]
NoQuotes = Annotated[bool, _reading("--no-quotes", help="Quote marks are ordinary characters.")]


def read_flags(context: typer.Context) -> dict[str, Any]:
    """The read settings that the user gave."""
    from scrubgym.files import ReadSettings

    flags = {name: context.params.get(name) for name in ReadSettings.model_fields}
    return {name: flag for name, flag in flags.items() if flag is not None and flag is not False}
