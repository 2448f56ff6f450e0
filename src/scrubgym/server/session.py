"""One client's episodes, whichever way its requests arrive."""

import logging
import random
import secrets
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from openenv.core.env_server.types import State

from scrubgym.actions import as_json
from scrubgym.client.wire import Reset, WireIdentity, encode
from scrubgym.envs.environment import OVER, Environment, OutOfTurn, Step
from scrubgym.envs.episode import Preset
from scrubgym.envs.registry import find
from scrubgym.errors import ScrubgymError
from scrubgym.seeds import derive
from scrubgym.table import Table

log = logging.getLogger(__name__)


class Failure(Exception):
    """A fault in the server. Its text is safe to send, which the original's may not be."""


class PublicState(State):  # type: ignore[misc]
    """Where the episode stands. Before the first reset, all is empty."""

    task_id: str | None = None
    env: str | None = None
    seed: int | None = None
    split: str | None = None
    reward: str | None = None
    max_steps: int = 0
    budget_left: int = 0
    total_reward: float = 0.0
    done: bool = False


class Session:
    """Its methods block and give the wire's answer. Call them off the event loop, one at a time."""

    def __init__(self, tasks: dict[str, Preset], hide_seed: bool = False) -> None:
        self.tasks, self._hide_seed = tasks, hide_seed
        self._play: tuple[Environment, Reset, Step] | None = None
        self.earlier: Table | None = None
        """The table before the last step."""

    @property
    def env(self) -> Environment:
        """It holds the truth: send a client nothing of that before the episode ends."""
        return self._begun()[0]

    @property
    def last(self) -> Step:
        return self._begun()[2]

    @property
    def in_play(self) -> bool:
        return self._play is not None and not self.last.done

    @property
    def state(self) -> PublicState:
        if self._play is None:
            return PublicState()
        env, request, last = self._play
        return PublicState(
            episode_id=request.episode_id,
            step_count=env.episode.steps,
            task_id=env.preset.id,
            env=env.preset.env,
            seed=None if self._hide_seed else request.seed,
            split=request.split,
            reward=env.reward,
            max_steps=env.episode.task.budget,
            budget_left=env.episode.budget_left,
            total_reward=env.episode.total_reward,
            done=last.done,
        )

    def reset(self, request: Reset) -> dict[str, Any]:
        """A refused reset leaves the episode in play as it was."""
        task = next(iter(self.tasks)) if request.task_id is None else request.task_id
        env = Environment(find(task, self.tasks, request.difficulty), request.reward)
        # A hidden seed must be too long to find by trying, and a shown one short enough to type.
        seed = secrets.randbits(63 if self._hide_seed else 31)
        picked = {"seed": seed, "episode_id": str(uuid.uuid4())}
        request = Reset.model_validate(picked | request.model_dump(exclude_none=True))
        with self._contained():
            first = env.reset(request.seed, request.split)
            self.close()
            self._play = env, request, first
            identity = WireIdentity.model_validate(dict(env.identity) | {"seed": self.state.seed})
            return encode(first, identity, env.instructions)

    def close(self) -> None:
        """Drops the episode, and frees what it holds."""
        play, self._play, self.earlier = self._play, None, None
        if play is not None:
            play[0].close()

    def step(self, action: Any) -> dict[str, Any]:
        env, request, _ = self._begun()
        with self._contained():
            table = env.episode.table
            self._play, self.earlier = (env, request, env.step(action)), table
        return self.answer()

    def answer(self) -> dict[str, Any]:
        """The last step. Unlike the other methods, this does not block."""
        with self._contained():
            return encode(self.last)

    def auto(self) -> dict[str, Any]:
        """The heuristic takes one step, and the answer names its action."""
        env, request, last = self._begun()
        if last.done:
            raise OutOfTurn(OVER)
        if "heuristic" not in env.episode.policies:
            raise ScrubgymError(f"{env.preset.id} has no heuristic")
        rng = random.Random(derive("auto", request.seed or 0, env.episode.steps))
        with self._contained():
            chosen = env.episode.policies["heuristic"](last.observation, rng)
            action = as_json(env.episode.parse(chosen) if isinstance(chosen, str) else chosen)
        return {**self.step(action), "action": action}

    def _begun(self) -> tuple[Environment, Reset, Step]:
        if self._play is None:
            raise OutOfTurn("no episode has begun, or it sat idle and expired: reset first")
        return self._play

    @contextmanager
    def _contained(self) -> Iterator[None]:
        """An unforeseen error may quote the truth, and may have left a step half taken."""
        try:
            yield
        except ScrubgymError:
            raise
        except Exception:
            log.exception("An environment failed")
            self.close()
            raise Failure(
                "the environment failed and the episode is lost; the server's log says why"
            ) from None
