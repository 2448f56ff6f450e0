"""`scrubgym pairs fetch` and `scrubgym corpus fetch`."""

from pathlib import Path
from typing import Annotated

import typer

from scrubgym.errors import ScrubgymError

app = typer.Typer()
pairs = typer.Typer(no_args_is_help=True, help="Public dirty tables with their clean versions.")
corpus = typer.Typer(no_args_is_help=True, help="Real tables, as their publishers released them.")
app.add_typer(pairs, name="pairs")
app.add_typer(corpus, name="corpus")

Host = Annotated[
    str, typer.Option(metavar="URL", help="Serves files as OWNER/REPOSITORY/COMMIT/PATH.")
]
_HOST = "https://raw.githubusercontent.com"
_PAIRS, _CORPUS = Path("pairs"), Path("corpus")


@pairs.command("fetch")
def fetch_pairs(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="By default, all of them.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Gets a folder for each pair.")] = _PAIRS,
    host: Host = _HOST,
) -> None:
    """Download the pairs from their authors' repositories, and check their hashes."""
    from scrubgym.truth.public_data import fetch, public_pairs

    known = public_pairs()
    if unknown := [name for name in names or () if name not in known]:
        raise ScrubgymError(f"unknown pair {unknown[0]!r}; the pairs are {', '.join(known)}")
    for name in names or known:
        state = "fetched" if fetch(known[name], out / name, host) else "already there"
        print(f"{out / name}: {state}. {known[name].attribution}")


@corpus.command("fetch")
def fetch_corpus(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Gets the folders train, test and pairs.")
    ] = _CORPUS,
    host: Host = _HOST,
) -> None:
    """Download 167 open-government tables and 37 pairs (31 MB), and check their hashes."""
    from scrubgym.cli.display import progress_bar
    from scrubgym.truth.public_data import fetch, public_corpus

    data = public_corpus()
    with progress_bar("files") as progress:
        fetched = fetch(data, out, host, progress)
    kept = len(data.files) - fetched
    print(f"{out}: of {len(data.files)} files, {fetched} fetched, {kept} already there.")
    print(data.attribution)
