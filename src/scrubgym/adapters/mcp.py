"""An MCP server through which an assistant plays a task, or cleans a file inside one folder."""

import os
from collections.abc import Callable
from inspect import cleandoc
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from scrubgym.cleaner import Cleaning
from scrubgym.cleaner.agent import carry_out
from scrubgym.cleaner.levels import Level
from scrubgym.cleaner.outputs import Outputs
from scrubgym.cleaner.sql import GUIDANCE, SqlSession
from scrubgym.envs.environment import Environment
from scrubgym.envs.registry import environment_of, make, presets
from scrubgym.errors import ScrubgymError, invalid, missing_extra
from scrubgym.files import ReadSettings
from scrubgym.seeds import Split
from scrubgym.wording import listed
from scrubgym.workbench import INSTRUCTIONS

try:
    from mcp.server.fastmcp import FastMCP
except ImportError:
    raise missing_extra("mcp", "scrubgym mcp") from None

AUTHOR = "assistant"
"""Marks the assistant's changes in the recipe, the change log and the report."""
_NEXT_STEPS = (
    "Begin with repair_file, which at `safe` makes the repairs that lose nothing. Then use "
    "run_sql, show_findings, accept_findings and undo. Nothing is written until save_file."
)


class Tools:
    """What one assistant is working on. Its public methods are the tools.

    Their docstrings are what the assistant reads of them.
    """

    def __init__(self, folder: Path | None, corpus: Path | None) -> None:
        for given in (folder, corpus):
            if given is not None and not given.is_dir():
                raise ScrubgymError(f"{given} is not a folder")
        self._folder = folder.resolve() if folder else None
        self._corpus = corpus
        self._env: Environment | None = None
        self._session: SqlSession | None = None
        self._on_file = False
        """Whether a file was opened since an episode began, and so is what SQL works on."""

    def list_tasks(self) -> list[dict[str, Any]]:
        """The table-cleaning tasks that can be played."""
        return [preset.describe() for preset in presets().values()]

    def start_episode(self, task: str, seed: int = 0, split: Split = "train") -> str:
        """Begins an episode of a task, and gives its instructions and first observation."""
        env = make(task, corpus=self._corpus if environment_of(task) == "sql" else None)
        step = env.reset(seed, split)
        self._env, self._on_file = env, False
        return f"{env.instructions}\n\n{step.text}"

    def act(self, action: str | dict[str, Any]) -> str:
        """Takes one action in the episode, such as `submit`, in the form its instructions give."""
        if self._env is None:
            raise ScrubgymError("no episode has begun: call start_episode first")
        step = self._env.step(action)
        if not step.done:
            return step.text
        total = self._env.episode.total_reward
        return f"{step.text}\n\n{step.stop}: success {step.success}, return {total:.3f}"

    def run_sql(self, sql: str, reason: str = "") -> str:
        """Runs DuckDB statements, all or nothing, on the table `t`: queries and changes alike.

        `t` is the file that was opened last, or the table of a `sql` task, if that began later.
        A change to a file needs a `reason`, which its owner will read. No file is written.
        """
        return self._file.run(sql, reason) if self._on_file else self._in_sql_task(sql)

    def undo(self) -> str:
        """Takes back the last call that changed `t`, a temporary table or a macro."""
        return self._file.undo() if self._on_file else self._in_sql_task("undo")

    def list_files(self, folder: str = ".") -> str:
        """The files and folders in the allowed folder, or in a folder inside it."""
        if not (place := self._inside(folder, allow_top=True)).is_dir():
            raise ScrubgymError(f"{folder} is not a folder")
        names = sorted(path.name + "/" * path.is_dir() for path in place.iterdir())
        return listed(names, 200) or "the folder is empty"

    def open_file(
        self, path: str, read: dict[str, Any] | None = None, keep: list[str] | None = None
    ) -> str:
        """Opens a table in the allowed folder, and gives its profile and what looks wrong in it.

        `read` settles an ambiguous file, such as {"sheet": "2024"} or {"separator": ";"}. `keep`
        names columns that nothing may change. Unsaved work on another file is dropped.
        """
        try:
            settings = ReadSettings.model_validate(read or {})
        except ValidationError as error:
            raise invalid(error) from None
        # Opening a FIFO or a device could block for ever.
        if (source := self._inside(path)).exists() and not source.is_file():
            raise ScrubgymError(f"{path} is not a regular file")
        cleaning = Cleaning(source, keep=keep or (), **dict(settings))
        self._session, self._on_file = SqlSession(cleaning, AUTHOR), True
        return "\n\n".join([GUIDANCE, _NEXT_STEPS, *cleaning.notes, self._file.describe()])

    def repair_file(self, level: Level = "safe") -> str:
        """Applies what cannot lose information or, if `thorough`, also sure inferred repairs."""
        with self._file.step():
            self._file.cleaning.repair(level)
        hints = self._file.hints
        return f"{hints.applied() or 'Nothing was applied.'}\n\n{hints.open()}"

    def list_findings(self, start: int = 1) -> str:
        """The detectors' open findings on the file as it now stands, from the `start`th."""
        return self._file.hints.open(start)

    def show_findings(self, labels: list[str], start: int = 1) -> str:
        """The changes of findings (["F3"]) or of repairs made (["A2"]), from the `start`th."""
        return self._file.hints.show(labels, start)

    def accept_findings(
        self, labels: list[str], reason: str, except_values: list[str | None] | None = None
    ) -> str:
        """Applies open findings, such as ["F3", "F5"], but to no cell in `except_values`."""
        return self._file.accept(labels, reason, except_values or ())

    def edit_file(self, command: str) -> str:
        """Carries out one command of the `repair` environment on the open table, without SQL.

        Its findings are numbered afresh after each change, and are not the labels F1, F2.
        """
        bench = self._file.cleaning.bench
        with self._file.step():
            carry_out(bench, command)
        return bench.observe(None).render()

    def save_file(self, path: str) -> str:
        """Writes the cleaned table to a new file, with its recipe, change log and report."""
        cleaning, output = self._file.cleaning, self._inside(path)
        for target in Outputs.beside(output, [cleaning.path]):
            if target.exists() or target.is_symlink():
                raise ScrubgymError(f"{target.name} exists already: choose another name")
        written = [str(saved.relative_to(self._folder or "")) for saved in cleaning.save(output)]
        summary = cleaning.bench.original.changes_to(cleaning.bench.table).summary()
        return "\n".join([f"wrote {', '.join(written)}", summary, *cleaning.notes])

    @property
    def _file(self) -> SqlSession:
        if self._session is None:
            raise ScrubgymError("no file is open: call open_file first")
        return self._session

    def _in_sql_task(self, action: str) -> str:
        if self._env is None or self._env.preset.env != "sql":
            opening = "open_file, or " * (self._folder is not None)
            raise ScrubgymError(f"there is no table t: call {opening}start_episode with a sql task")
        return self.act(action)

    def _inside(self, path: str, allow_top: bool = False) -> Path:
        """The path with every link followed. Raises unless it is inside the allowed folder."""
        assert self._folder is not None
        given = self._folder / path
        try:
            # Only a strict lookup is sure to follow every link: another gives up at a loop.
            if os.path.lexists(given):
                resolved = given.resolve(strict=True)
            else:
                resolved = Path(os.path.normpath(given.parent.resolve(strict=True) / given.name))
        except (OSError, RuntimeError, ValueError):
            resolved = Path("/")  # The same answer as for a path outside, so that none is probed.
        if self._folder not in resolved.parents and not (allow_top and resolved == self._folder):
            raise ScrubgymError(f"{path} is not a file inside the allowed folder")
        return resolved


def create_server(folder: Path | None = None, corpus: Path | None = None) -> FastMCP:
    """Without a folder, no tool touches a file. The `sql` tasks are played on any `corpus`."""
    server, tools = FastMCP("scrubgym", log_level="WARNING"), Tools(folder, corpus)
    offered: list[Callable[..., Any]] = [tools.list_tasks, tools.start_episode, tools.act]
    offered += [tools.run_sql, tools.undo]
    if folder is not None:
        offered += [tools.list_files, tools.open_file, tools.repair_file, tools.list_findings]
        offered += [tools.show_findings, tools.accept_findings, tools.edit_file, tools.save_file]
    for tool in offered:
        description = cleandoc(tool.__doc__ or "")
        if tool == tools.edit_file:
            description += f"\n\n{INSTRUCTIONS}"
        server.add_tool(tool, description=description)
    return server
