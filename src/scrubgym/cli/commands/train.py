import sys
from pathlib import Path
from typing import Annotated

import typer

from scrubgym.errors import missing_extra

app = typer.Typer()


@app.command()
def train(
    source: Annotated[
        str, typer.Argument(metavar="PRESET_OR_TOML", help="smoke, cpu, gpu or a TOML file.")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The run folder. Name it again to resume.")
    ] = None,
    env: Annotated[
        str | None, typer.Option(metavar="NAME", help="The environment. By default, datacentric.")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="The training seed.")] = None,
    env_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Play GRPO's episodes on this server.")
    ] = None,
    workers: Annotated[
        int, typer.Option(min=1, max=256, help="Local processes for warm-up data and evaluation.")
    ] = 1,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Use this Dask scheduler's workers.")
    ] = None,
) -> None:
    """Teach a language model an environment: a warm-up, then GRPO, then the evaluation."""
    from scrubgym.cli.display import progress_bar
    from scrubgym.cli.scoreboard import print_rows
    from scrubgym.runs.workers import Workers
    from scrubgym.train.config import load_config

    config = load_config(source, env=env, seed=seed)
    out = out or Path("runs", f"{Path(source).stem}-{config.env}-{config.seed}")
    try:
        from accelerate import PartialState

        from scrubgym.train import pipeline
    except ModuleNotFoundError as error:
        raise missing_extra("train", "training") from error
    print(f"Run folder: {out}", file=sys.stderr)
    try:
        comparison = pipeline.train(config, out, env_url, Workers(workers, cluster), progress_bar)
    except KeyboardInterrupt:
        print("Interrupted. To resume, repeat the command.", file=sys.stderr)
        raise typer.Exit(130) from None
    if not PartialState().is_main_process:
        return
    for temperature, rows in comparison.rows.items():
        print(f"Test seeds, temperature {temperature:g}")
        print_rows(rows)
    print(f"Trained agent: hf:{out / 'adapter'}")
