"""The one record of an episode: evaluation, warm-up data, replay and the dashboard all read it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from scrubgym.agents.conversation import ChatMessage, Conversation, Exchange, FinishReason, Reply
from scrubgym.envs.environment import Identity, Stop
from scrubgym.envs.episode import add_up
from scrubgym.envs.registry import find_environment
from scrubgym.errors import ScrubgymError, explain

REPLY_FIELDS = tuple(
    field.name for field in fields(Reply) if field.name not in ("action", "failure")
)
"""What a step records of a reply beside its action."""


class Observed(BaseModel):
    """An observation, as fields and as the text that a model reads."""

    observation: dict[str, Any]
    text: str


class TraceStep(Observed):
    """An action as the agent gave it, and what followed. `Reply` explains the later fields."""

    action: Any
    reward: float
    components: dict[str, float]
    error: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    token_ids: tuple[int, ...] | None = None
    logprobs: tuple[float, ...] | None = None
    reasoning: str | None = None
    finish_reason: FinishReason | None = None
    partial: str | None = None
    omitted: int = 0
    request: dict[str, Any] | None = None

    @property
    def reply(self) -> Reply:
        return Reply(self.action, **{name: getattr(self, name) for name in REPLY_FIELDS})


class Trace(Identity):
    """Stored as one line of JSON."""

    format: Literal[1] = 1
    agent: str
    sample: int = 0
    start: Observed
    steps: list[TraceStep]
    stop: Stop
    success: bool
    metrics: dict[str, float]
    failure: str | None = None
    """Why the agent could not answer, in an errored episode."""
    instructions: str | None = None
    """The system message. A trace that does not hold it is read with its environment's."""
    history: bool = False
    """Whether each prompt held the earlier steps."""

    @property
    def total_reward(self) -> float:
        return add_up(step.reward for step in self.steps)

    def decisions(self) -> Iterator[tuple[Observed, TraceStep]]:
        """Each step with the observation from which it was chosen."""
        return zip([self.start, *self.steps], self.steps, strict=False)

    def prompts(self, token_ids: bool = True) -> Iterator[tuple[Conversation, Reply]]:
        """Each step's prompt, as a model was given it, with the reply.

        Pass `token_ids=False` to encode them for another tokenizer than the agent's.
        """
        instructions = self._instructions()
        history: tuple[Exchange, ...] = ()
        for view, step in self.decisions():
            reply = step.reply if token_ids else replace(step.reply, token_ids=None, logprobs=None)
            yield Conversation(instructions, view.text, history, step.omitted), reply
            if self.history:
                history += (Exchange(view.text, reply),)

    def messages(self) -> list[ChatMessage]:
        """The whole episode as one chat, which ends with the last reply. No step is left out."""
        history = tuple(Exchange(view.text, step.reply) for view, step in self.decisions())
        return Conversation(self._instructions(), "", history).messages()[:-1]

    def incomplete_replies(self) -> Counter[FinishReason]:
        """How many replies were cut off, filtered or refused."""
        return Counter(step.finish_reason for step in self.steps if step.finish_reason)

    def _instructions(self) -> str:
        return self.instructions or find_environment(self.env).instructions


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
