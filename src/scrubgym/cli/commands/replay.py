"""`scrubgym replay`."""

from pathlib import Path
from typing import Annotated

import typer

from scrubgym.cli import file_options

app = typer.Typer()


@app.command()
def replay(
    context: typer.Context,
    recipe: Annotated[Path, typer.Argument(metavar="RECIPE", help="As `clean` wrote it.")],
    file: file_options.File,
    output: file_options.Output = None,
    keep: file_options.Keep = None,
    encoding: file_options.Encoding = None,
    separator: file_options.Separator = None,
    header_row: file_options.HeaderRow = None,
    header_rows: file_options.HeaderRows = None,
    footer_rows: file_options.FooterRows = None,
    sheet: file_options.Sheet = None,
    ragged: file_options.Ragged = False,
    no_quotes: file_options.NoQuotes = False,
) -> None:
    """Apply a recipe to another file, and name any column that no longer fits."""
    from scrubgym.cleaner import Cleaning, Recipe
    from scrubgym.cleaner.outputs import Outputs, default_output
    from scrubgym.cli import outcome
    from scrubgym.cli.display import working

    loaded, output = Recipe.load(recipe), output or default_output(file)
    if file.exists():
        Outputs.beside(output, [file])
    with working("Replaying"):
        cleaning = Cleaning.replayed(
            loaded, file, keep=keep or (), **file_options.read_flags(context)
        )
    outcome.save(cleaning, output, recipe=False)
