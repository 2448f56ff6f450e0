"""`scrubgym pairs`."""

from pathlib import Path
from typing import Annotated

import typer

from scrubgym.errors import ScrubgymError

app = typer.Typer()
pairs = typer.Typer(no_args_is_help=True, help="Public dirty tables with their clean versions.")
app.add_typer(pairs, name="pairs")

_OUT = Path("pairs")


@pairs.command()
def fetch(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="By default, all of them.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets a folder for each pair.")] = _OUT,
    host: Annotated[
        str, typer.Option(metavar="URL", help="Serves files as OWNER/REPOSITORY/COMMIT/PATH.")
    ] = "https://raw.githubusercontent.com",
) -> None:
    """Download the pairs from their authors' repositories, and check their hashes."""
    from scrubgym.cleaner.public_pairs import fetch_pair, public_pairs

    known = public_pairs()
    if unknown := [name for name in names or () if name not in known]:
        raise ScrubgymError(f"unknown pair {unknown[0]!r}; the pairs are {', '.join(known)}")
    for name in names or known:
        pair = known[name]
        state = "fetched" if fetch_pair(pair, out / name, host) else "already there"
        print(f"{out / name}: {state}. Credit: {pair.credit} ({pair.repository}, {pair.license})")
