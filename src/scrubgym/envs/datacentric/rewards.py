"""The classic reward, in three rubrics: `accuracy`, `process` and `preservation`."""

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
