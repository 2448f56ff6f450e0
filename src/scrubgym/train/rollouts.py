"""Collecting groups of rollouts, in this process or on a server."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from scrubgym.actions import Action
from scrubgym.agents.base import Agent
from scrubgym.client import connect
from scrubgym.envs.environment import Identity, Playable, Step
from scrubgym.errors import ScrubgymError
from scrubgym.runs.rollout import Rollout, rollout
from scrubgym.runs.trace import Trace
from scrubgym.seeds import Split
from scrubgym.train.instances import Instances

TaskSeed = tuple[str, int]
"""A task, and a seed of the train split."""

_History = tuple[Action, ...]


@dataclass(frozen=True)
class RolloutCollector:
    instances: Instances
    url: str | None = None

    def check(self, tasks: Sequence[str]) -> None:
        """Raises if the server does not answer, lacks a task, or draws it from other data."""
        for task in tasks if self.url else ():
            with ExitStack() as session, self.instances.environment(task) as ours:
                theirs = self._open(task, session)
                theirs.reset(0, "train")
                ours.reset(0, "train")
                if theirs.identity.content_hash != ours.identity.content_hash:
                    raise ScrubgymError(
                        f"the server at {self.url} has other instances of {task}: "
                        "start it with the data of this run"
                    )

    def play(self, agent: Agent, instances: Sequence[TaskSeed], samples: int) -> list[list[Trace]]:
        """Each instance's rollouts, by an agent that answers in text."""
        played: dict[tuple[str, int], Trace] = {}
        with ExitStack() as sessions:

            def episodes() -> Iterator[Rollout]:
                for number, (task, seed) in enumerate(instances):
                    group = _Group(seed, partial(self._open, task), sessions)
                    for sample in range(samples):
                        yield Rollout(_Member(group), f"learner {number}", seed, "train", sample)

            for trace in rollout(episodes(), agent):
                if trace.failure is not None:
                    raise ScrubgymError(f"{trace.task}, seed {trace.seed}: {trace.failure}")
                played[trace.agent, trace.sample] = trace
        return [
            [played[f"learner {number}", sample] for sample in range(samples)]
            for number in range(len(instances))
        ]

    def _open(self, task: str, session: ExitStack) -> Playable:
        local = self.instances.environment(task)
        if self.url:
            return session.enter_context(connect(self.url, local.preset.id, local.reward))
        return session.enter_context(local)


class _Group:
    """One instance. Its seed and the actions fix an episode, so equal histories are played once."""

    def __init__(
        self, seed: int, open: Callable[[ExitStack], Playable], sessions: ExitStack
    ) -> None:
        self._seed, self._open, self._sessions = seed, open, sessions
        self._steps: dict[_History, Step] = {}
        env, session = self._replayed(())
        self._waiting: dict[_History, tuple[Playable, ExitStack]] = {(): (env, session)}
        self.instructions, self.identity = env.instructions, env.identity
        self.conversational = env.conversational

    def after(self, history: _History) -> Step:
        if history not in self._steps:
            past = history[:-1]
            env, session = (
                self._waiting.pop(past) if past in self._waiting else self._replayed(past)
            )
            self._steps[history] = step = env.step(history[-1])
            if step.done:
                session.close()
            else:
                self._waiting[history] = env, session
        return self._steps[history]

    def _replayed(self, history: _History) -> tuple[Playable, ExitStack]:
        session = self._sessions.enter_context(ExitStack())
        env = self._open(session)
        self._steps[()] = env.reset(self._seed, "train")
        for action in history:
            env.step(action)
        return env, session


class _Member:
    """One rollout's view of its group, as an environment."""

    def __init__(self, group: _Group) -> None:
        self._group = group
        self._history: _History = ()
        self.instructions: str = group.instructions
        self.identity: Identity = group.identity
        self.conversational: bool = group.conversational

    def reset(self, seed: int | None = None, split: Split = "train") -> Step:
        return self._group.after(())

    def step(self, action: Action) -> Step:
        self._history += (action,)
        return self._group.after(self._history)

    def close(self) -> None:
        """The collector closes the group's environments."""
