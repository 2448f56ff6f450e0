"""Task ids, and the making of an environment from one or from a user's data."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from scrubgym import plugins
from scrubgym.envs.environment import Environment
from scrubgym.envs.episode import Episode, Preset
from scrubgym.errors import ScrubgymError

T = TypeVar("T")

_BUILT_IN = ("repair", "datacentric", "quality", "validation", "records")


@cache
def presets() -> dict[str, Preset]:
    """Every registered task, by id."""
    groups = [import_module(f"scrubgym.envs.{name}.presets").PRESETS for name in _BUILT_IN]
    groups += plugins.load("environments").values()
    return by_id(preset for group in groups for preset in group)


def by_id(offered: Iterable[Preset]) -> dict[str, Preset]:
    named: dict[str, Preset] = {}
    for preset in offered:
        if named.setdefault(preset.id, preset) is not preset:
            raise ScrubgymError(f"two tasks are named {preset.id!r}: rename one")
    return named


def find(task: str) -> Preset:
    return pick(task, presets())


def pick(task: str, offered: Mapping[str, T]) -> T:
    """One of the tasks that a registry or a server offers."""
    if task not in offered:
        raise ScrubgymError(f"unknown task {task[:60]!r}; the tasks are {', '.join(offered)}")
    return offered[task]


def find_environment(name: str) -> type[Episode[Any]]:
    """The environment that a trace or a server names."""
    installed = {preset.env: preset.episode for preset in presets().values()}
    if name not in installed:
        raise ScrubgymError(f"the environment {name!r} is not installed here")
    return installed[name]


@dataclass(frozen=True)
class Source:
    """Where a task comes from. Unlike a preset, it can be stored, or sent to another process."""

    task: str | None = None
    pair: Path | None = None
    table: Path | None = None
    target: str | None = None

    def preset(self) -> Preset:
        """Reads the user's files, if it names any."""
        if self.target is not None and self.table is None:
            raise ScrubgymError("a target column needs a table")
        if self.pair is not None and self.table is not None:
            raise ScrubgymError("give a pair or a table, not both")
        if self.pair is not None:
            from scrubgym.envs.repair.presets import pair_preset

            self._require_env("repair", "a pair")
            return pair_preset(self.pair)
        if self.table is not None and self.target is not None:
            from scrubgym.envs.datacentric.presets import labelled_preset

            self._require_env("datacentric", "a table with a target")
            return labelled_preset(self.table, self.target)
        if self.table is not None:
            from scrubgym.envs.repair.presets import table_preset

            self._require_env("repair", "a table with no target")
            return table_preset(self.table, None if self.task == "repair" else self.task)
        if self.task is None:
            raise ScrubgymError(
                f"name a task, a pair or a table; the tasks are {', '.join(presets())}"
            )
        return find(self.task)

    def _require_env(self, env: str, data: str) -> None:
        if self.task is not None and self.task != env and find(self.task).env != env:
            raise ScrubgymError(f"{data} is played as {env}, which {self.task} is not")


def make(
    task: str | Preset | None = None,
    *,
    reward: str | None = None,
    pair: str | PathLike[str] | None = None,
    table: str | PathLike[str] | None = None,
    target: str | None = None,
    **parameters: Any,
) -> Environment:
    """An environment for a task id, or for a user's data.

    `pair` is a folder with `dirty.csv` and `clean.csv`. `table` is a clean file, corrupted per
    seed for `repair` or, with a `target` column, for `datacentric`. `parameters` (`rows`, `kinds`,
    `rate`, `domain`) vary a generated `repair` task.
    """
    own_data = any(given is not None for given in (pair, table, target))
    if isinstance(task, Preset):
        if own_data or parameters:
            raise ScrubgymError("a preset takes no other argument than the reward")
        return Environment(task, reward)
    if parameters:
        if own_data:
            raise ScrubgymError(f"{min(parameters)} varies a generated task, not your own data")
        from scrubgym.envs.repair.presets import varied_preset

        return Environment(varied_preset(task, **parameters), reward)
    source = Source(task, Path(pair) if pair else None, Path(table) if table else None, target)
    return Environment(source.preset(), reward)
