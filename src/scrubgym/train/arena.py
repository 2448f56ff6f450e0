"""Where training episodes are played: in this process, or on a server."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from scrubgym.agents.base import Agent
from scrubgym.client import connect
from scrubgym.envs.registry import make
from scrubgym.errors import ScrubgymError
from scrubgym.runs.rollout import Game, rollout
from scrubgym.runs.trace import Trace

Instance = tuple[str, int]
"""A task, and a seed of the train split."""


@dataclass(frozen=True)
class Arena:
    reward: str | None
    url: str | None = None

    def check(self, tasks: Sequence[str]) -> None:
        """Raises if the server does not answer, or lacks a task."""
        for task in tasks if self.url else ():
            connect(str(self.url), task, self.reward).close()

    def play(self, agent: Agent, instances: Sequence[Instance], samples: int) -> list[list[Trace]]:
        """Each instance's rollouts. A server's session lasts no longer than its episode."""
        sessions: dict[tuple[str, int, int], ExitStack] = defaultdict(ExitStack)
        played: dict[tuple[str, int, int], Trace] = {}

        def games() -> Iterator[Game]:
            for task, seed in instances:
                for sample in range(samples):
                    env = (
                        sessions[task, seed, sample].enter_context(
                            connect(self.url, task, self.reward)
                        )
                        if self.url
                        else make(task, reward=self.reward)
                    )
                    yield Game(env, "learner", seed, "train", sample)

        try:
            for trace in rollout(games(), agent):
                if trace.failure is not None:
                    raise ScrubgymError(f"{trace.task}, seed {trace.seed}: {trace.failure}")
                key = trace.task, trace.seed, trace.sample
                played[key] = trace
                sessions[key].close()
        finally:
            for session in sessions.values():
                session.close()
        return [[played[*instance, sample] for sample in range(samples)] for instance in instances]
