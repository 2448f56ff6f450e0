import sys
from pathlib import Path
from typing import Annotated

import typer

from scrubgym.cli.options import Corpus, Target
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
        str | None, typer.Option(metavar="NAME", help="By default, that of the tasks or data.")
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
    tasks: Annotated[
        list[str] | None,
        typer.Option(
            "--task", metavar="ID", help="A level, such as sql_easy,rows=50. Easiest first."
        ),
    ] = None,
    corpus: Corpus = None,
    table: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A clean table, corrupted per seed.")
    ] = None,
    target: Target = None,
    pair: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder with dirty.csv and clean.csv.")
    ] = None,
    reward: Annotated[
        str | None,
        typer.Option(
            help="classic or outcome. By default, classic only where it cannot be farmed."
        ),
    ] = None,
    teacher: Annotated[
        str | None,
        typer.Option(
            metavar="NAME_OR_DIR",
            help="For the warm-up: a scripted agent, oracle, an evaluation's folder, or none.",
        ),
    ] = None,
) -> None:
    """Teach a language model an environment: a warm-up, then GRPO, then the evaluation."""
    from scrubgym.cli.display import progress_bar, warn
    from scrubgym.cli.scoreboard import print_rows
    from scrubgym.envs.registry import presets
    from scrubgym.runs.summary import caveats
    from scrubgym.runs.workers import Workers
    from scrubgym.train.config import load_config

    data = {"corpus": corpus, "table": table, "target": target, "pair": pair}
    warmup = {"teacher": teacher} if teacher else None
    config = load_config(
        source, env=env, seed=seed, tasks=tasks, reward=reward, warmup=warmup, **data
    )
    out = out or Path("runs", f"{Path(source).stem}-{config.env}-{config.seed}")
    try:
        from accelerate import PartialState

        from scrubgym.train import pipeline
        from scrubgym.train.comparison import POOLED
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
        print_rows([row for row in rows if len(config.tasks) > 1 or row.task != POOLED])
    shown = [row for rows in comparison.rows.values() for row in rows if row.task != POOLED]
    for caveat in dict.fromkeys(caveats(shown, presets())):
        warn(caveat)
    print(f"Trained agent: hf:{out / 'adapter'}")
