"""`scrubgym export`."""

from pathlib import Path
from typing import Annotated

import typer

from scrubgym.errors import ScrubgymError

app = typer.Typer()


@app.command()
def export(
    run: Annotated[Path, typer.Argument(help="A run folder, as `scrubgym eval` writes it.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="The JSON Lines file to write.")],
    agent: Annotated[str | None, typer.Option(help="Only this agent's episodes.")] = None,
    successes: Annotated[bool, typer.Option("--successes", help="Only the successes.")] = False,
    per_step: Annotated[bool, typer.Option("--per-step", help="One row per action.")] = False,
) -> None:
    """Write a run's traces as a Hugging Face chat data set."""
    from scrubgym.adapters import chat
    from scrubgym.runs.folder import RunFolder

    folder = RunFolder(run)
    if not folder.traces_path.is_file():
        raise ScrubgymError(f"{run} is not a run folder: it has no {folder.traces_path.name}")
    if out.resolve() == folder.traces_path.resolve():
        raise ScrubgymError(f"{out} holds the run's own traces: choose another name")
    if agent is not None and agent not in (agents := folder.plan().agents):
        raise ScrubgymError(f"the run has no agent {agent!r}; it has {', '.join(agents)}")
    chosen = (
        trace
        for trace in folder.traces()
        if agent in (None, trace.agent) and (trace.success or not successes)
    )
    print(f"{chat.export(chosen, out, per_step)} rows written to {out}")
