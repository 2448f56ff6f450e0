"""The one record of an episode: evaluation, warm-up data, replay and the dashboard all read it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from scrubgym.envs.environment import Identity, Stop
from scrubgym.errors import ScrubgymError, explain


class View(BaseModel):
    """An observation, as fields and as the text that a model reads."""

    observation: dict[str, Any]
    text: str


class TraceStep(View):
    """An action as the agent gave it, and what followed."""

    action: Any
    reward: float
    components: dict[str, float]
    error: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    token_ids: tuple[int, ...] | None = None
    logprobs: tuple[float, ...] | None = None


class Trace(Identity):
    """Stored as one line of JSON."""

    format: Literal[1] = 1
    agent: str
    sample: int = 0
    start: View
    steps: list[TraceStep]
    stop: Stop
    success: bool
    metrics: dict[str, float]
    failure: str | None = None
    """Why the agent could not answer, in an errored episode."""

    @property
    def total_reward(self) -> float:
        return sum(step.reward for step in self.steps)

    def decisions(self) -> Iterator[tuple[View, TraceStep]]:
        """Each step with the view from which it was chosen."""
        return zip([self.start, *self.steps], self.steps, strict=False)


def read_traces(path: Path) -> Iterator[Trace]:
    """The traces in a file. A last line with no line end was cut off by a kill, and is skipped."""
    return (trace for _, trace in locate_traces(path))


def locate_traces(path: Path) -> Iterator[tuple[int, Trace]]:
    """Each trace with the offset of its line, for `trace_at`."""
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                yield lines.tell() - len(line), Trace.model_validate_json(line)
            except ValidationError as error:
                if line.endswith(b"\n"):
                    raise ScrubgymError(f"{path}, line {number}: {explain(error)}") from None


def trace_at(path: Path, offset: int) -> Trace:
    with path.open("rb") as lines:
        lines.seek(offset)
        return Trace.model_validate_json(lines.readline())
