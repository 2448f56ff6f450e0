"""The agent protocol. An agent keeps no memory of its own: each turn brings its history."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from scrubgym.actions import Action
from scrubgym.agents.conversation import Conversation, Exchange
from scrubgym.agents.conversation import Reply as Reply
from scrubgym.observation import Observation

Policy = Callable[[Any, random.Random], Action]
"""A scripted agent's choice, from an observation and a seeded random number generator."""


@dataclass(frozen=True)
class Turn:
    """All that an agent is given to choose one action."""

    observation: Observation
    text: str
    instructions: str
    """The environment's prompt for a model."""
    seed: int
    """Differs by episode, sample and step, so that sampling repeats in any batch or process."""
    history: tuple[Exchange, ...] = ()
    """The episode's earlier steps, if it is played as a conversation."""

    @property
    def conversation(self) -> Conversation:
        """The prompt for a model. Steps that were left out of the last one stay out."""
        omitted = self.history[-1].reply.omitted if self.history else 0
        return Conversation(self.instructions, self.text, self.history, omitted)


class Agent(Protocol):
    @property
    def batch_size(self) -> int:
        """How many episodes it likes to play side by side."""

    def act(self, turns: Sequence[Turn]) -> list[Reply]: ...


@dataclass(frozen=True)
class Scripted:
    """A policy as an agent. It reads the latest observation alone."""

    policy: Policy
    batch_size: int = 1

    def act(self, turns: Sequence[Turn]) -> list[Reply]:
        return [Reply(self.policy(turn.observation, random.Random(turn.seed))) for turn in turns]
