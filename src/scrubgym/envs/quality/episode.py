"""`quality`: whole-column actions on a table of employees."""

from collections import Counter
from typing import ClassVar

from scrubgym.detect import Finding
from scrubgym.detect.violations import Violation
from scrubgym.envs.classic import PREVIEW_ROWS, ClassicEpisode
from scrubgym.envs.episode import Grade, Move
from scrubgym.envs.quality import agents, rewards
from scrubgym.envs.quality.models import (
    ACTION_TYPES,
    ISSUE_WORDS,
    REPAIRS,
    ColumnStats,
    QualityAction,
    QualityObservation,
)
from scrubgym.envs.quality.view import QualityView
from scrubgym.table import Patch, Tag
from scrubgym.table.scalars import to_records
from scrubgym.truth.instance import Task, Truth

_DTYPES: dict[Tag, str] = {
    "text": "object",
    "integer": "int64",
    "number": "float64",
    "date": "datetime64[ns]",
}


class QualityEpisode(ClassicEpisode[QualityAction]):
    name = "quality"
    instructions = (
        "Clean the table until no issue is left. Reply with one JSON action, such as "
        '{"action_type": "fill_missing", "column": "age"}. Leave out "column" to act on all '
        f"columns. The action types are {', '.join(ACTION_TYPES)}."
    )
    action_model = QualityAction
    view = QualityView
    observation_model = QualityObservation
    terms = ("quality", "no_rise", "no_change", "clamp")
    policies: ClassVar = agents.POLICIES
    oracle = agents.oracle
    probes: ClassVar = agents.PROBES
    padding: ClassVar = agents.PADDING
    farmable = True

    def __init__(self, task: Task, truth: Truth) -> None:
        super().__init__(task, truth)
        self._start = rewards.count_faults(self.findings)

    def act(self, action: QualityAction) -> Move:
        if action.column:
            self.table.require(action.column)
        before, patch = self._quality(), self._patch(action)
        self.result = patch.summary()
        if patch:
            self.table = self.table.apply(patch)
        finished = action.action_type == "done" or self._passes()
        return Move(rewards.classic_terms(before, self._quality(), bool(patch)), finished)

    def refuse(self, message: str) -> Move:
        self.result, quality = f"Error: {message}", self._quality()
        return Move(rewards.classic_terms(quality, quality, changed=False))

    def observe(self) -> QualityObservation:
        return QualityObservation(
            dataset_preview=to_records(self.table, PREVIEW_ROWS),
            column_stats=self._column_stats(),
            issues_remaining=[_describe(finding) for finding in self.findings],
            step_count=self.steps,
            max_steps=self.task.budget,
            task_id=self.task.draw.task,
            task_description=self.task.brief,
            available_actions=list(ACTION_TYPES),
            last_action_result=self.result,
        )

    def grade(self) -> Grade:
        result, scores = self.score(), {"quality": self._quality(), "score": self._score()}
        return Grade(result.improvement, self._passes(), result.metrics | scores)

    def _quality(self) -> float:
        return rewards.quality(rewards.count_faults(self.findings), *self.table.shape)

    def _score(self) -> float:
        return rewards.repaired_share(self._start, rewards.count_faults(self.findings))

    def _passes(self) -> bool:
        return self._score() > rewards.PASS_MARKS[self.task.draw.task]

    def _patch(self, action: QualityAction) -> Patch:
        """The repairs of the findings that the action answers. No two change the same column."""
        patches = []
        for finding in self.findings:
            if finding.kind == REPAIRS.get(action.action_type):
                if not finding.columns:
                    return finding.op.run(self.table).patch
                if not action.column or action.column in finding.columns:
                    patches.append(finding.op.run(self.table).patch)
        edits = tuple(edit for patch in patches for edit in patch.edits)
        return Patch(edits, retags=tuple(retag for patch in patches for retag in patch.retags))

    def _column_stats(self) -> dict[str, ColumnStats]:
        cells = Counter({(*f.columns, f.kind): len(f.rows) for f in self.findings})
        return {
            name: ColumnStats(
                dtype=_DTYPES[column.tag],
                null_count=cells[name, Violation.MISSING],
                duplicate_count=len(column) - cells[name, Violation.MISSING] - len(column.values),
                outlier_count=cells[name, Violation.RANGE],
            )
            for name, column in self.table.columns.items()
        }


def _describe(finding: Finding) -> str:
    """Such as `age: 20 missing values`."""
    words = ISSUE_WORDS[finding.kind]
    if finding.kind != Violation.MISTYPED:
        words = f"{len(finding.rows)} {words}"
    return ": ".join((*finding.columns, words))
