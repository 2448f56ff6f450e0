"""`scrubgym replay`."""

from pathlib import Path
from typing import Annotated

import typer

from scrubgym.cli import cleaning as shared

app = typer.Typer()


@app.command()
def replay(
    context: typer.Context,
    recipe: Annotated[Path, typer.Argument(metavar="RECIPE", help="As `clean` wrote it.")],
    file: shared.File,
    output: shared.Output = None,
    keep: shared.Keep = None,
    encoding: shared.Encoding = None,
    separator: shared.Separator = None,
    header_row: shared.HeaderRow = None,
    footer_rows: shared.FooterRows = None,
    sheet: shared.Sheet = None,
    ragged: shared.Ragged = False,
    no_quotes: shared.NoQuotes = False,
) -> None:
    """Apply a recipe to another file, and name any column that no longer fits."""
    from scrubgym.cleaner import Cleaning, Recipe
    from scrubgym.cleaner.outputs import Outputs, default_output

    loaded, output = Recipe.load(recipe), output or default_output(file)
    if file.exists():
        Outputs.beside(output, [file])
    with shared.working("Replaying"):
        cleaning = Cleaning.replayed(loaded, file, keep=keep or (), **shared.read_flags(context))
    shared.save(cleaning, output, recipe=False)
