"""The specialists. Each computes from the visible table alone.

They belong to the tasks' definition, since calibration plays their cures. So they use the engine's
parsers and ops but have detectors of their own: tuning the general ones must not move an instance.
"""

from dataclasses import replace

from scrubgym.envs.datacentric.dataset import Cure, Dataset
from scrubgym.envs.datacentric.specialists import balance, cleaner, validator

SPECIALISTS: dict[str, dict[str, Cure]] = {
    "cleaner": {
        "fill": cleaner.fill,
        "drop": cleaner.drop,
        "cast": cleaner.cast,
        "dedupe": cleaner.dedupe,
        "rescale": cleaner.rescale,
        "outliers": cleaner.outliers,
    },
    "augmenter": {"augment": balance.Augment(0.6), "jitter": balance.Augment(0.2)},
    "balancer": {"oversample": balance.oversample, "undersample": balance.undersample},
    "validator": {"clip": validator.clip, "unswap": validator.unswap, "relabel": validator.relabel},
}
CURES = {name: cure for cures in SPECIALISTS.values() for name, cure in cures.items()}
OFFERED_BY = {name: specialist for specialist, cures in SPECIALISTS.items() for name in cures}


def consult(specialist: str, data: Dataset, only: int | None = None) -> list[tuple[str, Cure]]:
    """The specialist's cures that have something to do, by impact times confidence."""
    worth = {}
    for name, cure in SPECIALISTS[specialist].items():
        aimed = replace(cure, only=only) if isinstance(cure, balance.Augment) else cure
        if advice := data.advice(aimed):
            worth[name, aimed] = advice.impact * advice.confidence
    return sorted(worth, key=lambda offer: -worth[offer])
