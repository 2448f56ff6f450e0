"""A run's PNG plots."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from scrubgym.files.atomic import atomic_path
from scrubgym.runs.curves import panels
from scrubgym.runs.summary import Row

_TRAINED = {"warm-up": "tab:orange", "control": "tab:green", "GRPO": "tab:blue"}
_COLUMNS = 3
_MOST_MARKED_POINTS = 30


def draw_curves(out: Path) -> None:
    drawn = panels(out)
    lines = -(-len(drawn) // _COLUMNS)
    figure = Figure(figsize=(4 * _COLUMNS, 3 * lines), layout="constrained")
    for number, panel in enumerate(drawn, 1):
        axes = figure.add_subplot(lines, _COLUMNS, number, title=panel.title, xlabel=panel.x_label)
        for name, points in panel.series.items():
            marker = "o" if len(points) <= _MOST_MARKED_POINTS else ""
            colour = _TRAINED.get(name)
            axes.plot(*zip(*points, strict=True), label=name, marker=marker, color=colour, lw=1)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        if any(panel.series):
            axes.legend()
        if panel.log_scale:
            axes.set_yscale("log")
        if panel.y_range:
            axes.set_ylim(panel.y_range[0] - 0.03, panel.y_range[1] + 0.03)
        if panel.y_ticks:
            axes.set_yticks(range(len(panel.y_ticks)), panel.y_ticks)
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
