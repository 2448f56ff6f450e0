"""What each environment supplies: its task presets, and the episode that plays one instance."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel

from scrubgym.actions import Action
from scrubgym.agents.base import Policy
from scrubgym.envs.view import View
from scrubgym.errors import ScrubgymError
from scrubgym.observation import Observation
from scrubgym.seeds import Draw
from scrubgym.table import Table
from scrubgym.truth.instance import Task, Truth

ActionT = TypeVar("ActionT", bound=BaseModel)

Components = Mapping[str, float]
"""Reward terms by name. The reward is their sum."""

Script = Callable[[Any], Iterator[Action]]
"""Given the live episode, truth and all, yields one action at a time. For oracles and probes."""


def add_up(terms: Iterable[float]) -> float:
    """Adds from left to right. `sum` rounds otherwise since Python 3.12, and rewards must not."""
    return float(reduce(operator.add, terms, 0.0))


@dataclass(frozen=True)
class Move:
    """What one action came to."""

    classic: Components = field(default_factory=dict)
    finished: bool = False
    cost: int = 1


@dataclass(frozen=True)
class Grade:
    """The table as it stands, against the truth."""

    improvement: float
    """`outcome` before the step cost: 0 for an untouched table, at most 1."""
    success: bool
    metrics: Mapping[str, float] = field(default_factory=dict)


class Episode(ABC, Generic[ActionT]):
    """One instance in play. A subclass defines an environment.

    `Environment` drives it, and holds what is the same everywhere: the order of calls, the budget,
    and the `outcome` reward.
    """

    name: ClassVar[str]
    instructions: ClassVar[str]
    """The prompt for a model: the goal and the form of an action."""
    action_model: ClassVar[type[BaseModel]]
    observation_model: ClassVar[type[Observation]]
    rewards: ClassVar[tuple[str, ...]] = ("classic", "outcome")
    """The first is the default."""
    terms: ClassVar[tuple[str, ...]] = ()
    """The names of the classic reward's components, which the server publishes as rubrics."""
    policies: ClassVar[Mapping[str, Policy]]
    """Scripted agents by name. By default `eval` plays `random`, `playbook` and `heuristic`."""
    oracle: ClassVar[Script]
    oracle_teaches: ClassVar[bool] = False
    """Whether the oracle acts only on what its observations showed, so that it can teach."""
    probes: ClassVar[Mapping[str, Script]]
    """Attempts at reward without repair, for the audit: `idle`, `delete`, `junk`, `flag`, `loop`.

    One that the actions cannot express is left out. Each plays until the episode ends.
    """
    padding: ClassVar[Action | None] = None
    """An action that costs a step and does nothing else. The audit slips it into a success."""
    farmable: ClassVar[bool] = False
    """Whether `classic` is known to pay for stalling. The audit then only reports it."""
    revealed: ClassVar[frozenset[str]] = frozenset()
    """The observation fields that may depend on the truth."""
    view: ClassVar[type[View[Any]]] = View
    """What a person sees of an episode on the dashboard, and its verdict in detail."""
    conversational: ClassVar[bool] = False
    """Whether an observation is incomplete without the earlier ones, so agents need the history."""
    detectors: ClassVar[str | None] = None
    """The version of the detectors, where observations or scripted agents depend on them."""

    table: Table

    def __init__(self, task: Task, truth: Truth) -> None:
        self.task, self.truth, self.table = task, truth, task.table
        self.steps = 0
        self.spent = 0
        self.last_reward = 0.0
        self.total_reward = 0.0
        self.done = False

    @property
    def budget_left(self) -> int:
        return max(self.task.budget - self.spent, 0)

    @property
    def origin(self) -> str | None:
        """The name of the table or domain that the instance was drawn from."""
        return self.task.origin

    @abstractmethod
    def parse(self, reply: str) -> ActionT:
        """The action in a model's raw text. Raises `Mistake` if there is none."""

    @abstractmethod
    def act(self, action: ActionT) -> Move:
        """Carries out the action, or raises `Mistake` and leaves the table as it was.

        `steps` and `spent` do not count this action yet.
        """

    @abstractmethod
    def refuse(self, message: str) -> Move:
        """Takes note of a mistake, so that the next observation tells of it."""

    @abstractmethod
    def observe(self) -> Observation: ...

    @abstractmethod
    def grade(self) -> Grade: ...

    def settle(self, grade: Grade) -> Components:
        """The classic terms that are paid at the end, once the last action has been charged."""
        return {}

    def close(self) -> None:
        """Frees what the episode holds outside Python's heap. It may be called more than once."""


@dataclass(frozen=True)
class Preset:
    """A task id: an environment, and how to draw its instances."""

    id: str
    episode: type[Episode[Any]]
    description: str
    max_steps: int
    build: Callable[[Draw], tuple[Task, Truth]]
    version: int = 1
    """Raised by any change to the instances or to their rewards."""
    fixed: bool = False
    """A real pair: one instance, whatever the seed and split, and no record of its faults."""
    vary: Callable[..., "Preset"] | None = None
    """Takes difficulty parameters by name, and gives the task that has them."""
    held_out: bool = True
    """False for a task on one table, whose test instances share their rows with train's."""
    superseded: tuple["Preset", ...] = ()
    """Earlier versions that can still be played, so that their traces replay."""

    @property
    def env(self) -> str:
        return self.episode.name

    def of_version(self, version: int) -> "Preset":
        """This task as it was at a version. Raises `ScrubgymError` if that is not kept."""
        for preset in (self, *self.superseded):
            if preset.version == version:
                return preset
        raise ScrubgymError(f"{self.id} is at version {self.version}, not version {version}")

    def describe(self) -> dict[str, Any]:
        """The task's entry in a listing."""
        return {
            "id": self.id,
            "env": self.env,
            "version": self.version,
            "max_steps": self.max_steps,
            "rewards": list(self.episode.rewards),
            "description": self.description,
            "held_out": self.held_out,
        }
