"""An environment on a server, with the interface of one in this process."""

import math
import os
import secrets
import time
from collections.abc import Callable
from typing import Any, Self

from scrubgym.actions import MAX_REPLY_CHARS, Action, TooLong, as_json
from scrubgym.client.link import Dropped, Full, Link
from scrubgym.client.wire import Reset, decode
from scrubgym.envs.environment import NOT_BEGUN, OVER, Identity, OutOfTurn, Step, chosen_reward
from scrubgym.envs.registry import find_environment, pick, split_id
from scrubgym.errors import Mistake, ScrubgymError
from scrubgym.seeds import Split

Frame = tuple[str, dict[str, Any]]


def connect(
    url: str,
    task: str,
    reward: str | None = None,
    token: str | None = None,
    *,
    patience: float = 60.0,
) -> "RemoteEnvironment":
    """A task on the server at `url`. The token defaults to `SCRUBGYM_TOKEN`.

    After a lost connection it tries for `patience` seconds to restore the episode in play.
    """
    link = Link(url, token or os.environ.get("SCRUBGYM_TOKEN"))
    return RemoteEnvironment(link, task, reward, patience)


class RemoteEnvironment:
    """Plays instances of one task over a WebSocket. Make one with `connect`."""

    def __init__(self, link: Link, task: str, reward: str | None, patience: float) -> None:
        offered = {listing.id: listing for listing in link.listings()}
        self.listing = pick(split_id(task, offered)[0], offered)
        self._task = task
        self.reward = chosen_reward(task, self.listing.rewards, reward)
        episode = find_environment(self.listing.env)
        self.instructions, self._model = episode.instructions, episode.observation_model
        self.conversational = episode.conversational
        self._link, self._patience = link, patience
        self._history: list[Frame] = []
        self._opening: dict[str, Any] = {}
        self._answer: dict[str, Any] = {}

    @property
    def identity(self) -> Identity:
        self._require_episode()
        _, request = self._history[0]
        identity = self._opening["observation"]["metadata"]["identity"]
        return Identity(**identity | {"seed": request["seed"]})

    def reset(self, seed: int | None = None, split: Split = "train") -> Step:
        """Begins the instance that the seed and split fix. With no seed, one is picked."""
        # Picked on this side, since restoring the episode needs it.
        # Too long for a policy to find by trying, and still exact as a JSON number.
        seed = secrets.randbits(53) if seed is None else seed
        arguments = {"task_id": self._task, "seed": seed, "split": split}
        request = Reset.read({**as_json(arguments), "reward": self.reward})
        step = self._advance([], ("reset", request.model_dump(exclude_none=True)))
        self._opening = self._answer
        sent = self._opening["observation"]["metadata"].get("instructions")
        self.instructions = sent or self.instructions
        return step

    def step(self, action: Action) -> Step:
        """Takes an action as text or as an object. A bad one costs a step and never raises."""
        self._require_episode()
        if self._answer["done"]:
            raise OutOfTurn(OVER)
        return self._advance(self._history, ("step", {"action": _sendable(action)}))

    def close(self) -> None:
        """Frees the server's session. A later call opens another, and carries on."""
        self._link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _require_episode(self) -> None:
        if not self._history:
            raise OutOfTurn(NOT_BEGUN)

    def _advance(self, history: list[Frame], message: Frame) -> Step:
        def attempt() -> dict[str, Any]:
            # A new session starts from nothing, so an action whose answer was lost counts once.
            if history and not self._link.is_open:
                self._restore(history)
            return self._link.ask(*message)

        self._answer = self._persist(attempt)
        self._history = [*history, message]
        return decode(self._answer, self._model)

    def _persist(self, attempt: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        deadline, pause = math.inf, 0.0
        while True:
            try:
                return attempt()
            except Dropped as error:
                if isinstance(error, Full) and not self._history:
                    raise
                deadline = min(deadline, time.monotonic() + self._patience)
                if pause and time.monotonic() >= deadline:
                    raise ScrubgymError(
                        f"lost the server at {self._link.url}, and it was not back within "
                        f"{self._patience:g} s: {error}"
                    ) from None
            time.sleep(pause)
            pause = min(2 * pause + 0.05, 1.0)

    def _restore(self, history: list[Frame]) -> None:
        try:
            opening = answer = self._link.ask(*history[0])
            for message in history[1:] if opening == self._opening else ():
                answer = self._link.ask(*message)
            if (opening, answer) != (self._opening, self._answer):
                raise ScrubgymError(
                    f"the episode cannot be restored: {self._link.url} now plays "
                    f"{self.listing.id} differently, so its version or its data has changed"
                )
        except BaseException:
            self._link.close()  # The next step must not land on a half-restored episode.
            raise


def _sendable(action: Action) -> Any:
    """The action as JSON values. For one that has none, another that is refused the same way."""
    try:
        return as_json(action)
    except TooLong:
        return " " * MAX_REPLY_CHARS
    except Mistake:
        return math.nan
