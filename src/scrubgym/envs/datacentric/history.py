"""The tables that an episode has been through, and the bonuses that each has earned."""

from dataclasses import dataclass

from scrubgym.envs.datacentric import rewards
from scrubgym.envs.datacentric.dataset import Dataset
from scrubgym.envs.episode import add_up


@dataclass
class Stage:
    data: Dataset
    cure: str = ""
    """What led to it."""
    accuracy: float | None = None
    """On the validation set, once asked for."""
    apply_bonus: float = 0.0
    validate_bonus: float = 0.0

    def forfeit(self) -> float:
        """Takes back its bonuses."""
        earned = self.apply_bonus + self.validate_bonus
        self.apply_bonus = self.validate_bonus = 0.0
        return -earned


class History:
    """A stack of stages. Each method returns the process reward for its step."""

    def __init__(self, start: Dataset, baseline: float) -> None:
        self.stages = [Stage(start, accuracy=baseline)]

    @property
    def now(self) -> Stage:
        return self.stages[-1]

    @property
    def last_validated(self) -> float:
        return next(s.accuracy for s in reversed(self.stages) if s.accuracy is not None)

    def push(self, data: Dataset, cure: str) -> float:
        stage = Stage(data, cure)
        for at, earlier in enumerate(self.stages):
            # One cure can reverse another, as dropping duplicates does oversampling.
            if earlier.data.table.digest == data.table.digest:
                stage.accuracy = earlier.accuracy
                self.stages.append(stage)
                return add_up(between.forfeit() for between in self.stages[at + 1 :])
        if sum(s.apply_bonus > 0 for s in self.stages) < rewards.BONUSES_PER_EPISODE:
            stage.apply_bonus = rewards.APPLY_BONUS
        self.stages.append(stage)
        return stage.apply_bonus

    def validate(self, accuracy: float) -> float:
        stage = self.now
        if stage.accuracy is not None:
            return rewards.REDUNDANT_VALIDATE
        stage.accuracy = accuracy
        if sum(s.validate_bonus > 0 for s in self.stages) < rewards.BONUSES_PER_EPISODE:
            stage.validate_bonus = rewards.VALIDATE_BONUS
        return stage.validate_bonus

    def pop(self) -> float:
        return self.stages.pop().forfeit()
