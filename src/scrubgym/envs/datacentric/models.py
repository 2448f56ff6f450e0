"""The commands and the observation of `datacentric`.

The text is terse, since small models train on it and pay by the token.
"""

import math
from typing import Literal

from pydantic import BaseModel, ConfigDict

from scrubgym.observation import Observation

VERBS = (
    "inspect_dataset",
    "inspect_model",
    "query_analyst",
    "query_cleaner",
    "query_augmenter",
    "query_balancer",
    "query_validator",
    "apply",
    "reject",
    "undo",
    "validate",
    "submit",
)
FORMS = {verb: verb for verb in VERBS} | {
    "apply": "apply N",
    "reject": "reject N",
    "query_augmenter": "query_augmenter [CLASS]",
}


def points(share: float) -> int:
    """Whole percentage points, rounded down so that a gap of 0 never hides a miss."""
    return math.floor(round(100 * share, 6))


class Recommendation(BaseModel):
    model_config = ConfigDict(frozen=True)

    number: int
    cure: str
    rows: int
    impact: float
    """The estimated change in accuracy."""
    confidence: float
    detail: str

    def render(self) -> str:
        return (
            f"{self.number} {self.cure} {self.impact * 100:+z.0f} sure {self.confidence * 100:.0f}"
        )


class Attempt(BaseModel):
    """A recommendation that was acted on."""

    model_config = ConfigDict(frozen=True)

    cure: str
    fate: Literal["kept", "undone", "rejected"]
    gap: int | None = None
    """Validation accuracy less the target, in points, if it was validated."""

    def render(self) -> str:
        return self.cure if self.gap is None else f"{self.cure} {self.gap:+}"


class DatacentricObservation(Observation):
    """Accuracies are those of the validation set until the episode ends, then of the test set."""

    response: str
    current_accuracy: float
    baseline_accuracy: float
    target_accuracy: float
    estimated_quality: float
    dataset_shape: tuple[int, int]
    """Rows and features."""
    rows_preserved_pct: float
    budget_remaining: int
    step_number: int
    max_steps: int
    validated: bool
    """Whether `current_accuracy` is that of the table as it stands."""
    asked: tuple[str, ...]
    """The specialists consulted so far, the latest last."""
    diagnosis: tuple[str, ...]
    plan: tuple[str, ...]
    """The specialists that the analyst named and that have not been asked since."""
    attempts: tuple[Attempt, ...]
    recommendations: tuple[Recommendation, ...]
    """Those of the last query that are still open."""
    note: str
    """The response, where the other fields do not already say it."""

    @property
    def gap(self) -> int:
        return points(self.current_accuracy - self.target_accuracy)

    def render(self) -> str:
        lists = {
            "found": self.diagnosis,
            "asked": self.asked,
            **{
                fate: [attempt.render() for attempt in self.attempts if attempt.fate == fate]
                for fate in ("rejected", "undone", "kept")
            },
            "next": self.plan,
        }
        rows = f" rows {self.rows_preserved_pct:.0f}%" * (self.rows_preserved_pct < 99)
        lines = [
            f"target {points(self.target_accuracy)}",
            *(f"{name}: {' '.join(items)}" for name, items in lists.items() if items),
            *(recommendation.render() for recommendation in self.recommendations),
            self.note,
            f"gap {self.gap:+}{'' if self.validated else ' unchecked'}{rows}",
            f"budget {self.budget_remaining}",
        ]
        return "\n".join(filter(None, lines))
