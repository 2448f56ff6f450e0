"""`scrubgym serve`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from scrubgym.cli import options
from scrubgym.errors import ScrubgymError

app = typer.Typer()


@app.command()
def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[
        int, Option(envvar="PORT", min=0, max=65535, help="0 picks a free port.")
    ] = 8000,
    workers: Annotated[
        int, Option(min=1, help="Processes. With several, only WebSocket episodes are served.")
    ] = 1,
    pair: options.Pairs = None,
    table: options.Tables = None,
    target: options.Target = None,
    runs: Annotated[
        list[Path] | None,
        Option(
            metavar="DIR",
            file_okay=False,
            help="Show the run folders in here on the dashboard. Repeatable.",
        ),
    ] = None,
    token: Annotated[
        str | None, Option(envvar="SCRUBGYM_TOKEN", help="A bearer token that callers must send.")
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        Option(envvar="SPACE_HOST", help="A name under which browsers reach the server."),
    ] = None,
    max_sessions: Annotated[int, Option(min=1, help="Sessions at once, per worker.")] = 512,
    idle_seconds: Annotated[
        float, Option(min=0.1, help="How long a silent session is kept.")
    ] = 1800,
    corpus: options.Corpus = None,
    tasks: Annotated[
        list[str] | None,
        Option("--task", metavar="ID", help="A level to pose on your data. Repeatable."),
    ] = None,
    protocol_only: Annotated[
        bool,
        Option(
            "--protocol-only",
            help="Leave out the dashboard, /board, /auto and the seed, which give answers away.",
        ),
    ] = False,
) -> None:
    """Serve the environments over OpenEnv and plain HTTP, and the dashboard."""
    from scrubgym.server import launch
    from scrubgym.server.settings import Settings

    own_data = bool(pair or table or target or corpus)
    if tasks and not own_data:
        raise ScrubgymError("--task needs --corpus, --table or --pair: every other task is served")
    if runs and protocol_only:
        raise ScrubgymError("--runs are shown on the dashboard, which --protocol-only leaves out")
    sources = options.sources(tasks, pair, table, target, corpus) if own_data else ()
    settings = Settings(
        host=host,
        port=port,
        workers=workers,
        sources=tuple(sources),
        token=token,
        # A Space with a domain of its own lists its names with commas.
        allowed_hosts=tuple(name for names in allow_host or () for name in names.split(",")),
        max_sessions=max_sessions,
        idle_seconds=idle_seconds,
        runs=tuple(runs or ()),
        protocol_only=protocol_only,
    )
    launch.serve(settings)
