"""`scrubgym tasks`."""

import json

import typer

from scrubgym.cli.options import Json

app = typer.Typer()


@app.command()
def tasks(as_json: Json = False) -> None:
    """List the tasks."""
    from scrubgym.cli.display import print_table
    from scrubgym.envs.registry import presets

    listed = [preset.describe() for preset in presets().values()]
    if as_json:
        print(json.dumps(listed, indent=2))
    else:
        shown = ("id", "env", "max_steps", "description")
        print_table(shown, ([str(task[field]) for field in shown] for task in listed))
