"""Which instances of the train split are trained on, and which are kept for validation."""

from collections.abc import Collection, Iterable, Iterator
from itertools import count, islice

from scrubgym.envs.environment import Environment
from scrubgym.envs.episode import Preset
from scrubgym.errors import ScrubgymError
from scrubgym.seeds import derive
from scrubgym.train.config import Config

HELD_OUT = 1_000_000
"""Validation plays seeds below this one, and training draws from the rest."""

_MOST_MISSES = 500


class Instances:
    """The run's tasks, and their seeds.

    With `validation.tables`, a hash of each table's name puts it on one side, so that validation
    measures play on tables that no update has seen.
    """

    def __init__(self, config: Config) -> None:
        self._config = config
        self._presets: dict[str, Preset] = {}
        self._validation: dict[str, list[int]] = {}
        self.taught: Collection[int] = ()
        """The seeds of demonstrations from elsewhere, which validation must avoid."""

    def preset(self, task: str) -> Preset:
        """Reads the run's data once for each task."""
        if task not in self._presets:
            self._presets[task] = self._config.source(task).preset()
        return self._presets[task]

    def environment(self, task: str) -> Environment:
        return Environment(self.preset(task), self._config.reward)

    def training_seed(self, task: str, *parts: str | int) -> int:
        """A seed that follows from `parts`, of an instance that may be trained on."""
        draws = (derive(*parts, attempt) if attempt else derive(*parts) for attempt in count())
        return next(self._on_side(task, (HELD_OUT + draw % 2**40 for draw in draws), False))

    def validation_seeds(self, task: str) -> list[int]:
        if task not in self._validation:
            seeds = self._on_side(task, (n for n in count() if n not in self.taught), True)
            self._validation[task] = list(islice(seeds, self._config.validation.episodes))
        return self._validation[task]

    def holds_out(self, table: str | None) -> bool:
        return derive("validation", table or "") % 1000 < 1000 * self._config.validation.tables

    def _on_side(self, task: str, seeds: Iterable[int], held_out: bool) -> Iterator[int]:
        if not self._config.validation.tables:
            yield from seeds
            return
        misses = 0
        for seed in seeds:
            with self.environment(task) as env:
                env.reset(seed, "train")
                table = env.identity.origin
            if self.holds_out(table) == held_out:
                misses = 0
                yield seed
            elif (misses := misses + 1) == _MOST_MISSES:
                raise ScrubgymError(f"{task} has too few tables for validation.tables: set it to 0")
