"""The classic reward, in three rubrics: `accuracy`, `process` and `preservation`."""

from dataclasses import dataclass

from scrubgym.envs.datacentric.dataset import Dataset
from scrubgym.envs.episode import add_up

APPLY_BONUS = 0.05
VALIDATE_BONUS = 0.04
BONUSES_PER_EPISODE = 2
"""Of each kind."""
BLIND_APPLY = -0.08
REDUNDANT_VALIDATE = -0.08


def progress(accuracy: float, baseline: float, target: float) -> float:
    """The share of the way from baseline to target."""
    return (accuracy - baseline) / (target - baseline) if target > baseline else 0.0


def accuracy_reward(accuracy: float, baseline: float, target: float, budget_share: float) -> float:
    if accuracy >= target:
        return 0.35 + 0.30 * budget_share + min(0.15, 3 * (accuracy - target))
    return -0.40 * (1 - max(progress(accuracy, baseline, target), 0.0))


def preservation_penalty(preserved: float) -> float:
    """Nothing down to 90% of the original distinct rows, then growing to -0.2 at none."""
    return -0.2 * (0.9 - preserved) / 0.9 if preserved < 0.9 else 0.0


@dataclass
class Stage:
    """A table that the episode has been through, and the bonuses that it has earned."""

    data: Dataset
    repair: str = ""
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


class StageStack:
    """A stack of stages. Each method returns the process reward for its step."""

    def __init__(self, start: Dataset, baseline: float) -> None:
        self.stages = [Stage(start, accuracy=baseline)]

    @property
    def now(self) -> Stage:
        return self.stages[-1]

    @property
    def last_validated(self) -> float:
        return next(s.accuracy for s in reversed(self.stages) if s.accuracy is not None)

    def push(self, data: Dataset, repair: str) -> float:
        stage = Stage(data, repair)
        for at, earlier in enumerate(self.stages):
            # One repair can reverse another, as dropping duplicates does oversampling.
            if earlier.data.table.digest == data.table.digest:
                stage.accuracy = earlier.accuracy
                self.stages.append(stage)
                return add_up(between.forfeit() for between in self.stages[at + 1 :])
        if sum(s.apply_bonus > 0 for s in self.stages) < BONUSES_PER_EPISODE:
            stage.apply_bonus = APPLY_BONUS
        self.stages.append(stage)
        return stage.apply_bonus

    def validate(self, accuracy: float) -> float:
        stage = self.now
        if stage.accuracy is not None:
            return REDUNDANT_VALIDATE
        stage.accuracy = accuracy
        if sum(s.validate_bonus > 0 for s in self.stages) < BONUSES_PER_EPISODE:
            stage.validate_bonus = VALIDATE_BONUS
        return stage.validate_bonus

    def pop(self) -> float:
        return self.stages.pop().forfeit()
