"""`scrubgym tasks`."""

import json
from pathlib import Path
from typing import Any

import typer

from scrubgym.cli import options

app = typer.Typer()


@app.command()
def tasks(
    as_json: options.Json = False, corpus: options.Corpus = None, named: options.Tasks = None
) -> None:
    """List the tasks. With a corpus, say how many of its tables can pose each level."""
    from scrubgym.cli.display import print_table, warn

    listed = []
    unreadable: dict[str, str] = {}
    for source in options.sources(named, None, None, None, corpus):
        listed.append(source.preset().describe())
        if corpus is not None and listed[-1]["env"] == "sql":
            listed[-1]["tables"] = _coverage(listed[-1]["id"], corpus, unreadable)
    if as_json:
        print(json.dumps(listed, indent=2))
    else:
        fields = ["id", "env", "max_steps", "description"]
        splits = dict.fromkeys(split for task in listed for split in task.get("tables", ()))
        header = [*fields, *(f"{split} tables" for split in splits)]
        print_table(header, ([*(str(t[f]) for f in fields), *_counts(t)] for t in listed))
    for name, cause in unreadable.items():
        warn(f"{name} is passed over: {cause}")


def _coverage(task: str, corpus: Path, unreadable: dict[str, str]) -> dict[str, dict[str, int]]:
    """By split, the tables that can pose the task, and all. Adds to `unreadable`."""
    from scrubgym.envs.sql.presets import coverage

    counts = {}
    for split, found in coverage(task, corpus).items():
        counts[str(split)] = {"posing": found.posing, "all": found.tables}
        unreadable |= found.unreadable
    return counts


def _counts(task: dict[str, Any]) -> list[str]:
    return [f"{count['posing']} of {count['all']}" for count in task.get("tables", {}).values()]
