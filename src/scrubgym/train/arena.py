"""Where training episodes are played: in this process, or on a server."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from scrubgym.actions import Action
from scrubgym.agents.base import Agent
from scrubgym.client import connect
from scrubgym.envs.environment import Identity, Playable, Step
from scrubgym.envs.registry import make
from scrubgym.errors import ScrubgymError
from scrubgym.runs.rollout import Game, rollout
from scrubgym.runs.trace import Trace
from scrubgym.seeds import Split

Instance = tuple[str, int]
"""A task, and a seed of the train split."""

_History = tuple[Action, ...]


@dataclass(frozen=True)
class Arena:
    reward: str | None
    url: str | None = None

    def check(self, tasks: Sequence[str]) -> None:
        """Raises if the server does not answer, or lacks a task."""
        for task in tasks if self.url else ():
            with ExitStack() as session:
                self._open(task, session)

    def play(self, agent: Agent, instances: Sequence[Instance], samples: int) -> list[list[Trace]]:
        """Each instance's rollouts, by an agent that answers in text."""
        played: dict[tuple[str, int, int], Trace] = {}
        with ExitStack() as sessions:

            def games() -> Iterator[Game]:
                for task, seed in instances:
                    group = _Group(task, seed, self._open, sessions)
                    for sample in range(samples):
                        yield Game(_Member(group), "learner", seed, "train", sample)

            for trace in rollout(games(), agent):
                if trace.failure is not None:
                    raise ScrubgymError(f"{trace.task}, seed {trace.seed}: {trace.failure}")
                played[trace.task, trace.seed, trace.sample] = trace
        return [[played[*instance, sample] for sample in range(samples)] for instance in instances]

    def _open(self, task: str, session: ExitStack) -> Playable:
        if self.url:
            return session.enter_context(connect(self.url, task, self.reward))
        return make(task, reward=self.reward)


class _Group:
    """One instance. Its seed and the actions fix an episode, so equal histories are played once."""

    def __init__(
        self, task: str, seed: int, open: Callable[[str, ExitStack], Playable], sessions: ExitStack
    ) -> None:
        self._task, self._seed, self._open, self._sessions = task, seed, open, sessions
        self._steps: dict[_History, Step] = {}
        env, session = self._replayed(())
        self._waiting: dict[_History, tuple[Playable, ExitStack]] = {(): (env, session)}
        self.instructions, self.identity = env.instructions, env.identity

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
        env = self._open(self._task, session)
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

    def reset(self, seed: int | None = None, split: Split = "train") -> Step:
        return self._group.after(())

    def step(self, action: Action) -> Step:
        self._history += (action,)
        return self._group.after(self._history)
