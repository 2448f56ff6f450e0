"""The reward's components through OpenEnv's rubric interface."""

from collections.abc import Iterable
from typing import Any

from openenv.core.rubrics import Rubric


class Term(Rubric):  # type: ignore[misc]
    """One component, as the environment paid it. It is 0 on a step that did not."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name

    def forward(self, action: Any, observation: Any) -> float:
        return float(observation.metadata["components"].get(self.name, 0.0))


class RewardRubric(Rubric):  # type: ignore[misc]
    """The sum of its terms, each a child by its own name."""

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__()
        self._declare(names)

    def forward(self, action: Any, observation: Any) -> float:
        self._declare(observation.metadata["components"])
        return float(sum(term(action, observation) for term in self.children()))

    def reset(self) -> None:
        # OpenEnv's rubrics do not pass a reset on to their children.
        for rubric in (self, *self.children()):
            rubric.last_score = None

    def _declare(self, names: Iterable[str]) -> None:
        # Not by attribute, since a component may share its name with a method.
        for name in names:
            if name not in self._rubric_children:
                self._rubric_children[name] = Term(name)
