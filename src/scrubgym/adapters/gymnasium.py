"""Any task as a Gymnasium environment whose observations and actions are text."""

import multiprocessing
import string
from collections.abc import Sequence
from typing import Any

from scrubgym.envs.environment import Step
from scrubgym.envs.registry import make
from scrubgym.errors import ScrubgymError, missing_extra
from scrubgym.seeds import Split

try:
    import gymnasium
    from gymnasium.vector import utils as vector
except ImportError:
    raise missing_extra("gymnasium", "the Gymnasium adapter") from None

_SAMPLED_CHARS = 40
_SHARED_BYTES = 2**20


class AnyText(gymnasium.spaces.Text):
    """Samples short ASCII, but holds every string, since a table may be in any script."""

    def __init__(self) -> None:
        super().__init__(_SAMPLED_CHARS, charset=string.ascii_letters + string.digits + " ")

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


class _SharedTexts(Sequence[str]):
    """The observations of an async vector environment, as UTF-8 in memory that its workers share.

    Gymnasium's own buffer for text holds only the characters and the length that can be sampled.
    """

    def __init__(self, count: int, context: Any) -> None:
        self._sizes = context.RawArray("i", count)
        self._buffers = [context.RawArray("c", _SHARED_BYTES) for _ in range(count)]

    def __len__(self) -> int:
        return len(self._buffers)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        return self._buffers[index][: self._sizes[index]].decode()

    def __deepcopy__(self, _: Any) -> tuple[str, ...]:
        return tuple(self)

    def write(self, index: int, text: str) -> None:
        encoded = text.encode()
        if len(encoded) > _SHARED_BYTES:
            raise ScrubgymError(
                f"an observation is over {_SHARED_BYTES:,} bytes: pass shared_memory=False"
            )
        self._buffers[index][: len(encoded)] = encoded
        self._sizes[index] = len(encoded)


@vector.create_shared_memory.register(AnyText)
def _create(space: AnyText, n: int = 1, ctx: Any = multiprocessing) -> _SharedTexts:
    return _SharedTexts(n, ctx)


@vector.read_from_shared_memory.register(AnyText)
def _read(space: AnyText, shared_memory: _SharedTexts, n: int = 1) -> _SharedTexts:
    return shared_memory


@vector.write_to_shared_memory.register(AnyText)
def _write(space: AnyText, index: int, value: str, shared_memory: _SharedTexts) -> None:
    shared_memory.write(index, value)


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
        return step.text, {"observation": _fields(step)}

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        step = self._env.step(action)
        info = {
            "observation": _fields(step),
            "components": dict(step.components),
            "stop": step.stop,
            "is_success": step.success,
        }
        return step.text, step.reward, step.done, False, info

    def close(self) -> None:
        self._env.close()


def _fields(step: Step) -> dict[str, Any]:
    """Without the null ones: a vector environment can mask a key, but cannot batch None."""
    fields = step.observation.model_dump(mode="json")
    return {name: value for name, value in fields.items() if value is not None}


gymnasium.register("scrubgym/Text-v0", entry_point=f"{__name__}:TextEnv")
