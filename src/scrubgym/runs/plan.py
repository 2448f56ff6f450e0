"""What an evaluation plays."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from scrubgym.envs.episode import Preset
from scrubgym.envs.registry import Source
from scrubgym.runs.roster import BUILT_IN, ORACLE, is_model
from scrubgym.seeds import Split

DEFAULT_EPISODES = 20


class Plan(BaseModel):
    """Every agent meets the same seeds of every task. A run folder stores this as its config."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    format: Literal[1] = 1
    sources: tuple[Source, ...] = Field(min_length=1)
    agents: tuple[str, ...] = BUILT_IN
    episodes: int | None = Field(default=None, ge=1, le=1_000_000)
    """Seeds per task. By default 20, and 1 for a real pair, which has only one instance."""
    first_seed: int = Field(default=0, ge=0)
    split: Split = "test"
    samples: int = Field(default=1, ge=1, le=1024)
    temperature: float = Field(default=0.0, ge=0)
    reward: str | None = None
    curriculum: bool = False
    """Plays the tasks as levels: each seed goes to the task that the agent has reached."""
    history: bool = False
    """Plays every task as a conversation, and not only those that need one."""
    max_tokens: int | None = Field(default=None, ge=1)
    """The limit on a model's reply."""
    extra_body: dict[str, Any] | None = None
    """Further fields of each request to an endpoint."""
    instances: dict[str, str] = {}
    """By task, its version and the hash of its first instance."""
    files: dict[str, str] = {}
    """By task, the hash of the files that it is drawn from."""
    weights: dict[str, str] = {}
    """By agent, the hash of the weights in its folder."""
    detectors: str | None = None
    """The version of the detectors, if a task depends on them."""
    total: int | None = None
    """The episodes to play, given the agents that each task has. `evaluate` fills it in."""

    @property
    def episode_count(self) -> int:
        """How many episodes the run holds once it is whole."""
        if self.total is not None:
            return self.total
        counts = [
            self._count(pair) * sum(not (pair and agent == ORACLE) for agent in self.agents)
            for pair in (source.pair is not None for source in self.sources)
        ]
        return self.samples * sum(counts[:1] if self.curriculum else counts)

    def seeds(self, preset: Preset) -> range:
        return range(self.first_seed, self.first_seed + self._count(preset.fixed))

    def plays(self, agent: str, preset: Preset) -> bool:
        """Whether the task has this agent. A real pair records no faults, so it has no oracle."""
        if agent == ORACLE:
            return not preset.fixed
        return is_model(agent) or agent in preset.episode.policies

    def departures(self, earlier: "Plan") -> list[str]:
        """The settings that keep it from resuming that plan. Seeds and samples may only grow."""
        kinds = {source.pair is not None for source in self.sources}
        fits = {
            "episodes": all(self._count(fixed) >= earlier._count(fixed) for fixed in kinds),
            "samples": self.samples >= earlier.samples,
            "total": True,
            "weights": all(self.weights.get(a, old) == old for a, old in earlier.weights.items()),
        }
        changed = [n for n, value in self if not fits.get(n, value == getattr(earlier, n))]
        # Other tasks have other hashes too, and naming those would only hide the cause.
        derived = ("instances", "files", "detectors") if "sources" in changed else ()
        return [name for name in changed if name not in derived]

    def _count(self, fixed: bool) -> int:
        return self.episodes or (1 if fixed else DEFAULT_EPISODES)
