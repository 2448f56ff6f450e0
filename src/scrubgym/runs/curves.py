"""A training run's curves as data. Its `curves.png` and the dashboard both draw these."""

import tomllib
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from scrubgym.errors import ScrubgymError, explain

PHASES = {"sft": "warm-up", "grpo": "GRPO", "control": "control"}
"""The name of each phase's log, and of the phase."""

Entry = dict[str, float | None]
Series = dict[str, list[tuple[float, float]]]


class _Log(BaseModel):
    format: Literal[1]
    steps: list[Entry]


class Panel(BaseModel):
    title: str
    x_label: str
    series: Series
    """Points by name. A lone line that needs no legend is named by the empty string."""
    log_scale: bool = False
    y_range: tuple[float, float] | None = None
    y_ticks: list[str] | None = None
    """Names for the whole numbers from 0."""


def read_logs(folder: Path) -> dict[str, list[Entry]]:
    """The figures of each step, for the phases that have ended."""
    logs = {}
    for phase in PHASES:
        if (path := folder / f"logs/{phase}.json").is_file():
            try:
                logs[phase] = _Log.model_validate_json(path.read_bytes()).steps
            except ValidationError as error:
                raise ScrubgymError(f"logs/{phase}.json cannot be read: {explain(error)}") from None
    return logs


def panels(folder: Path) -> list[Panel]:
    """The panels for which the folder's logs hold points."""
    logs, tasks = read_logs(folder), _tasks(folder)
    sft, grpo = logs.get("sft", []), logs.get("grpo", [])
    drawn = [
        Panel(title="Warm-up loss", x_label="SFT step", series=_line(sft, "loss"), log_scale=True),
        _by_step("Held-out return, greedy", _by_task(grpo, "held_out/return/")),
        _by_step("Held-out success, greedy", _by_task(grpo, "held_out/success/"), (0, 1)),
        _by_step("Training return, sampled", _line(grpo, "reward")),
        Panel(
            title="Curriculum level",
            x_label="GRPO step",
            series=_line(grpo, "level") if len(tasks) > 1 else {},
            y_ticks=tasks,
        ),
        _by_step("Entropy of an action (nats)", _line(grpo, "action_entropy")),
        Panel(
            title="Held-out return, mean over tasks",
            x_label="seconds of training",
            series=_by_compute(logs),
        ),
    ]
    return [panel for panel in drawn if panel.series]


def _by_step(title: str, series: Series, y_range: tuple[float, float] | None = None) -> Panel:
    return Panel(title=title, x_label="GRPO step", series=series, y_range=y_range)


def _tasks(folder: Path) -> list[str]:
    if not (path := folder / "config.toml").is_file():
        return []
    try:
        return list(tomllib.loads(path.read_text(encoding="utf-8")).get("tasks", ()))
    except ValueError as error:
        raise ScrubgymError(f"config.toml cannot be read: {error}") from None


def _line(log: list[Entry], key: str, name: str = "") -> Series:
    points = [(entry.get("step") or 0, y) for entry in log if (y := entry.get(key)) is not None]
    return {name: points} if points else {}


def _by_task(log: list[Entry], prefix: str) -> Series:
    series: Series = {}
    for key in dict.fromkeys(key for entry in log for key in entry if key.startswith(prefix)):
        series |= _line(log, key, key.removeprefix(prefix))
    return series


def _by_compute(logs: Mapping[str, list[Entry]]) -> Series:
    """GRPO and the control both begin where the warm-up ended."""
    series: Series = {}
    warm_up = sum(entry.get("seconds") or 0 for entry in logs.get("sft", ()))
    for phase, log in logs.items():
        spent = list(accumulate(entry.get("seconds") or 0 for entry in log))
        if not any(spent):
            continue
        start = 0 if phase == "sft" else warm_up
        for seconds, entry in zip(spent, log, strict=True):
            returns = [
                y
                for key, y in entry.items()
                if key.startswith("held_out/return/") and y is not None
            ]
            if returns:
                point = start + seconds, sum(returns) / len(returns)
                series.setdefault(PHASES[phase], []).append(point)
    return series
