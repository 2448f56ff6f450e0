"""One file that a browser has sent, and the decisions made about it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from pydantic import BaseModel, Field

from scrubgym.cleaner import Cleaning
from scrubgym.cleaner.outputs import Outputs, default_output
from scrubgym.cleaner.preview import Difference
from scrubgym.envs.environment import OutOfTurn
from scrubgym.errors import ScrubgymError
from scrubgym.files import ReadSettings
from scrubgym.table import Cell

_FINDINGS = 10
_DIFFERENCES = 30
_NAME_BYTES = 200


class Opening(ReadSettings):
    name: str = Field(max_length=1000, description="The file's name. Its ending gives the format.")


class Decision(BaseModel):
    verb: Literal["accept", "reject", "undo", "safe", "thorough"]
    revision: int = Field(description="That of the overview on which the decision was made.")
    finding: int = Field(0, ge=0)
    only: list[Cell] | None = Field(None, description="Only the cells that hold these texts.")


class Proposal(BaseModel):
    index: int
    title: str
    columns: tuple[str, ...]
    reason: str
    confidence: float
    lossless: bool
    cells: int
    differences: tuple[Difference, ...]
    more: int
    removed: int
    removed_rows: str


class Overview(BaseModel):
    name: str
    revision: int
    shape: tuple[int, int]
    notes: list[str]
    cells_changed: int
    rows_removed: int
    can_undo: bool
    findings: list[Proposal]
    offset: int
    size: int
    total: int


class Upload:
    def __init__(self) -> None:
        self._cleaning: Cleaning | None = None
        self._name, self._revision = "", 0
        self._batches: list[int] = []
        """For each decision, how many entries it added to the workbench's history."""

    @property
    def cleaning(self) -> Cleaning:
        if self._cleaning is None:
            raise OutOfTurn("no file is open, or it sat idle and expired: open it again")
        return self._cleaning

    def open(self, content: bytes, opening: Opening) -> Overview:
        """A file that is refused leaves the open one as it was."""
        tail = opening.name.encode(errors="ignore")[-_NAME_BYTES:].decode(errors="ignore")
        name = re.sub(r"[\x00-\x1f/\\]|^\.*$", "_", tail)
        with _scratch() as folder:
            (folder / name).write_bytes(content)
            self._cleaning = Cleaning(folder / name, **opening.model_dump(exclude={"name"}))
        self._name, self._revision, self._batches = name, self._revision + 1, []
        return self.overview(0)

    def decide(self, decision: Decision) -> None:
        cleaning, verb = self.cleaning, decision.verb
        if decision.revision != self._revision:
            raise OutOfTurn("the findings have changed since then: look at them again")
        depth = cleaning.bench.decisions
        if verb == "undo":
            for _ in range(self._batches.pop() if self._batches else 1):
                cleaning.undo()
        elif verb == "safe" or verb == "thorough":
            cleaning.repair(verb)
        elif decision.finding < len(findings := cleaning.findings):
            answer = cleaning.accept if verb == "accept" else cleaning.reject
            answer(findings[decision.finding], decision.only)
        else:
            raise ScrubgymError("there is no such finding")
        if cleaning.bench.decisions > depth:
            self._batches.append(cleaning.bench.decisions - depth)
        self._revision += 1

    def overview(self, offset: int) -> Overview:
        cleaning, findings = self.cleaning, self.cleaning.findings
        offset = min(offset, max(len(findings) - 1, 0) // _FINDINGS * _FINDINGS)
        proposals = [
            Proposal(
                index=index,
                confidence=finding.confidence,
                lossless=finding.lossless,
                **vars(cleaning.preview(finding, _DIFFERENCES)),
            )
            for index, finding in enumerate(findings[offset : offset + _FINDINGS], offset)
        ]
        return Overview(
            name=self._name,
            revision=self._revision,
            shape=cleaning.bench.table.shape,
            notes=cleaning.notes,
            cells_changed=cleaning.cells_changed,
            rows_removed=cleaning.rows_removed,
            can_undo=bool(self._batches),
            findings=proposals,
            offset=offset,
            size=_FINDINGS,
            total=len(findings),
        )

    def output(self, part: str) -> tuple[str, bytes]:
        with _scratch() as folder:
            written = self.cleaning.save(default_output(folder / self._name))
            path = written[Outputs._fields.index(part)]
            return path.name, path.read_bytes()


@contextmanager
def _scratch() -> Iterator[Path]:
    """A folder of which no message speaks."""
    with TemporaryDirectory() as folder:
        try:
            yield Path(folder)
        except ScrubgymError as error:
            raise ScrubgymError(str(error).replace(str(Path(folder, "x"))[:-1], "")) from None
