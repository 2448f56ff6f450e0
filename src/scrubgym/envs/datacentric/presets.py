"""The tasks of `datacentric`."""

import math
from dataclasses import replace
from pathlib import Path

from scrubgym.envs.datacentric.calibration import ROOM, Calibration
from scrubgym.envs.datacentric.episode import DatacentricEpisode, DatacentricEpisodeV1
from scrubgym.envs.episode import Preset
from scrubgym.errors import ScrubgymError
from scrubgym.files import read_table
from scrubgym.seeds import Draw
from scrubgym.truth.labelled.own_table import MOST_ROWS, OwnTable
from scrubgym.truth.labelled.population import Population
from scrubgym.wording import quote

_EASY = ("missing", "imbalance")
_MEDIUM = (*_EASY, "duplicates", "type errors")
_HARD = (*_MEDIUM, "outliers", "inconsistencies")
_EXPERT = (*_HARD, "labels", "units")
_OWN_BUDGET = 60


def _preset(name: str, description: str, level: Calibration) -> Preset:
    first = Preset(name, DatacentricEpisodeV1, description, level.budget, level)
    return replace(first, episode=DatacentricEpisode, version=2, superseded=(first,))


def _generated(
    name: str, population: Population, faults: tuple[str, ...], budget: int, target: float
) -> Preset:
    rows, classes = population.rows, population.classes
    description = (
        f"Reach {target:.0%} accuracy on {classes} classes from {rows:,} rows of "
        f"{population.features} features. Faults: {', '.join(faults)}."
    )
    level = Calibration(population, rows, classes, faults, budget, target)
    return _preset(name, description, level)


PRESETS = (
    _generated("task_0_tutorial", Population(100, 4, 2, 2.2), ("missing",), 30, 0.73),
    _generated("task_1_easy", Population(200, 5, 2, 2.6), _EASY, 25, 0.79),
    _generated("task_2_medium", Population(500, 7, 3, 2.9), _MEDIUM, 40, 0.74),
    _generated("task_3_hard", Population(900, 10, 4, 3.1), _HARD, 60, 0.71),
    _generated("task_4_expert", Population(1500, 12, 4, 3.1), _EXPERT, 60, 0.71),
)


def labelled_preset(file: Path, target: str) -> Preset:
    """A labelled table, split and damaged afresh for each seed, named after the file."""
    source = OwnTable.of(read_table(file)[0], target)
    encoder, trial = source.encoder, Draw(file.stem, 1, "train", 0)
    classes = len(encoder.classes)
    accuracy, rows = source.clean_accuracy(trial.numpy("clean"))
    # On small held-out sets, calibration would otherwise keep drawing until luck passed for room.
    if accuracy < 1 / classes + ROOM + 1.5 / math.sqrt(rows):
        raise ScrubgymError(
            f"{file.name} has no room between dirty and reference accuracy: even clean, the other "
            f"columns predict {quote(encoder.label.name)} at {accuracy:.0%}, and a guess at "
            f"{1 / classes:.0%}"
        )
    level = Calibration(source, MOST_ROWS, classes, _EXPERT, _OWN_BUDGET, target=None)
    level(trial)  # If it cannot be calibrated, say so now and not in the middle of a run.
    description = (
        f"Predict {encoder.label.name} ({classes} classes, {len(source.sample):,} usable rows) "
        f"from {', '.join(feature.name for feature in encoder.features)}."
    )
    return _preset(file.stem, description, level)
