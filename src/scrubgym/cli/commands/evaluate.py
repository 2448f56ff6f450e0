"""`scrubgym eval`."""

import json
import os
import sys
import time
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from scrubgym.cli import options
from scrubgym.errors import ScrubgymError, invalid
from scrubgym.wording import printable

app = typer.Typer()

_DIFFICULTY = "Difficulty (for every task named)"


class Grouping(StrEnum):
    KIND = "kind"
    TABLE = "table"


def _difficulty(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel=_DIFFICULTY, show_default=False)


@app.command("eval")
def evaluate(
    tasks: options.Tasks = None,
    pairs: options.Pairs = None,
    tables: options.Tables = None,
    target: options.Target = None,
    agents: Annotated[
        list[str] | None,
        typer.Option(
            "--agent",
            metavar="NAME",
            help="random, playbook, heuristic, oracle, openai:MODEL or hf:NAME_OR_FOLDER. "
            "Repeatable. By default, the first four.",
        ),
    ] = None,
    episodes: Annotated[
        int | None, typer.Option(min=1, help="Seeds per task. By default 20, and 1 for a pair.")
    ] = None,
    split: options.SplitName = options.SplitName.TEST,
    first_seed: Annotated[int, typer.Option(min=0)] = 0,
    samples: Annotated[int, typer.Option(min=1, help="Episodes per seed, for pass@k.")] = 1,
    temperature: options.Temperature = 0.0,
    reward: options.Reward = None,
    curriculum: Annotated[
        bool, typer.Option("--curriculum", help="Play the tasks as levels, moving up on success.")
    ] = False,
    workers: Annotated[int, typer.Option(min=1, max=256, help="Local processes.")] = 1,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run folder. Name it again to resume.")
    ] = None,
    as_json: options.Json = False,
    corpus: options.Corpus = None,
    history: options.History = False,
    max_tokens: options.MaxTokens = None,
    extra_body: options.ExtraBody = None,
    by: Annotated[
        list[Grouping] | None,
        typer.Option(help="Also print results by kind of incident, or by table. Repeatable."),
    ] = None,
    rows: Annotated[int | None, _difficulty("Rows in each instance.")] = None,
    columns: Annotated[int | None, _difficulty("Columns in each instance of sql.")] = None,
    incidents: Annotated[int | None, _difficulty("Incidents in each instance of sql.")] = None,
    kinds: Annotated[str | None, _difficulty("Kinds of fault, as names joined by +.")] = None,
    rate: Annotated[float | None, _difficulty("The share of faulty cells in repair.")] = None,
    domain: Annotated[str | None, _difficulty("The generated domain to draw from.")] = None,
    steps: Annotated[int | None, _difficulty("The budget of sql.")] = None,
    clean: Annotated[float | None, _difficulty("The share of sql's tables with no fault.")] = None,
) -> None:
    """Measure agents on the same seeds. With no task named, on every task."""
    from pydantic import ValidationError

    from scrubgym.cli import scoreboard
    from scrubgym.cli.display import progress_bar, warn
    from scrubgym.envs.registry import join_id, presets
    from scrubgym.runs import evaluation, roster
    from scrubgym.runs.plan import Plan
    from scrubgym.runs.summary import caveats
    from scrubgym.runs.workers import Workers

    sources = options.sources(tasks, pairs, tables, target, corpus)
    difficulty: dict[str, Any] = {"rows": rows, "columns": columns, "incidents": incidents}
    difficulty |= {"kinds": kinds, "rate": rate, "domain": domain, "steps": steps, "clean": clean}
    if suffix := join_id("", difficulty):
        if not (tasks or corpus) or any(source.task is None for source in sources):
            raise ScrubgymError("a difficulty parameter varies a level: name one with --task")
        sources = [replace(source, task=f"{source.task}{suffix}") for source in sources]
    try:
        plan = Plan(
            sources=tuple(sources),
            agents=tuple(agents or roster.BUILT_IN),
            episodes=episodes,
            first_seed=first_seed,
            split=split.value,
            samples=samples,
            temperature=temperature,
            reward=reward,
            curriculum=curriculum,
            history=history,
            max_tokens=max_tokens,
            extra_body=extra_body,
        )
    except ValidationError as error:
        raise invalid(error) from None
    out = out or Path("runs", f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}")
    try:
        with progress_bar("episodes") as progress:
            results = evaluation.evaluate(plan, out, Workers(workers, cluster), progress)
    except KeyboardInterrupt:
        print(f"Interrupted. To resume, repeat the command with --out {out}", file=sys.stderr)
        raise typer.Exit(130) from None
    if as_json:
        print(json.dumps([row.model_dump(mode="json") for row in results], indent=2))
    else:
        scoreboard.print_rows(results, samples)
        for breakdown in dict.fromkeys(by or ()):
            scoreboard.print_breakdown(results, breakdown.value)
    for caveat in caveats(results, presets()):
        warn(caveat)
    print(f"Run folder: {out}", file=sys.stderr)
    if errored := [row for row in results if row.errored]:
        print(
            f"{sum(row.errored for row in errored)} episodes errored and are not scored "
            f"({printable(str(errored[0].failure))}). "
            f"To retry them, repeat the command with --out {out}",
            file=sys.stderr,
        )
        raise typer.Exit(1)
