"""Task ids, and the making of an environment from one or from a user's data."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar, cast

from scrubgym import plugins
from scrubgym.envs.environment import Environment
from scrubgym.envs.episode import Episode, Preset
from scrubgym.errors import ScrubgymError

T = TypeVar("T")

NOT_HELD_OUT = (
    "its test instances are drawn from the same rows as its train instances, so the result is "
    "not held out; --corpus splits by table"
)
"""What is said beside any result on a single table."""

# New ones go last: a server's default task and the indices of its task API follow this order.
_BUILT_IN = ("repair", "datacentric", "quality", "validation", "records", "sql")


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


def find(
    task: str,
    offered: Mapping[str, Preset] | None = None,
    parameters: Mapping[str, Any] | None = None,
) -> Preset:
    """The task with this id among `offered`, by default the registered ones.

    Difficulty parameters may stand in the id, or beside it.
    """
    offered = presets() if offered is None else offered
    name, in_id = split_id(task, offered)
    return varied(pick(name, offered), _merged(in_id, parameters or {}))


def _merged(in_id: dict[str, Any], beside: Mapping[str, Any]) -> dict[str, Any]:
    if twice := in_id.keys() & beside.keys():
        raise ScrubgymError(f"{min(twice)} is given twice")
    return {**in_id, **beside}


def pick(task: str, offered: Mapping[str, T]) -> T:
    """One of the tasks that a registry or a server offers."""
    if task not in offered:
        raise ScrubgymError(f"unknown task {task[:60]!r}; the tasks are {', '.join(offered)}")
    return offered[task]


def split_id(task: str, offered: Iterable[str] = ()) -> tuple[str, dict[str, Any]]:
    """`repair_easy,rows=100,kinds=typo+case` as the plain id and its difficulty parameters.

    An id among `offered` is taken whole, since a user's file may have a comma in its name.
    """
    if task in offered:
        return task, {}
    name, *settings = (part.strip() for part in task.split(","))
    parameters: dict[str, Any] = {}
    for setting in settings:
        key, _, text = (part.strip() for part in setting.partition("="))
        if not key or not text:
            raise ScrubgymError(f"{setting[:60]!r} is not a parameter; write it as in rows=100")
        if key in parameters:
            raise ScrubgymError(f"{key[:60]} is given twice")
        parameters[key] = parameter_value(text)
    return name, parameters


def join_id(task: str, parameters: Mapping[str, Any]) -> str:
    """The id of a task with these difficulty parameters. Those that are None are left out."""
    for key, value in parameters.items():
        if value is not None:
            parts = value if isinstance(value, list | tuple) else [value]
            task += f",{key}={'+'.join(map(str, parts))}"
    return task


def parameter_value(text: str) -> int | float | str | list[str]:
    """A difficulty parameter as an id spells it: a number, a name, or names joined by `+`."""
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return text.split("+") if "+" in text else text


def varied(preset: Preset, parameters: Mapping[str, Any]) -> Preset:
    if not parameters:
        return preset
    if preset.vary is None:
        raise ScrubgymError(
            f"{preset.id} takes no difficulty parameter, such as {min(parameters)[:60]}; "
            "those vary a level of sql, or a level of repair on generated tables or a corpus"
        )
    # They become part of the id, and so of its seeds: `clean=0.0` must be the task `clean=0`.
    whole = {
        key: int(x) for key, x in parameters.items() if isinstance(x, float) and x.is_integer()
    }
    return replace(preset.vary(**{**parameters, **whole}), held_out=preset.held_out)


def environment_of(task: str) -> str:
    """The name of the environment that a task id, or that name itself, stands for."""
    name, _ = split_id(task, presets())
    if any(preset.env == name for preset in presets().values()):
        return name
    return pick(name, presets()).env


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
    """A task id, plain or varied. With data, it may also be just an environment's name."""
    pair: Path | None = None
    table: Path | None = None
    target: str | None = None
    corpus: Path | None = None

    def preset(self) -> Preset:
        """Reads the user's files, if it names any."""
        if self.target is not None and self.table is None:
            raise ScrubgymError("a target column needs a table")
        given = [name for name in ("pair", "table", "corpus") if getattr(self, name) is not None]
        if len(given) > 1:
            raise ScrubgymError(f"give a {given[0]} or a {given[1]}, not both")
        if given:
            name, parameters = split_id(self.task, presets()) if self.task else (None, {})
            return varied(replace(self._on_data(name), held_out=self.table is None), parameters)
        if self.task is None:
            raise ScrubgymError(
                f"name a task, a pair, a table or a corpus; the tasks are {', '.join(presets())}"
            )
        return find(self.task)

    def digest(self) -> str | None:
        """A hash of the names and bytes of the files that the task is drawn from, if any."""
        if self.pair is not None:
            files = [self.pair / "dirty.csv", self.pair / "clean.csv"]
        elif self.table is not None:
            files = [self.table]
        elif self.corpus is not None:
            from scrubgym.truth.corpus import Corpus

            files = Corpus(self.corpus).paths
        else:
            return None
        digest = hashlib.blake2b(digest_size=16)
        for path in files:
            with suppress(OSError):  # A corpus passes over a table that cannot be read.
                if path.is_file():
                    with path.open("rb") as file:
                        content = hashlib.file_digest(file, "blake2b").digest()
                    # In a corpus, the subfolder tells the split.
                    name = path.relative_to(self.corpus or path.parent)
                    digest.update(os.fsencode(name) + content)
        return digest.hexdigest()

    def _on_data(self, task: str | None) -> Preset:
        from scrubgym.envs.datacentric.presets import labelled_preset
        from scrubgym.envs.repair.presets import corpus_preset, pair_preset, table_preset
        from scrubgym.envs.sql.presets import sql_preset

        env = None if task is None else environment_of(task)
        level = None if task == env else task
        if self.table is not None and self.target is not None:
            _require(env, task, "a table with a target", "datacentric")
            return labelled_preset(self.table, self.target)
        if env == "sql" or (env is None and self.corpus is not None):
            data = {"corpus": self.corpus, "table": self.table, "pair": self.pair}
            return sql_preset(level or "sql_medium", **data)
        if self.pair is not None:
            _require(env, task, "a pair", "repair", "sql")
            return pair_preset(self.pair)
        if self.table is not None:
            _require(env, task, "a table with no target", "repair", "sql")
            return table_preset(self.table, level)
        _require(env, task, "a corpus", "sql", "repair")
        return corpus_preset(cast(Path, self.corpus), level)


