"""One file that a browser has sent, and the decisions made about it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from pydantic import BaseModel, Field

from scrubgym.cleaner import Cleaning
from scrubgym.cleaner.outputs import Outputs, default_output
from scrubgym.cleaner.preview import DistinctChange
from scrubgym.detect import Finding
from scrubgym.envs.environment import OutOfTurn
from scrubgym.errors import ScrubgymError
from scrubgym.files import ReadSettings
from scrubgym.ops import Op
from scrubgym.ops.cells import Replace, SetCells
from scrubgym.ops.sql import Sql
from scrubgym.server.dashboard.pages import clamp
from scrubgym.table import Cell
from scrubgym.workbench import Decision

_LISTED = 10
_DIFFERENCES, _DIFFERENCES_DECIDED = 30, 3
_NAME_BYTES = 200
_OWN_TITLES = {"merge": "Merged values", "edit": "Edited cell", "rule": "Rules", "sql": "SQL"}


class Opening(ReadSettings):
    name: str = Field(max_length=1000, description="The file's name. Its ending gives the format.")


class DecisionRequest(BaseModel):
    verb: Literal[
        "accept", "reject", "safe", "thorough", "merge", "edit", "rule", "sql", "undo", "take_back"
    ]
    revision: int = Field(description="That of the overview on which the decision was made.")
    identity: str | None = Field(None, description="The finding to accept or reject.")
    finding: int = Field(0, ge=0, description="Without `identity`, the finding's position.")
    only: list[Cell] | None = Field(None, description="Only the cells that hold these texts.")
    column: str = Field("", description="For `merge`, `edit` and `rule`.")
    values: list[str] = Field([], description="The texts to merge.")
    row: int = Field(-1, description="The `id` of the row to edit.")
    value: Cell = Field(None, description="The new text of a merge or an edit.")
    rule: dict[str, Any] | None = Field(None, description="As a column's table in a rules file.")
    sql: str = ""
    decision: int = Field(0, description="The `id` of the decision to take back.")

    def own_op(self) -> Op:
        if self.verb == "merge":
            return Replace(column=self.column, mapping=dict.fromkeys(self.values, self.value))
        if self.verb == "edit":
            return SetCells(column=self.column, cells={self.row: self.value})
        return Sql(statements=self.sql)


class RepairSummary(BaseModel):
    """A repair in short."""

    title: str
    columns: tuple[str, ...]
    reason: str = ""
    cells: int = 0
    differences: tuple[DistinctChange, ...] = ()
    more: int = 0
    removed: int = 0
    removed_rows: str = ""
    layout: tuple[str, ...] = ()


class Proposal(RepairSummary):
    index: int
    identity: str
    confidence: float
    lossless: bool


class Decided(RepairSummary):
    id: int
    answer: Literal["accepted", "rejected", "own"]
    author: str
    text: str = Field(description="Its SQL or its rule.")


class Decisions(BaseModel):
    decisions: list[Decided]
    offset: int
    size: int
    total: int


class FileOverview(BaseModel):
    name: str
    revision: int
    shape: tuple[int, int]
    columns: tuple[str, ...]
    notes: list[str]
    problems: list[str] = Field(description="The rules that the output breaks.")
    rules: dict[str, dict[str, Any]]
    cells_changed: int
    rows_removed: int
    can_undo: bool
    decided: int
    log: list[dict[str, Any]] = Field(description="Sent again in order, these restore the work.")
    findings: list[Proposal]
    offset: int
    size: int
    total: int


class Upload:
    def __init__(self) -> None:
        self._cleaning: Cleaning | None = None
        self._name, self._revision = "", 0
        self._log: list[dict[str, Any]] = []
        self._made_by: dict[int, int] = {}
        """For each entry of the workbench's history, the place in the log of what made it."""

    @property
    def cleaning(self) -> Cleaning:
        if self._cleaning is None:
            raise OutOfTurn(
                "the server no longer holds the file: it restarted, or the file expired"
            )
        return self._cleaning

    def open(self, content: bytes, opening: Opening) -> FileOverview:
        """A file that is refused leaves the open one as it was."""
        tail = opening.name.encode(errors="ignore")[-_NAME_BYTES:].decode(errors="ignore")
        name = re.sub(r"[\x00-\x1f/\\]|^\.*$", "_", tail)
        with _scratch() as folder:
            (folder / name).write_bytes(content)
            self._cleaning = Cleaning(folder / name, **opening.model_dump(exclude={"name"}))
        self._name, self._revision, self._log, self._made_by = name, self._revision + 1, [], {}
        return self.overview(0)

    def decide(self, decision: DecisionRequest) -> None:
        cleaning, verb = self.cleaning, decision.verb
        if decision.revision != self._revision:
            raise OutOfTurn("the findings have changed since then: look at them again")
        if verb == "accept" or verb == "reject":
            finding = self._finding(decision)
            decision = decision.model_copy(update={"identity": cleaning.identity(finding)})
            answer = cleaning.accept if verb == "accept" else cleaning.reject
            answer(finding, decision.only)
        elif verb == "safe" or verb == "thorough":
            cleaning.repair(verb)
        elif verb == "rule":
            cleaning.set_rule(decision.column, decision.rule or None)
        elif verb == "take_back":
            cleaning.take_back(decision.decision)
        elif verb == "undo":
            self._undo()
        else:
            cleaning.run(decision.own_op())
        for entry in cleaning.bench.history:
            self._made_by.setdefault(entry.id, len(self._log))
        self._log.append(decision.model_dump(exclude_unset=True, exclude={"revision", "finding"}))
        self._revision += 1

    def overview(self, offset: int) -> FileOverview:
        cleaning, findings = self.cleaning, self.cleaning.findings
        offset = clamp(offset, len(findings), _LISTED)
        proposals = [
            Proposal(
                index=index,
                identity=cleaning.identity(finding),
                confidence=finding.confidence,
                lossless=finding.lossless,
                **vars(cleaning.preview(finding, _DIFFERENCES)),
            )
            for index, finding in enumerate(findings[offset : offset + _LISTED], offset)
        ]
        rules = cleaning.rules.columns.items()
        return FileOverview(
            name=self._name,
            revision=self._revision,
            shape=cleaning.bench.table.shape,
            columns=cleaning.bench.table.names,
            notes=cleaning.notes,
            problems=[problem.message for problem in cleaning.problems],
            rules={name: rule.model_dump(exclude_defaults=True) for name, rule in rules},
            cells_changed=cleaning.cells_changed,
            rows_removed=cleaning.rows_removed,
            can_undo=bool(cleaning.bench.history),
            decided=len(cleaning.decisions),
            log=self._log,
            findings=proposals,
            offset=offset,
            size=_LISTED,
            total=len(findings),
        )

    def decisions(self, offset: int) -> Decisions:
        entries = self.cleaning.decisions[::-1]
        offset = clamp(offset, len(entries), _LISTED)
        listed = [self._describe(entry) for entry in entries[offset : offset + _LISTED]]
        return Decisions(decisions=listed, offset=offset, size=_LISTED, total=len(entries))

    def output(self, part: str) -> tuple[str, bytes]:
        with _scratch() as folder:
            written = self.cleaning.save(default_output(folder / self._name))
            path = written[Outputs._fields.index(part)]
            return path.name, path.read_bytes()

    def _finding(self, decision: DecisionRequest) -> Finding:
        if decision.identity is not None:
            return self.cleaning.finding(decision.identity)
        if decision.finding >= len(findings := self.cleaning.findings):
            raise ScrubgymError("there is no such finding")
        return findings[decision.finding]

    def _undo(self) -> None:
        """Takes back the last decision: of a level, all its repairs."""
        cleaning = self.cleaning
        places = [self._made_by[entry.id] for entry in cleaning.bench.history]
        for _ in range(places.count(places[-1]) if places else 1):
            cleaning.undo()

    def _describe(self, entry: Decision) -> Decided:
        request = self._log[self._made_by[entry.id]]
        fields: dict[str, Any] = {"id": entry.id, "author": entry.author}
        if repair := entry.applied or entry.rejected:
            preview = self.cleaning.preview(repair, _DIFFERENCES_DECIDED)
            fields |= vars(preview) | {"text": preview.statements}
            fields["answer"] = "accepted" if entry.applied else "rejected"
        else:
            lines = [f"{name} = {value}" for name, value in (request.get("rule") or {}).items()]
            fields |= {"columns": [request["column"]], "text": "\n".join(lines) or "none"}
        if title := _OWN_TITLES.get(request["verb"]):
            fields |= {"title": title, "answer": "own"}
        return Decided(**fields)


@contextmanager
def _scratch() -> Iterator[Path]:
    """A folder of which no message speaks."""
    with TemporaryDirectory() as folder:
        try:
            yield Path(folder)
        except ScrubgymError as error:
            # The error keeps its class, which decides the answer's status.
            error.args = (str(error).replace(str(Path(folder, "x"))[:-1], ""),)
            raise
