"""`scrubgym audit`."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from scrubgym.cli import options
from scrubgym.wording import printable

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
    corpus: options.Corpus = None,
    search: Annotated[int, typer.Option(min=0, help="Blind scripts to try on each task.")] = 20,
) -> None:
    """Check that tasks are solvable, repeatable and cannot be gamed. Exits 1 if one fails."""
    import scrubgym
    from scrubgym.cli.display import progress_bar, warn
    from scrubgym.envs.registry import NOT_HELD_OUT

    presets = [source.preset() for source in options.sources(tasks, pairs, tables, target, corpus)]
    reports = []
    with progress_bar("tasks") as progress:
        for preset in presets:
            reports.append(scrubgym.audit(preset, seeds, search))
            progress(len(reports), len(presets))
    if as_json:
        print(json.dumps([report.model_dump() for report in reports], indent=2))
    else:
        _print(reports)
    for preset in presets:
        if not preset.held_out:
            warn(f"{preset.id}: {NOT_HELD_OUT}")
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
    if searched := [report for report in reports if report.blind]:
        print("\nOutcome and success of the best blind script found, beside the heuristic's:\n")
        print_records([_blind_record(report) for report in searched])
    for report in reports:
        for check in report.checks:
            for problem in check.problems[:3]:
                print(printable(f"{report.task}, {check.name}: {problem}"))


def _blind_record(report: "Report") -> dict[str, str]:
    record = {"task": report.task}
    for name, played in (("blind", report.blind), ("heuristic", report.heuristic)):
        if played:
            record[name] = f"{played.outcome:z.3f} ({played.success_rate:.0%})"
    if report.blind:
        record["blind actions"] = str(len(report.blind.actions))
    return record
