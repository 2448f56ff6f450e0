"""The loop that all environments share."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from numbers import Integral
from typing import Any, Protocol, Self

from pydantic import BaseModel, ValidationError

from scrubgym.actions import Action, as_json
from scrubgym.envs.episode import Components, Episode, Move, Preset, add_up
from scrubgym.errors import Mistake, ScrubgymError, explain
from scrubgym.seeds import SPLITS, Draw, Split

MAX_STEP_COST = 0.05
NOT_BEGUN = "no episode has begun: reset first"
OVER = "the episode is over: reset to begin another"


class Stop(StrEnum):
    FINISHED = "finished"
    BUDGET = "out_of_budget"
    ERRORED = "errored"
    """The agent failed to answer. Only a trace says this, never an environment."""


class OutOfTurn(ScrubgymError):
    """A step before `reset` or after the end."""


@dataclass(frozen=True)
class Step:
    observation: Any
    """The environment's own `Observation` model."""
    text: str
    reward: float = 0.0
    components: Components = field(default_factory=dict)
    stop: Stop | None = None
    success: bool = False
    error: str | None = None
    """What was wrong with the action, if it was refused."""
    metrics: Mapping[str, float] = field(default_factory=dict)
    """The grader's figures, `outcome` among them. Empty until the end."""

    @property
    def done(self) -> bool:
        return self.stop is not None


class Identity(BaseModel):
    """Which episode this is. With the actions taken, it is enough to play the episode again."""

    task: str
    env: str
    version: int
    split: Split
    seed: int
    content_hash: str
    reward: str
    detectors: str | None = None
    """The version of the detectors, in an environment that depends on them."""
    origin: str | None = None
    """The table or domain that the instance was drawn from."""


class Playable(Protocol):
    """An environment, in this process or behind the typed client."""

    @property
    def instructions(self) -> str: ...

    @property
    def conversational(self) -> bool: ...

    @property
    def identity(self) -> Identity: ...

    def reset(self, seed: int | None = None, split: Split = "train") -> Step: ...

    def step(self, action: Action) -> Step: ...

    def close(self) -> None: ...


def chosen_reward(task: str, offered: Sequence[str], reward: str | None) -> str:
    if reward is not None and reward not in offered:
        raise ScrubgymError(f"{task} has no reward {reward!r}; it offers {', '.join(offered)}")
    return reward or offered[0]


class Environment:
    """Plays instances of one task. Make one with `scrubgym.make`."""

    def __init__(self, preset: Preset, reward: str | None = None) -> None:
        self.preset = preset
        self.reward = chosen_reward(preset.id, preset.episode.rewards, reward)
        self._episode: Episode[Any] | None = None

    @property
    def instructions(self) -> str:
        return self.preset.episode.instructions

    @property
    def conversational(self) -> bool:
        """Whether an agent needs the history of the episode to play it."""
        return self.preset.episode.conversational

    @property
    def episode(self) -> Episode[Any]:
        """The episode in play. It holds the truth, so it is never for an agent's eyes."""
        if self._episode is None:
            raise OutOfTurn(NOT_BEGUN)
        return self._episode

    @property
    def identity(self) -> Identity:
        task = self.episode.task
        return Identity(
            task=self.preset.id,
            env=self.preset.env,
            version=self.preset.version,
            split=task.draw.split,
            seed=task.draw.seed,
            content_hash=task.content_hash,
            reward=self.reward,
            detectors=self.episode.detectors,
            origin=self.episode.origin,
        )

    def reset(self, seed: int | None = None, split: Split = "train") -> Step:
        """Begins the instance that the seed and split fix. With no seed, one is picked."""
        if seed is None:
            seed = secrets.randbits(31)
        if isinstance(seed, bool) or not isinstance(seed, Integral) or not 0 <= seed < 2**63:
            raise ScrubgymError("the seed must be a whole number from 0 to 2**63 - 1")
        if split not in SPLITS:
            raise ScrubgymError(f"the split must be {' or '.join(SPLITS)}")
        draw = Draw(self.preset.id, self.preset.version, split, int(seed))
        return self.begin(self.preset.episode(*self.preset.build(draw)))

    def begin(self, episode: Episode[Any]) -> Step:
        """Like `reset`, for an episode that the caller has built."""
        self.close()
        self._episode = episode
        observation = episode.observe()
        return Step(observation, observation.render())

    def step(self, action: Action) -> Step:
        """Takes an action as text or as an object. A bad one costs a step and never raises."""
        episode = self.episode
        if episode.done:
            raise OutOfTurn(OVER)
        move, error = self._attempt(action)
        episode.steps += 1
        episode.spent += move.cost
        stop = Stop.FINISHED if move.finished else None if episode.budget_left else Stop.BUDGET
        components = dict(move.classic) if self.reward == "classic" else {}
        success, metrics = False, {}
        if stop:
            episode.done = True
            grade = episode.grade()
            outcome = self._outcome(grade.improvement)
            success, metrics = grade.success, {**grade.metrics, "outcome": add_up(outcome.values())}
            final = episode.settle(grade) if self.reward == "classic" else outcome
            components |= {name: components.get(name, 0.0) + term for name, term in final.items()}
        episode.last_reward = reward = add_up(components.values())
        episode.total_reward += reward
        observation = episode.observe()
        text = observation.render()
        if stop:
            episode.close()
        return Step(observation, text, reward, components, stop, success, error, metrics)

    def close(self) -> None:
        """Gives up an unfinished episode, and frees what it holds. `reset` begins another."""
        if self._episode is not None and not self._episode.done:
            self._episode.close()
            self._episode = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _attempt(self, action: Action) -> tuple[Move, str | None]:
        try:
            return self.episode.act(self._read(action)), None
        except ValidationError as fault:
            error = f"malformed action: {explain(fault)}"
        except Mistake as mistake:
            error = str(mistake)
        return self.episode.refuse(error), error

    def _read(self, action: Action) -> BaseModel:
        plain = as_json(action)
        if isinstance(plain, str):
            # Checked again, since escapes in the text may spell what cannot be sent or stored.
            plain = as_json(self.episode.parse(plain))
        if not isinstance(plain, dict):
            raise Mistake("an action is text or an object")
        return self.preset.episode.action_model.model_validate(plain)

    def _outcome(self, improvement: float) -> Components:
        episode = self.episode
        gain = min(max(improvement, -1.0), 1.0)
        used = min(episode.spent / episode.task.budget, 1.0)
        return {"improvement": gain, "step_cost": -min(MAX_STEP_COST * used, gain + 1.0)}
