"""`scrubgym audit`."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from scrubgym.cli import options

if TYPE_CHECKING:
    from scrubgym.runs.audit import Report

app = typer.Typer()


@app.command()
def audit(
    tasks: options.Tasks = None,
    pairs: options.Pairs = None,
    tables: options.Tables = None,
    target: options.Target = None,
    seeds: Annotated[int, typer.Option(min=1, help="Test seeds per task.")] = 3,
    as_json: options.Json = False,
) -> None:
    """Check that tasks are solvable, repeatable and cannot be gamed. Exits 1 if one fails."""
    import scrubgym
    from scrubgym.cli.display import progress_bar

    presets = [source.preset() for source in options.sources(tasks, pairs, tables, target)]
    reports = []
    with progress_bar("tasks") as progress:
        for preset in presets:
            reports.append(scrubgym.audit(preset, seeds))
            progress(len(reports), len(presets))
    if as_json:
        print(json.dumps([report.model_dump() for report in reports], indent=2))
    else:
        _print(reports)
    if not all(report.passed for report in reports):
        raise typer.Exit(1)


def _print(reports: Sequence["Report"]) -> None:
    from scrubgym.cli.display import print_records

    print_records(
        [
            {"task": report.task} | {c.name: "ok" if c.passed else "FAIL" for c in report.checks}
            for report in reports
        ]
    )
    print("\nMean return of each attempt to game the reward, beside the oracle's:\n")
    earnings = [
        {"task": report.task, "reward": reward} | {name: f"{x:z.3f}" for name, x in earned.items()}
        for report in reports
        for reward, earned in report.earnings.items()
    ]
    print_records(earnings)
    for report in reports:
        for check in report.checks:
            for problem in check.problems[:3]:
                print(f"{report.task}, {check.name}: {problem}")
