"""`scrubgym eval`."""

import json
import os
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from scrubgym.cli import options
from scrubgym.errors import invalid

app = typer.Typer()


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
) -> None:
    """Measure agents on the same seeds. With no task named, on every task."""
    from pydantic import ValidationError

    from scrubgym.cli.display import progress_bar
    from scrubgym.cli.scoreboard import print_rows
    from scrubgym.runs import evaluation, roster
    from scrubgym.runs.plan import Plan
    from scrubgym.runs.workers import Workers

    try:
        plan = Plan(
            sources=tuple(options.sources(tasks, pairs, tables, target)),
            agents=tuple(agents or roster.BUILT_IN),
            episodes=episodes,
            first_seed=first_seed,
            split=split.value,
            samples=samples,
            temperature=temperature,
            reward=reward,
            curriculum=curriculum,
        )
    except ValidationError as error:
        raise invalid(error) from None
    out = out or Path("runs", f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}")
    try:
        with progress_bar("episodes") as progress:
            rows = evaluation.evaluate(plan, out, Workers(workers, cluster), progress)
    except KeyboardInterrupt:
        print(f"Interrupted. To resume, repeat the command with --out {out}", file=sys.stderr)
        raise typer.Exit(130) from None
    if as_json:
        print(json.dumps([row.model_dump(mode="json") for row in rows], indent=2))
    else:
        print_rows(rows, samples)
    print(f"Run folder: {out}", file=sys.stderr)
    if errored := [row for row in rows if row.errored]:
        print(
            f"{sum(row.errored for row in errored)} episodes errored and are not scored "
            f"({errored[0].failure}). To retry them, repeat the command with --out {out}",
            file=sys.stderr,
        )
        raise typer.Exit(1)