def _require(env: str | None, task: str | None, data: str, *allowed: str) -> None:
    if env is not None and env not in allowed:
        raise ScrubgymError(f"{data} is played as {' or '.join(allowed)}, which {task} is not")


def make(
    task: str | Preset | None = None,
    *,
    reward: str | None = None,
    pair: str | os.PathLike[str] | None = None,
    table: str | os.PathLike[str] | None = None,
    target: str | None = None,
    corpus: str | os.PathLike[str] | None = None,
    **parameters: Any,
) -> Environment:
    """An environment for a task id, on generated tables or on a user's data.

    `corpus` is a folder of clean tables, split by table into train and test. `table` is one clean
    file. Both get new faults for each seed; with a `target` column, `table` makes a `datacentric`
    task. `pair` is a folder with `dirty.csv` and `clean.csv`. `parameters`, such as `rows` or
    `kinds`, vary the difficulty, as they do in an id like `repair_easy,rows=100`.
    """
    if isinstance(task, Preset):
        if parameters or any(given is not None for given in (pair, table, target, corpus)):
            raise ScrubgymError("a preset takes no other argument than the reward")
        return Environment(task, reward)
    in_id: dict[str, Any] = {}
    if task is not None:
        task, in_id = split_id(task, presets())
    source = Source(task, _path(pair), _path(table), target, _path(corpus))
    return Environment(varied(source.preset(), _merged(in_id, parameters)), reward)


def _path(given: str | os.PathLike[str] | None) -> Path | None:
    return Path(given) if given else None
