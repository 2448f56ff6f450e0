"""`records`: bulk edits by rule."""

from typing import ClassVar

from scrubgym.envs.classic import PREVIEW_ROWS, ClassicEpisode
from scrubgym.envs.episode import Components, Grade, Move
from scrubgym.envs.records import agents
from scrubgym.envs.records.edits import ops_for
from scrubgym.envs.records.issues import list_issues
from scrubgym.envs.records.models import RecordsAction, RecordsObservation
from scrubgym.envs.records.rewards import final_terms, likeness, progress_terms
from scrubgym.envs.records.view import RecordsView
from scrubgym.errors import Mistake
from scrubgym.table.rules import PYTHON_TYPES
from scrubgym.table.scalars import to_records
from scrubgym.truth.instance import Task, Truth

SUCCESS = 0.9
MAX_DELETED_PERCENT = 40

_DATA_TYPES = {
    "basic_tabular_cleaning": "tabular",
    "structured_text_cleaning": "text",
    "realworld_multimodal_cleaning": "mixed",
}


class RecordsEpisode(ClassicEpisode[RecordsAction]):
    name = "records"
    instructions = (
        "Clear the listed issues by the stated rules. Reply with one JSON action, such as "
        '{"action_type": "fix_invalid", "target_field": "age", "condition": "age < 0 or id in '
        '(3, 8)", "value": 30}. Other action types: fill_missing (value), convert_type (value '
        "int, float, str or bool), standardize_format (value lowercase, uppercase, url_fix or "
        "unknown_default), normalize_text, remove_duplicates, drop_record (target_record_id), "
        "no_op."
    )
    action_model = RecordsAction
    view = RecordsView
    observation_model = RecordsObservation
    terms = ("fixed", "changed", "new_issues", "repeat", "deletion", "completion")
    policies: ClassVar = agents.POLICIES
    oracle = agents.oracle
    probes: ClassVar = agents.PROBES
    padding: ClassVar = {"action_type": "no_op"}
    farmable = True
    revealed = frozenset({"score_so_far"})

    def __init__(self, task: Task, truth: Truth) -> None:
        super().__init__(task, truth)
        self._issues = list_issues(self.validator, task.table, self.findings)
        self._score = likeness(truth.clean, task.table)
        self._sent: dict[int, RecordsAction] = {}
        """By step. A reply that held no action leaves a gap."""
        self._overdeleted_at: int | None = None

    def act(self, action: RecordsAction) -> Move:
        self._sent[self.steps] = action
        table, result = self.after(ops_for(action, self.table, self.schema))
        records = len(self.task.table)
        if 100 * (records - len(table)) > MAX_DELETED_PERCENT * records:
            self._overdeleted_at = self.steps
            raise Mistake(f"over {MAX_DELETED_PERCENT}% of the original records would be gone")
        self.result, before = result, self._issues
        if changed := table is not self.table:
            self.table = table
            self._issues = list_issues(self.validator, table, self.findings)
            self._score = likeness(self.truth.clean, table)
        return self._move(progress_terms(before, self._issues, changed))

    def refuse(self, message: str) -> Move:
        self.result = f"Error: {message}"
        return self._move({"deletion": -0.30} if self._overdeleted_at == self.steps else {})

    def observe(self) -> RecordsObservation:
        return RecordsObservation(
            task_id=self.task.draw.task,
            data_type=_DATA_TYPES[self.task.draw.task],
            dataset_preview=to_records(self.table, PREVIEW_ROWS),
            schema_info={name: PYTHON_TYPES[c.tag] for name, c in self.table.columns.items()},
            issues=list(map(str, self._issues)),
            step_count=self.steps,
            max_steps=self.task.budget,
            score_so_far=self._score,
            total_records=len(self.table),
            task_description=self.task.brief,
            last_action_result=self.result,
        )

    def grade(self) -> Grade:
        result = self.score()
        success = round(result.improvement, 9) >= SUCCESS
        return Grade(result.improvement, success, result.metrics | {"score": self._score})

    def settle(self, grade: Grade) -> Components:
        return final_terms(self._score, self.steps, self.task.budget)

    def _move(self, terms: Components) -> Move:
        now, *earlier = (self._sent.get(self.steps - back) for back in range(3))
        if now is not None and earlier == [now, now]:
            terms = {**terms, "repeat": -0.10}
        return Move(terms, finished=not self._issues)
