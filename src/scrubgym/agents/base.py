"""The agent protocol. An agent keeps no memory, since each observation is complete."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from scrubgym.actions import Action
from scrubgym.observation import Observation

Policy = Callable[[Any, random.Random], Action]
"""A scripted agent's choice, from an observation and a seeded source of chance."""


@dataclass(frozen=True)
class Turn:
    """All that an agent is given to choose one action."""

    observation: Observation
    text: str
    instructions: str
    """The environment's prompt for a model."""
    seed: int
    """Differs by episode, sample and step, so that sampling repeats in any batch or process."""


def chat(instructions: str, text: str) -> list[dict[str, str]]:
    """The whole prompt of a step. It has no history, since the observation is complete."""
    return [{"role": "system", "content": instructions}, {"role": "user", "content": text}]


@dataclass(frozen=True)
class Reply:
    """The action as the agent gave it: for a model, its raw text."""

    action: Action
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    token_ids: tuple[int, ...] | None = None
    logprobs: tuple[float, ...] | None = None
    failure: str | None = None
    """Set when the agent could not answer at all. The episode is then errored, not scored."""


class Agent(Protocol):
    @property
    def batch_size(self) -> int:
        """How many episodes it likes to play side by side."""

    def act(self, turns: Sequence[Turn]) -> list[Reply]: ...


@dataclass(frozen=True)
class Scripted:
    policy: Policy
    batch_size: int = 1

    def act(self, turns: Sequence[Turn]) -> list[Reply]:
        return [Reply(self.policy(turn.observation, random.Random(turn.seed))) for turn in turns]
