"""The action and the observation of `validation`."""

import json
from typing import Any, Literal, get_args

from pydantic import Field, model_validator
from typing_extensions import TypedDict

from scrubgym.envs.classic import JsonAction, Value, row_text
from scrubgym.observation import Observation
from scrubgym.table.rules import Schema
from scrubgym.table.scalars import Scalar

ActionType = Literal[
    "fix_missing", "fix_type", "fix_range", "fix_format", "fix_duplicate", "validate", "skip"
]
ACTION_TYPES: tuple[ActionType, ...] = get_args(ActionType)


class ValidationAction(JsonAction):
    idle_types = ("validate", "skip")

    action_type: ActionType
    target_row: int | None = Field(None, description="Counted from 0.")
    target_field: str | None = None
    new_value: Value = None

    @model_validator(mode="before")
    @classmethod
    def _ignore_unused_fields(cls, sent: Any) -> Any:
        """`validate` and `skip` take nothing, so a client's placeholders cannot spoil them."""
        if isinstance(sent, dict) and sent.get("action_type") in cls.idle_types:
            return {"action_type": sent["action_type"]}
        return sent


class FoundError(TypedDict):
    error_type: str
    row: int
    field: str
    current_value: Scalar
    description: str


class ValidationObservation(Observation):
    task_name: str
    task_description: str
    dataset: list[dict[str, Scalar]]
    errors_found: list[FoundError]
    errors_remaining: int
    errors_total: int
    errors_fixed: int
    step_count: int
    max_steps: int
    reward: float
    cumulative_reward: float
    done: bool
    last_action_result: str
    task_hint: str
    progress_pct: float
    field_names: list[str]
    rules: Schema
    """The rules of `task_description`, for programs."""

    def render(self) -> str:
        lines = (
            self.task_description,
            "row: " + ", ".join(self.field_names),
            *(f"{row}: {row_text(record)}" for row, record in enumerate(self.dataset)),
            "Errors:" if self.errors_found else "No errors.",
            *(
                f"{e['error_type']}: row {e['row']} {e['field']} {json.dumps(e['current_value'])}"
                for e in self.errors_found
            ),
            self.last_action_result and f"Last: {self.last_action_result}",
            f"Steps left: {self.max_steps - self.step_count}",
        )
        return "\n".join(filter(None, lines))
