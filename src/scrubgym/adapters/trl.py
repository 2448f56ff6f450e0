"""Any task as a tool environment for TRL's `GRPOTrainer(environment_factory=...)`.

TRL offers every public method to the model as a tool, so the reward is a function outside the
class. The model's chat template must support tool calls.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from os import PathLike, fspath
from typing import Any

from scrubgym.envs.environment import Environment
from scrubgym.envs.episode import Preset
from scrubgym.envs.registry import make
from scrubgym.seeds import Split


class TableTools:
    """Pass the class as `environment_factory`. Each row of the data set names a task and a seed."""

    _env: Environment

    def reset(
        self,
        task: str,
        seed: int,
        split: Split = "train",
        reward: str = "outcome",
        corpus: str | None = None,
        **_: Any,
    ) -> str:
        self._env = Environment(_preset(task, corpus), reward)
        return f"{self._env.instructions}\n\n{self._env.reset(seed, split).text}"

    def act(self, action: str) -> str:
        """Take one action on the table.

        Args:
            action: One action, in the form that the instructions give.

        Returns:
            What there is to see afterwards.
        """
        if self._env.episode.done:
            return "The episode is over."
        step = self._env.step(action)
        return "The episode is over." if step.done else step.text


@lru_cache(maxsize=16)
def _preset(task: str, corpus: str | None) -> Preset:
    """Reading a corpus takes far longer than an episode."""
    return make(task, corpus=corpus).preset


def episode_return(environments: Sequence[TableTools], **_: Any) -> list[float]:
    """The reward function. A model that stops early runs out its budget, so that leaving a damaged
    table behind never pays better than submitting it.
    """
    for env in (tools._env for tools in environments):
        while not env.episode.done:
            env.step("")
    return [tools._env.episode.total_reward for tools in environments]


def prompts(
    task: str,
    seeds: Iterable[int],
    split: Split = "train",
    corpus: str | PathLike[str] | None = None,
) -> list[dict[str, Any]]:
    """Rows for `datasets.Dataset.from_list`. TRL repeats each row, so a group shares its seed."""
    opening = [{"role": "user", "content": "Call the `act` tool until the episode is over.\n\n"}]
    data = {} if corpus is None else {"corpus": fspath(corpus)}
    return [
        {"prompt": opening, "task": task, "seed": seed, "split": split, **data} for seed in seeds
    ]
