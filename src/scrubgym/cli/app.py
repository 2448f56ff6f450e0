"""The `scrubgym` command. Each module of `commands` adds one, and imports late to stay quick."""

import importlib
import io
import pkgutil
import sys
from typing import Annotated

import typer

import scrubgym
from scrubgym.cli import commands
from scrubgym.errors import ScrubgymError
from scrubgym.wording import printable

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for module in pkgutil.iter_modules(commands.__path__):
    app.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"scrubgym {scrubgym.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Train and measure agents that clean tables, and put them to work on your own files."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # Its encoding may not hold a user's text.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="scrubgym")
    except (ScrubgymError, OSError) as error:
        print(f"scrubgym: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
