"""A run on disk: `config.json`, `traces.jsonl` and `summary.json`."""

import mmap
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Literal, TypeVar

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from scrubgym.errors import ScrubgymError, explain
from scrubgym.files.atomic import atomic_path
from scrubgym.runs.plan import Plan
from scrubgym.runs.summary import Row
from scrubgym.runs.trace import Trace, read_traces

Stored = TypeVar("Stored", bound=BaseModel)


class Summary(BaseModel):
    format: Literal[1] = 1
    rows: list[Row]


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def traces_path(self) -> Path:
        return self.path / "traces.jsonl"

    @property
    def is_running(self) -> bool:
        """Whether a process is writing to the folder at this moment."""
        if not (self.path / ".lock").exists():
            return False
        try:
            with FileLock(self.path / ".lock").acquire(blocking=False):
                return False
        except Timeout:
            return True
        except OSError:  # A folder that cannot be written to.
            return False

    def plan(self) -> Plan:
        return self._read("config.json", Plan)

    def summary(self) -> list[Row]:
        return self._read("summary.json", Summary).rows

    def traces(self) -> Iterator[Trace]:
        """In the order played. An errored episode that was tried again appears once per try."""
        return read_traces(self.traces_path)

    def write_summary(self, rows: list[Row]) -> None:
        self._write("summary.json", Summary(rows=rows))

    @contextmanager
    def recording(self, plan: Plan) -> Iterator[Callable[[str], None]]:
        """Begins or resumes a run, and yields the function that stores one trace's line."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            # `is_running` holds the lock for an instant.
            lock = FileLock(self.path / ".lock").acquire(timeout=1)
        except Timeout:
            raise ScrubgymError(f"another evaluation is writing to {self.path}") from None
        with lock:
            self._adopt(plan)
            with self.traces_path.open("a+b") as file:
                _drop_torn_line(file)

                def append(line: str) -> None:
                    file.write(f"{line}\n".encode())
                    file.flush()

                yield append

    def _adopt(self, plan: Plan) -> None:
        if (self.path / "config.json").exists():
            if changed := plan.departures(self.plan()):
                advice = "repeat its settings to resume it, or choose another folder"
                if {"instances", "files", "weights", "detectors"}.issuperset(changed):
                    advice = "its data or scrubgym has changed since, so choose another folder"
                raise ScrubgymError(
                    f"{self.path} holds a run with other {', '.join(changed)}: {advice}"
                )
        elif self.traces_path.exists() or (self.path / "summary.json").exists():
            raise ScrubgymError(
                f"{self.path} holds results without a config: choose another folder"
            )
        self._write("config.json", plan)

    def _read(self, name: str, model: type[Stored]) -> Stored:
        try:
            return model.model_validate_json((self.path / name).read_bytes())
        except ValidationError as error:
            raise ScrubgymError(f"{self.path / name} cannot be read: {explain(error)}") from None

    def _write(self, name: str, content: BaseModel) -> None:
        with atomic_path(self.path / name) as path:
            path.write_text(content.model_dump_json(indent=2) + "\n", encoding="utf-8")


def _drop_torn_line(file: BinaryIO) -> None:
    """Cuts the file back to its last line end, in case a kill came in the middle of a write."""
    if file.seek(0, os.SEEK_END):
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            end = content.rfind(b"\n") + 1
        file.truncate(end)
