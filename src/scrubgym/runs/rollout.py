"""Playing episodes, and recording them as traces."""

import warnings
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from scrubgym.actions import as_json
from scrubgym.agents.base import Agent, Turn
from scrubgym.agents.conversation import Exchange, Reply
from scrubgym.envs.environment import Environment, Playable, Step, Stop
from scrubgym.envs.episode import Script
from scrubgym.errors import Mistake, ScrubgymError
from scrubgym.runs.trace import REPLY_FIELDS, Observed, Trace, TraceStep
from scrubgym.seeds import Split, derive


class Rollout:
    """One episode being recorded. Making it resets the environment.

    With `history`, each turn brings the earlier steps. In an environment that is played as a
    conversation it always does.
    """

    def __init__(
        self,
        env: Playable,
        agent: str,
        seed: int | None,
        split: Split = "train",
        sample: int = 0,
        history: bool = False,
    ) -> None:
        self.env, self.agent, self.sample = env, agent, sample
        self.last = env.reset(seed=seed, split=split)
        self.identity = env.identity
        self._keeps_history = history or getattr(env, "conversational", False)
        self._start = Observed(**_view(self.last))
        self._steps: list[TraceStep] = []
        self._history: tuple[Exchange, ...] = ()
        self._failure: str | None = None

    @property
    def over(self) -> bool:
        return self.last.done or self._failure is not None

    def turn(self) -> Turn:
        """What the agent is given to choose the next action."""
        episode, last = self.identity, self.last
        seed = derive(episode.task, episode.split, episode.seed, self.sample, len(self._steps))
        return Turn(last.observation, last.text, self.env.instructions, seed, self._history)

    def play(self, reply: Reply) -> None:
        """Takes the reply's action and records it. A failed reply ends the episode as errored."""
        if reply.failure is not None:
            self._failure = reply.failure
            self.env.close()
            return
        shown, self.last = self.last.text, self.env.step(reply.action)
        step = TraceStep(
            **_view(self.last),
            action=_storable(reply),
            reward=self.last.reward,
            components=dict(self.last.components),
            error=self.last.error,
            **{name: getattr(reply, name) for name in REPLY_FIELDS},
        )
        self._steps.append(step)
        if self._keeps_history:
            self._history += (Exchange(shown, step.reply),)

    def trace(self) -> Trace:
        """The record of an episode that is over."""
        return Trace(
            **dict(self.identity),
            agent=self.agent,
            sample=self.sample,
            start=self._start,
            steps=self._steps,
            stop=self.last.stop or Stop.ERRORED,
            success=self.last.success,
            metrics=dict(self.last.metrics),
            failure=self._failure,
            instructions=self.env.instructions,
            history=self._keeps_history,
        )


def rollout(episodes: Iterable[Rollout], agent: Agent) -> Iterator[Trace]:
    """Plays the episodes side by side, a batch at a time, and yields each trace as it ends.

    Each needs an environment of its own. Pass a generator, and they begin only as needed.
    """
    waiting = iter(episodes)
    live: list[Rollout] = []
    try:
        while live := [*live, *islice(waiting, agent.batch_size - len(live))]:
            replies = agent.act([episode.turn() for episode in live])
            for episode, reply in zip(live, replies, strict=True):
                episode.play(reply)
            yield from (episode.trace() for episode in live if episode.over)
            live = [episode for episode in live if not episode.over]
    finally:
        for episode in live:
            episode.env.close()


def follow(
    env: Environment,
    script: Script,
    agent: str,
    seed: int,
    split: Split = "train",
    sample: int = 0,
    history: bool = False,
) -> Trace:
    """Plays a script, which unlike an agent sees the episode itself."""
    episode = Rollout(env, agent, seed, split, sample, history)
    for action in script(env.episode):
        episode.play(Reply(action))
        if episode.over:
            return episode.trace()
    env.close()
    raise ScrubgymError(f"{agent} ran out of actions before {env.preset.id}, seed {seed}, ended")


def replay(trace: Trace, env: Environment) -> Trace:
    """Plays a trace's actions again, in an environment of the same task and reward.

    An action such as `apply 1` means what the detectors find first. If they are not those of the
    trace and the episode goes otherwise, it warns, or raises if the actions no longer end it.
    """
    if env.preset.version != trace.version:
        env = Environment(env.preset.of_version(trace.version), env.reward)
    actions = (step.action for step in trace.steps)
    played = trace.agent, trace.seed, trace.split, trace.sample, trace.history
    if (detectors := env.preset.episode.detectors) == trace.detectors:
        return follow(env, lambda _: actions, *played)
    cause = (
        f"the trace was recorded with other detectors ({trace.detectors or 'unversioned'}, "
        f"now {detectors}), so its actions meet other findings"
    )
    try:
        again = follow(env, lambda _: actions, *played)
    except ScrubgymError as error:
        raise ScrubgymError(f"{cause}: {error}") from None
    if [step.text for step in again.steps] != [step.text for step in trace.steps]:
        warnings.warn(cause, stacklevel=2)
    return again


def _view(step: Step) -> dict[str, Any]:
    return {"observation": step.observation.model_dump(mode="json"), "text": step.text}


def _storable(reply: Reply) -> Any:
    """An action that JSON cannot hold is stored as null, which is refused in the same way."""
    try:
        return as_json(reply.action)
    except Mistake:
        return None
