"""The action and the observation of `records`."""

from typing import Literal, get_args

from pydantic import Field

from scrubgym.envs.classic import JsonAction, Value, row_text
from scrubgym.envs.records.issues import Issue
from scrubgym.observation import Observation
from scrubgym.table.scalars import Scalar

ActionType = Literal[
    "fill_missing",
    "drop_record",
    "convert_type",
    "remove_duplicates",
    "normalize_text",
    "fix_invalid",
    "standardize_format",
    "no_op",
]
ACTION_TYPES: tuple[ActionType, ...] = get_args(ActionType)


class RecordsAction(JsonAction):
    idle_types = ("no_op",)

    action_type: ActionType
    target_field: str | None = None
    target_record_id: int | None = None
    condition: str | None = Field(None, description="For fix_invalid, such as 'age < 0'.")
    value: Value = Field(None, description="The new value, or the name of a type or a format.")


class RecordsObservation(Observation):
    task_id: str
    data_type: str
    dataset_preview: list[dict[str, Scalar]]
    schema_info: dict[str, str]
    issues: list[str]
    step_count: int
    max_steps: int
    score_so_far: float
    total_records: int
    task_description: str
    last_action_result: str

    def render(self) -> str:
        groups: dict[str, list[str]] = {}
        for issue in map(Issue.read, self.issues):
            heading, entry = issue.grouped()
            groups.setdefault(heading, []).append(entry)
        lines = (
            self.task_description,
            f"{self.total_records} records: " + ", ".join(self.schema_info),
            *map(row_text, self.dataset_preview),
            "Issues, with record ids:" if groups else "No issues.",
            *(
                f"{heading}: {'all' if self._all(entries) else ', '.join(entries)}"
                for heading, entries in groups.items()
            ),
            self.last_action_result and f"Last: {self.last_action_result}",
            f"Score: {self.score_so_far}. Steps left: {self.max_steps - self.step_count}",
        )
        return "\n".join(filter(None, lines))

    def _all(self, entries: list[str]) -> bool:
        return len(entries) == self.total_records and all(map(str.isdigit, entries))
