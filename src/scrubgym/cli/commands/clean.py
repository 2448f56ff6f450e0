"""`scrubgym clean`."""

import json
from enum import StrEnum
from typing import Annotated, Any

import typer

from scrubgym.cli import file_options, options
from scrubgym.errors import ScrubgymError

app = typer.Typer()

# Written out, since importing the detectors would slow `--help`. A test holds it to `Kind`.
_KINDS = (
    "disguised_null, text_form, encoding, number_form, unit_mix, date_form, typo, dependency, "
    "derivable, source_conflict, misplaced, duplicate, impossible"
)


class LevelName(StrEnum):
    SAFE = "safe"
    THOROUGH = "thorough"


@app.command()
@file_options.with_reading_flags
def clean(
    context: typer.Context,
    file: file_options.File,
    output: file_options.Output = None,
    level: Annotated[
        LevelName,
        typer.Option(help="safe: only what loses no information. thorough: sure inferences too."),
    ] = LevelName.SAFE,
    keep: file_options.Keep = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND", help=f"Repair only this kind. Repeatable. One of {_KINDS}."),
    ] = None,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="KIND", help="Do not repair this kind. Repeatable.")
    ] = None,
    rules: file_options.RulesFile = None,
    typed: file_options.Typed = False,
    review: Annotated[bool, typer.Option("--review", help="Ask about each open finding.")] = False,
    agent: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Let heuristic, openai:MODEL or hf:NAME decide the rest."
        ),
    ] = None,
    sql: Annotated[
        bool, typer.Option("--sql", help="Let the model investigate and repair with SQL.")
    ] = False,
    brief: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT",
            help="What the model should know of the table, or do with it. Needs --sql.",
        ),
    ] = None,
    history: options.History = False,
    max_tokens: options.MaxTokens = None,
    extra_body: options.ExtraBody = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and exit 1 if there are faults.")
    ] = False,
    as_json: options.Json = False,
    **read: Any,
) -> None:
    """Repair a table. Writes a cleaned copy, a recipe, a change log and a report."""
    from scrubgym.cleaner import Cleaning, RulesBroken
    from scrubgym.cleaner.agent import Consultant
    from scrubgym.cleaner.outputs import Outputs, default_output
    from scrubgym.cli import outcome
    from scrubgym.cli.display import working
    from scrubgym.cli.review import review as ask

    if check and (review or agent):
        raise ScrubgymError("--check changes nothing, so it goes with neither --review nor --agent")
    if as_json and review:
        raise ScrubgymError("--json prints nothing else, so it does not go with --review")
    if not agent and (sql or brief or history or max_tokens or extra_body):
        raise ScrubgymError("--sql, --brief, --history, --max-tokens and --extra-body need --agent")
    outcome.make_way_for(context, output, as_json)
    if not check and file.exists():  # A bad name is refused before the work is done.
        Outputs.beside(output or default_output(file), [file, rules], named=bool(output))
    consultant = None
    if agent:
        consultant = Consultant(
            agent,
            sql=sql,
            brief=brief,
            history=history,
            max_tokens=max_tokens,
            extra_body=extra_body,
        )
    with working("Reading"):
        cleaning = Cleaning(
            file,
            keep=keep or (),
            rules=rules,
            only=only or (),
            skip=skip or (),
            typed=typed,
            **read,
        )
    if check:
        passed = outcome.check(cleaning, quiet=as_json)
        if as_json:
            entry = outcome.as_json(file, cleaning, [], None)
            print(json.dumps([entry | {"status": "ok" if passed else "problems"}], indent=2))
        raise typer.Exit(0 if passed else 1)
    if consultant and consultant.disclosure:
        outcome.complain(f"warning: {consultant.disclosure}")

    with working("Repairing") as progress:
        cleaning.repair(level.value, progress)
    if error := cleaning.bench.outcome.error:  # Before a person or a model spends time on it.
        raise ScrubgymError(error)
    if consultant:
        with working("Asking the agent") as progress:
            consultant.consult(cleaning, progress)
        if consultant.usage:
            (outcome.complain if as_json else outcome.say)(str(consultant.usage))
    if review:
        ask(cleaning)
    try:
        written, failure = outcome.save(cleaning, output or default_output(file)), None
    except RulesBroken as broken:
        written, failure = [], str(broken)
    if as_json:
        print(json.dumps([outcome.as_json(file, cleaning, written, failure)], indent=2))
    elif not failure:
        outcome.print_outcome(cleaning, written)
    if failure:
        outcome.complain(f"scrubgym: {failure}")
        raise typer.Exit(1)
    if consultant and consultant.failure:
        raise ScrubgymError(f"the agent failed, and the work so far is saved: {consultant.failure}")
