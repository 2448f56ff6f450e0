"""`scrubgym clean`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from scrubgym.cli import file_options
from scrubgym.errors import ScrubgymError

app = typer.Typer()


class LevelName(StrEnum):
    SAFE = "safe"
    THOROUGH = "thorough"


@app.command()
def clean(
    context: typer.Context,
    file: file_options.File,
    output: file_options.Output = None,
    level: Annotated[
        LevelName,
        typer.Option(help="safe: only what loses no information. thorough: sure inferences too."),
    ] = LevelName.SAFE,
    keep: file_options.Keep = None,
    rules: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Types, ranges, allowed values and keys: TOML or JSON."),
    ] = None,
    review: Annotated[bool, typer.Option("--review", help="Ask about each open finding.")] = False,
    agent: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Let heuristic, openai:MODEL or hf:NAME decide the rest."
        ),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and exit 1 if there are faults.")
    ] = False,
    encoding: file_options.Encoding = None,
    separator: file_options.Separator = None,
    header_row: file_options.HeaderRow = None,
    header_rows: file_options.HeaderRows = None,
    footer_rows: file_options.FooterRows = None,
    sheet: file_options.Sheet = None,
    ragged: file_options.Ragged = False,
    no_quotes: file_options.NoQuotes = False,
) -> None:
    """Repair a table. Writes a cleaned copy, a recipe, a change log and a report."""
    from scrubgym.cleaner import Cleaning
    from scrubgym.cleaner.agent import consult, disclosure, load_agent
    from scrubgym.cleaner.outputs import Outputs, default_output
    from scrubgym.cli import outcome
    from scrubgym.cli.display import working
    from scrubgym.cli.review import review as ask_about_findings

    if check and (review or agent):
        raise ScrubgymError("--check changes nothing, so it goes with neither --review nor --agent")
    output = output or default_output(file)
    if not check and file.exists():
        Outputs.beside(output, [file, rules])
    with working("Reading"):
        cleaning = Cleaning(file, keep=keep or (), rules=rules, **file_options.read_flags(context))
    if check:
        raise typer.Exit(0 if outcome.check(cleaning) else 1)
    if agent and (warning := disclosure(agent)):
        print(f"warning: {warning}", file=sys.stderr, flush=True)
    decider = load_agent(agent) if agent else None

    with working("Repairing") as progress:
        cleaning.repair(level.value, progress)
    if decider:
        with working("Asking the agent") as progress:
            consult(cleaning, decider, progress)
    if review:
        ask_about_findings(cleaning)
    outcome.save(cleaning, output)
