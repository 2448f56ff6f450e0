"""`scrubgym clean`."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scrubgym.cli import cleaning as shared
from scrubgym.errors import ScrubgymError

if TYPE_CHECKING:
    from scrubgym.cleaner import Cleaning

app = typer.Typer()


class LevelName(StrEnum):
    SAFE = "safe"
    THOROUGH = "thorough"


@app.command()
def clean(
    context: typer.Context,
    file: shared.File,
    output: shared.Output = None,
    level: Annotated[
        LevelName,
        typer.Option(help="safe: only what loses no information. thorough: sure inferences too."),
    ] = LevelName.SAFE,
    keep: shared.Keep = None,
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
    encoding: shared.Encoding = None,
    separator: shared.Separator = None,
    header_row: shared.HeaderRow = None,
    footer_rows: shared.FooterRows = None,
    sheet: shared.Sheet = None,
    ragged: shared.Ragged = False,
    no_quotes: shared.NoQuotes = False,
) -> None:
    """Repair a table. Writes a cleaned copy, a recipe, a change log and a report."""
    from scrubgym.cleaner import Cleaning
    from scrubgym.cleaner.agent import consult, disclosure, load_agent
    from scrubgym.cleaner.outputs import Outputs, default_output
    from scrubgym.cli.review import review as ask_about_findings

    if check and (review or agent):
        raise ScrubgymError("--check changes nothing, so it goes with neither --review nor --agent")
    output = output or default_output(file)
    if not check and file.exists():
        Outputs.beside(output, [file, rules])
    with shared.working("Reading"):
        cleaning = Cleaning(file, keep=keep or (), rules=rules, **shared.read_flags(context))
    if check:
        raise typer.Exit(_check(cleaning))
    if agent and (warning := disclosure(agent)):
        print(f"warning: {warning}", file=sys.stderr, flush=True)
    decider = load_agent(agent) if agent else None

    with shared.working("Repairing") as progress:
        cleaning.repair("safe" if level is LevelName.SAFE else "thorough", progress)
    if decider:
        with shared.working("Asking the agent") as progress:
            consult(cleaning, decider, progress)
    if review:
        ask_about_findings(cleaning)
    shared.save(cleaning, output)


def _check(cleaning: "Cleaning") -> int:
    from scrubgym.detect import SURE

    faults, doubts = cleaning.broken_keys(), list[str]()
    with shared.working("Checking"):
        for finding in cleaning.findings:
            sure = finding.lossless or finding.confidence >= SURE
            (faults if sure else doubts).append(shared.finding_line(cleaning, finding))
    shared.print_lines("Faults", faults)
    shared.print_lines("Doubtful", doubts)
    print(f"{shared.plural(len(faults), 'fault')}, {len(doubts)} doubtful")
    shared.print_notes(cleaning)
    return 1 if faults else 0
