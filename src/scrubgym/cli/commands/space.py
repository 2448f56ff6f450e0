"""`scrubgym space`."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()

_HERE = Path()


@app.command()
def space(
    out: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    checkout: Annotated[Path, typer.Option(metavar="DIR", help="scrubgym's source.")] = _HERE,
) -> None:
    """Write a folder to deploy as a Hugging Face Space, with `openenv push` or with git."""
    from scrubgym.server.space import write_space

    write_space(checkout, out)
    print(f"Wrote {out}. To deploy it, run: openenv push {out}")
