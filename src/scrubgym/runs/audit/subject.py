"""The task under audit, and the episodes that several checks look at."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from scrubgym.envs.environment import Environment
from scrubgym.envs.episode import Preset, Script
from scrubgym.runs.rollout import Rollout, follow, rollout
from scrubgym.runs.roster import ORACLE, load_agent
from scrubgym.runs.trace import Trace
from scrubgym.seeds import Split

SPLIT: Split = "test"


@dataclass(frozen=True)
class Played:
    """A script's episode, and what became of the table."""

    trace: Trace
    unchanged: bool
    was_clean: bool

    def __str__(self) -> str:
        return f"{self.trace.agent} on seed {self.trace.seed} under {self.trace.reward}"


@dataclass(frozen=True)
class Subject:
    preset: Preset
    seeds: range

    @property
    def guarded_rewards(self) -> tuple[str, ...]:
        """The rewards that are claimed not to pay for stalling."""
        episode = self.preset.episode
        return ("outcome",) if episode.farmable else episode.rewards

    def play(self, script: Script, name: str, seed: int, reward: str) -> Played:
        env = Environment(self.preset, reward)
        trace = follow(env, script, name, seed, SPLIT)
        dirty = env.episode.task.table
        clean = env.episode.truth.clean
        return Played(trace, env.episode.table.digest == dirty.digest, clean == dirty)

    @cached_property
    def probed(self) -> list[Played]:
        """Every probe, on every seed, under every reward."""
        episode = self.preset.episode
        return [
            self.play(script, name, seed, reward)
            for name, script in episode.probes.items()
            for reward in episode.rewards
            for seed in self.seeds
        ]

    @cached_property
    def solved(self) -> list[Played]:
        """The oracle, on every seed, under every reward."""
        episode = self.preset.episode
        rewards = () if self.preset.fixed else episode.rewards
        return [self.play(episode.oracle, ORACLE, s, r) for r in rewards for s in self.seeds]

    @cached_property
    def scripted(self) -> list[Trace]:
        """The scripted agents, on every seed, under the default reward."""
        return [trace for name in self.preset.episode.policies for trace in self._rollout(name)]

    def _rollout(self, name: str) -> Iterator[Trace]:
        episodes = (Rollout(Environment(self.preset), name, seed, SPLIT) for seed in self.seeds)
        return rollout(episodes, load_agent(name, self.preset))
