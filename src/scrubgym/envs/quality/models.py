"""The action and the observation of `quality`."""

from typing import Any, Literal, get_args

from pydantic import Field
from typing_extensions import TypedDict

from scrubgym.detect.violations import Violation
from scrubgym.envs.classic import JsonAction, row_text
from scrubgym.observation import Observation
from scrubgym.table.scalars import Scalar

ActionType = Literal[
    "fill_missing", "drop_duplicates", "fix_dtype", "remove_outliers", "normalize_format", "done"
]
ACTION_TYPES: tuple[ActionType, ...] = get_args(ActionType)
REPAIRS: dict[str, Violation] = {
    "drop_duplicates": Violation.DUPLICATE,
    "fix_dtype": Violation.MISTYPED,
    "remove_outliers": Violation.RANGE,
    "normalize_format": Violation.FORMAT,
    "fill_missing": Violation.MISSING,
}
"""What each action type repairs. In this order, duplicates and outliers do not sway the mean."""
ISSUE_WORDS: dict[str, str] = {
    Violation.DUPLICATE: "duplicate rows",
    Violation.MISTYPED: "wrong dtype",
    Violation.RANGE: "outliers",
    Violation.FORMAT: "dates in another format",
    Violation.MISSING: "missing values",
}


class QualityAction(JsonAction):
    idle_types = ("done",)

    action_type: ActionType
    column: str | None = Field(None, description="By default, all columns.")
    params: dict[str, Any] | None = Field(None, description="Accepted; no action has any.")


class ColumnStats(TypedDict):
    dtype: str
    null_count: int
    duplicate_count: int
    outlier_count: int


class QualityObservation(Observation):
    dataset_preview: list[dict[str, Scalar]]
    column_stats: dict[str, ColumnStats]
    issues_remaining: list[str]
    step_count: int
    max_steps: int
    task_id: str
    task_description: str
    available_actions: list[str]
    last_action_result: str

    def render(self) -> str:
        columns = (f"{name} {stats['dtype']}" for name, stats in self.column_stats.items())
        lines = (
            self.task_description,
            "Columns: " + ", ".join(columns),
            *map(row_text, self.dataset_preview),
            "Issues:" if self.issues_remaining else "No issues.",
            *self.issues_remaining,
            self.last_action_result and f"Last: {self.last_action_result}",
            f"Steps left: {self.max_steps - self.step_count}",
        )
        return "\n".join(filter(None, lines))
