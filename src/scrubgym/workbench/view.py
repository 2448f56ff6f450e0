"""The workbench's observation. Its text has a bounded length whatever the table's size."""

from pydantic import BaseModel, ConfigDict

from scrubgym.detect import Finding
from scrubgym.observation import Observation
from scrubgym.table import Cell
from scrubgym.wording import counted, cut
from scrubgym.workbench.commands import word

FINDINGS_SENT = 12
RESULT_CHARS = 380

_FINDINGS_WRITTEN = 3
_TEXT_CHARS = 900
_BRIEF_CHARS = 320
_NAMES_CHARS = 180
_FINDING_CHARS = 150
_SUSPECTS_SENT, _SUSPECT_CHARS = 6, 80


class FindingView(BaseModel):
    model_config = ConfigDict(frozen=True)

    number: int
    kind: str
    columns: tuple[str, ...]
    rows: int
    confidence: float
    evidence: str
    suspects: tuple[Cell, ...]
    """The first few of the values that it would change, most cells first."""

    @classmethod
    def of(cls, number: int, finding: Finding) -> "FindingView":
        changes = finding.changes[:_SUSPECTS_SENT]
        return cls(
            number=number,
            kind=str(finding.kind),
            columns=finding.columns,
            rows=len(finding.rows),
            confidence=finding.percent / 100,
            # Only the first finding is about to be decided on, and every token costs a model time.
            evidence=finding.evidence(shown=2 if number == 1 else 1),
            suspects=tuple(dict.fromkeys(c.old and c.old[:_SUSPECT_CHARS] for c in changes)),
        )

    def render(self) -> str:
        where = "+".join(map(word, self.columns)) or "rows"
        return f"{self.number}. {self.confidence:.0%} {self.kind} {where}: {self.evidence}"


class WorkbenchObservation(Observation):
    brief: str
    result: str
    row_count: int
    columns: tuple[str, ...]
    budget_remaining: int | None
    """None where a person decides how long to go on."""
    findings: tuple[FindingView, ...]
    """The surest few, numbered afresh after every change."""
    findings_total: int

    def render(self) -> str:
        # What changes least comes first, so that a model's prompts share a cached prefix.
        names = cut(" ".join(map(word, self.columns)), _NAMES_CHARS)
        head = [f"Columns: {names}", cut(self.brief, _BRIEF_CHARS)]
        left = "" if self.budget_remaining is None else f", {self.budget_remaining} steps left"
        tail = [
            self.result and f"Last: {cut(self.result, RESULT_CHARS)}",
            f"{counted(self.findings_total, 'finding')}, {self.row_count} rows{left}",
        ]
        for finding in self.findings[:_FINDINGS_WRITTEN]:
            line = cut(finding.render(), _FINDING_CHARS)
            if finding.number > 1 and sum(map(len, [*head, line, *tail])) > _TEXT_CHARS:
                break
            head.append(line)
        return "\n".join(filter(None, [*head, *tail]))
