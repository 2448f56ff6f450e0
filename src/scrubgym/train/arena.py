"""Where training episodes are played: in this process, or on a server."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from scrubgym.agents.base import Agent
from scrubgym.client import connect
from scrubgym.envs.environment import Playable
from scrubgym.envs.registry import make
from scrubgym.errors import ScrubgymError
from scrubgym.runs.rollout import Game, rollout
from scrubgym.runs.trace import Trace


@dataclass(frozen=True)
class Arena:
    reward: str | None
    url: str | None = None

    def play(
        self, agent: Agent, instances: Sequence[tuple[str, int]], samples: int
    ) -> list[list[Trace]]:
        """For each task and seed of the train split, its rollouts."""
        played: dict[tuple[str, int, int], Trace] = {}
        with ExitStack() as sessions:
            games = (
                Game(self._open(task, sessions), "learner", seed, "train", sample)
                for task, seed in instances
                for sample in range(samples)
            )
            for trace in rollout(games, agent):
                if trace.failure is not None:
                    raise ScrubgymError(f"{trace.task}, seed {trace.seed}: {trace.failure}")
                played[trace.task, trace.seed, trace.sample] = trace
        return [[played[*instance, sample] for sample in range(samples)] for instance in instances]

    def _open(self, task: str, sessions: ExitStack) -> Playable:
        if self.url:
            return sessions.enter_context(connect(self.url, task, self.reward))
        return make(task, reward=self.reward)
