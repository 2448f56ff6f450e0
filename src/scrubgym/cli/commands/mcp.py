"""`scrubgym mcp`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def mcp(
    folder: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The one folder in which it may read and add files."),
    ] = None,
) -> None:
    """Serve an assistant over MCP, on standard input and output."""
    from scrubgym.adapters.mcp import create_server

    create_server(folder).run()
