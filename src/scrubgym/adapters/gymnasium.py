"""Any task as a Gymnasium environment whose observations and actions are text."""

import string
from typing import Any

from scrubgym.envs.registry import make
from scrubgym.errors import missing_extra
from scrubgym.seeds import Split

try:
    import gymnasium
except ImportError:
    raise missing_extra("gymnasium", "the Gymnasium adapter") from None

_SAMPLED_CHARS = 40


class AnyText(gymnasium.spaces.Text):
    """Samples short ASCII, but holds every string, since a table may be in any script."""

    def __init__(self) -> None:
        super().__init__(_SAMPLED_CHARS, charset=string.ascii_letters + string.digits + " ")

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


class TextEnv(gymnasium.Env[str, str]):
    """Takes the arguments of `scrubgym.make`. `info` holds the observation's fields.

    Running out of budget counts as `terminated`: the budget is part of what the agent sees, and
    the last reward has been paid, so there is nothing to bootstrap from.
    """

    def __init__(self, task: str | None = None, split: Split = "train", **options: Any) -> None:
        self._env, self._split = make(task, **options), split
        self.instructions = self._env.instructions
        self.observation_space, self.action_space = AnyText(), AnyText()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        super().reset(seed=seed)
        chosen = int(self.np_random.integers(2**31)) if seed is None else seed
        step = self._env.reset(chosen, (options or {}).get("split", self._split))
        return step.text, {"observation": step.observation.model_dump(mode="json")}

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        step = self._env.step(action)
        info = {
            "observation": step.observation.model_dump(mode="json"),
            "components": dict(step.components),
            "stop": step.stop,
            "is_success": step.success,
        }
        return step.text, step.reward, step.done, False, info


gymnasium.register("scrubgym/Text-v0", entry_point=f"{__name__}:TextEnv")
