"""`scrubgym rules`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from scrubgym.cli import file_options
from scrubgym.errors import ScrubgymError

app = typer.Typer()


@app.command()
@file_options.with_reading_flags
def rules(
    context: typer.Context,
    file: file_options.File,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="OUT", help="A new TOML file. By default, they are printed."
        ),
    ] = None,
    **read: Any,
) -> None:
    """Draft a commented rules file from a table, to edit and give to `clean --rules`."""
    from scrubgym.cleaner import Cleaning
    from scrubgym.cleaner.drafting import draft_rules
    from scrubgym.cli import outcome
    from scrubgym.cli.display import working
    from scrubgym.files.atomic import atomic_path, is_stream

    if output and output.suffix.lower() == ".json":
        raise ScrubgymError(
            f"cannot write {output}: the draft is TOML; give a name that ends .toml"
        )
    outcome.make_way_for(context, output)
    with working("Reading"):
        cleaning = Cleaning(file, **read)
        draft = draft_rules(cleaning).encode()
    if not output:
        sys.stdout.buffer.write(draft)  # TOML is UTF-8 whatever the locale.
    elif not is_stream(output) and output.is_file() and output.read_bytes() != draft:
        # A draft is there to be edited, so even an earlier one is the user's work.
        raise ScrubgymError(f"cannot write {output}: it exists; delete it or give another name")
    else:
        with atomic_path(output, [file]) as path:
            path.write_bytes(draft)
        outcome.say(f"Wrote {output}")
    for note in cleaning.notes:
        outcome.complain(f"warning: {note}")
