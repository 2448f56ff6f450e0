"""An MCP server through which an assistant plays a task, or cleans a file inside one folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from scrubgym.cleaner import Cleaning
from scrubgym.cleaner.agent import carry_out
from scrubgym.cleaner.levels import Level
from scrubgym.cleaner.outputs import Outputs
from scrubgym.envs.environment import Environment
from scrubgym.envs.registry import make, presets
from scrubgym.errors import ScrubgymError, missing_extra
from scrubgym.files import ReadSettings
from scrubgym.seeds import Split
from scrubgym.workbench import INSTRUCTIONS

try:
    from mcp.server.fastmcp import FastMCP
except ImportError:
    raise missing_extra("mcp", "scrubgym mcp") from None


class TaskTools:
    def __init__(self) -> None:
        self._env: Environment | None = None

    def list_tasks(self) -> list[dict[str, Any]]:
        """The table-cleaning tasks that can be played."""
        return [preset.describe() for preset in presets().values()]

    def start_episode(self, task: str, seed: int = 0, split: Split = "train") -> str:
        """Begins an episode of a task, and gives its instructions and first observation."""
        env = make(task)
        step = env.reset(seed, split)
        self._env = env
        return f"{env.instructions}\n\n{step.text}"

    def act(self, action: str | dict[str, Any]) -> str:
        """Takes one action in the episode, in the form that its instructions give."""
        if self._env is None:
            raise ScrubgymError("no episode has begun: call start_episode first")
        step = self._env.step(action)
        if not step.done:
            return step.text
        total = self._env.episode.total_reward
        return f"{step.text}\n\n{step.stop}: success {step.success}, return {total:.3f}"


class FileTools:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise ScrubgymError(f"{folder} is not a folder")
        self._folder = folder.resolve()
        self._open: Cleaning | None = None

    def open_file(self, path: str, read: dict[str, Any] | None = None) -> str:
        """Opens a table in the allowed folder, and gives what looks wrong in it.

        `read` settles an ambiguous file, such as {"sheet": "2024"} or {"separator": ";"}.
        """
        settings = ReadSettings.model_validate(read or {})
        self._open = Cleaning(self._inside(path), **dict(settings))
        return "\n".join([INSTRUCTIONS, *self._open.notes, "", self._observe()])

    def repair_file(self, level: Level = "safe") -> str:
        """Applies what cannot lose information or, if `thorough`, also sure inferred repairs."""
        self._cleaning.repair(level)
        self._cleaning.bench.result = f"{len(self._cleaning.bench.applied)} repairs made so far"
        return self._observe()

    def edit_file(self, command: str) -> str:
        """Carries out one command, such as `apply 1`, on the open table. No file is written."""
        carry_out(self._cleaning.bench, command)
        return self._observe()

    def save_file(self, path: str) -> str:
        """Writes the cleaned table to a new file, with its recipe, change log and report."""
        output = self._inside(path)
        for target in Outputs.beside(output, [self._cleaning.path]):
            if target.exists() or target.is_symlink():
                raise ScrubgymError(f"{target.name} exists already: choose another name")
        written = [str(saved.relative_to(self._folder)) for saved in self._cleaning.save(output)]
        return "\n".join([f"wrote {', '.join(written)}", *self._cleaning.notes])

    @property
    def _cleaning(self) -> Cleaning:
        if self._open is None:
            raise ScrubgymError("no file is open: call open_file first")
        return self._open

    def _observe(self) -> str:
        return self._cleaning.bench.observe(None).render()

    def _inside(self, path: str) -> Path:
        resolved = (self._folder / path).resolve()
        if self._folder not in resolved.parents:
            raise ScrubgymError(f"{path} is not a file inside the allowed folder")
        return resolved


def create_server(folder: Path | None = None) -> FastMCP:
    """Without a folder, the server has no tool that touches a file."""
    server = FastMCP("scrubgym", log_level="WARNING")
    tasks = TaskTools()
    tools: list[Callable[..., Any]] = [tasks.list_tasks, tasks.start_episode, tasks.act]
    if folder is not None:
        files = FileTools(folder)
        tools += [files.open_file, files.repair_file, files.edit_file, files.save_file]
    for tool in tools:
        server.add_tool(tool)
    return server
