"""scrubgym's tasks as an OpenEnv `Environment`, with its task API and rubrics."""

from typing import Any

from openenv.core.env_server.interfaces import Environment
from openenv.core.env_server.types import EnvironmentMetadata

import scrubgym
from scrubgym.client.wire import Reset
from scrubgym.envs.episode import Preset
from scrubgym.envs.registry import presets
from scrubgym.errors import ScrubgymError
from scrubgym.seeds import SPLITS
from scrubgym.server.rubrics import RewardRubric
from scrubgym.server.schemas import WireAction, WireObservation
from scrubgym.server.session import PublicState, Session

LISTED_SEEDS = 100
"""Seeds never run out, but the task API wants a finite list."""


class OpenEnvEnvironment(Environment):  # type: ignore[misc]
    """Plays any of `tasks`, by default all that are registered."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(
        self,
        tasks: dict[str, Preset] | None = None,
        name: str = "scrubgym",
        hide_seed: bool = False,
    ) -> None:
        super().__init__()
        self.name = name
        self._session = Session(tasks or presets(), hide_seed)
        self._scored: tuple[str, str] | None = None

    def reset(
        self, seed: int | None = None, episode_id: str | None = None, **arguments: Any
    ) -> WireObservation:
        request = Reset.read({"seed": seed, "episode_id": episode_id, **arguments})
        answer = self._session.reset(request)
        env = self._session.env
        # Kept while the reward is the same, so that hooks last from one episode to the next.
        if self._scored != (env.preset.env, env.reward):
            self._scored = env.preset.env, env.reward
            classic = env.reward == "classic"
            self.rubric = RewardRubric(
                env.episode.terms if classic else ("improvement", "step_cost")
            )
        self._reset_rubric()
        return _observation(answer)

    def step(self, action: Any, timeout_s: float | None = None, **_: Any) -> WireObservation:
        given = action.action if isinstance(action, WireAction) else action
        observation = _observation(self._session.step(given))
        self._apply_rubric(action, observation)
        return observation

    def close(self) -> None:
        self._session.close()

    @property
    def state(self) -> PublicState:
        return self._session.state

    def get_metadata(self) -> EnvironmentMetadata:
        description = f"Clean a dirty table. Tasks: {', '.join(self._session.tasks)}."
        return EnvironmentMetadata(
            name=self.name, description=description, version=scrubgym.__version__
        )

    def list_splits(self) -> list[str]:
        return list(SPLITS)

    def list_tasks(self, split: str) -> list[dict[str, Any]]:
        """Each entry is the arguments of a `reset`."""
        if split not in SPLITS:
            raise ScrubgymError(f"the split must be {' or '.join(SPLITS)}")
        return [
            {"task_id": preset.id, "split": split, "seed": seed}
            for preset in self._session.tasks.values()
            for seed in range(1 if preset.fixed else LISTED_SEEDS)
        ]

    def num_tasks(self, split: str) -> int:
        return len(self.list_tasks(split))

    def get_task(self, split: str, index: int) -> dict[str, Any]:
        return self.list_tasks(split)[index]

    def get_task_range(
        self, split: str, start: int | None = None, stop: int | None = None
    ) -> list[dict[str, Any]]:
        return self.list_tasks(split)[start:stop]


def _observation(answer: dict[str, Any]) -> WireObservation:
    fields = answer["observation"]
    return WireObservation(
        fields=fields, metadata=fields["metadata"], reward=answer["reward"], done=answer["done"]
    )
