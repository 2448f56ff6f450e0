"""A run's PNG plots."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from scrubgym.files.atomic import atomic_path
from scrubgym.runs.summary import Row

_TRAINED = {"warm-up": "tab:orange", "GRPO": "tab:blue"}


def draw_curves(out: Path, tasks: Sequence[str]) -> None:
    logs = {
        name: json.loads((out / f"logs/{name}.json").read_text(encoding="utf-8"))["steps"]
        for name in ("sft", "grpo")
    }
    panels = [
        ("Warm-up loss", "sft", {"loss": ""}),
        ("Held-out return, greedy", "grpo", {f"held_out/return/{task}": task for task in tasks}),
        ("Held-out success, greedy", "grpo", {f"held_out/success/{task}": task for task in tasks}),
        ("Training return, sampled", "grpo", {"reward": ""}),
        ("Curriculum level", "grpo", {"level": ""}),
        ("Entropy of an action (nats)", "grpo", {"action_entropy": ""}),
    ]
    figure = Figure(figsize=(12, 6), layout="constrained")
    grid = figure.subplots(2, 3)
    for axes, (title, name, lines) in zip(grid.flat, panels, strict=True):
        for key, label in lines.items():
            points = [(entry["step"], entry[key]) for entry in logs[name] if key in entry]
            axes.plot(*zip(*points, strict=True), label=label, marker="o" if label else "", lw=1)
        axes.set(title=title, xlabel=f"{name.upper()} step")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    grid[0, 0].set_yscale("log")
    grid[0, 1].legend()
    grid[0, 2].set_ylim(-0.03, 1.03)
    grid[1, 1].set_yticks(range(len(tasks)), tasks)
    _save(figure, out / "plots/curves.png")


def draw_comparison(out: Path, results: Mapping[float, Sequence[Row]]) -> None:
    """Mean test return with its 95% interval: a panel per task and temperature."""
    tasks = list(dict.fromkeys(row.task for rows in results.values() for row in rows))
    figure = Figure(figsize=(4 * len(tasks), 3 * len(results)), layout="constrained")
    grid = figure.subplots(len(results), len(tasks), squeeze=False, sharey=True)
    for line, (temperature, rows) in zip(grid, results.items(), strict=True):
        for axes, task in zip(line, tasks, strict=True):
            for row in (row for row in rows if row.task == task and row.mean_return is not None):
                low, high = row.return_interval or (0, 0)
                colour = _TRAINED.get(row.agent, "silver")
                axes.barh(row.agent, row.mean_return, xerr=(high - low) / 2, color=colour)
            axes.set(title=f"{task}, temperature {temperature:g}", xlabel="test return")
    grid[0, 0].invert_yaxis()
    _save(figure, out / "plots/baselines.png")


def _save(figure: Any, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    with atomic_path(path) as draft:
        figure.savefig(draft, dpi=90)
