"""`scrubgym mcp`."""

from pathlib import Path
from typing import Annotated

import typer

from scrubgym.cli import options

app = typer.Typer()


@app.command()
def mcp(
    folder: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The one folder in which it may read and add files."),
    ] = None,
    corpus: options.Corpus = None,
) -> None:
    """Serve an assistant over MCP, on standard input and output."""
    from scrubgym.adapters.mcp import create_server

    create_server(folder, corpus).run()
