"""The tasks of `datacentric`."""

from scrubgym.envs.datacentric.calibration import Level
from scrubgym.envs.datacentric.episode import DatacentricEpisode
from scrubgym.envs.episode import Preset
from scrubgym.truth.labelled.population import Population

_EASY = ("missing", "imbalance")
_MEDIUM = (*_EASY, "duplicates", "type errors")
_HARD = (*_MEDIUM, "outliers", "inconsistencies")
_EXPERT = (*_HARD, "labels", "units")


def _generated(
    name: str, population: Population, faults: tuple[str, ...], budget: int, target: float
) -> Preset:
    rows, classes = population.rows, population.classes
    description = (
        f"Reach {target:.0%} accuracy on {classes} classes from {rows:,} rows of "
        f"{population.features} features. Faults: {', '.join(faults)}."
    )
    level = Level(population, rows, classes, faults, budget, target)
    return Preset(name, DatacentricEpisode, description, budget, level)


PRESETS = (
    _generated("task_0_tutorial", Population(100, 4, 2, 2.2), ("missing",), 30, 0.73),
    _generated("task_1_easy", Population(200, 5, 2, 2.6), _EASY, 25, 0.79),
    _generated("task_2_medium", Population(500, 7, 3, 2.9), _MEDIUM, 40, 0.74),
    _generated("task_3_hard", Population(900, 10, 4, 3.1), _HARD, 60, 0.71),
    _generated("task_4_expert", Population(1500, 12, 4, 3.1), _EXPERT, 60, 0.71),
)
