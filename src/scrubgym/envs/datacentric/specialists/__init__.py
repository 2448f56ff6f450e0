"""The specialists. Each computes from the visible table alone.

They belong to the tasks' definition, since calibration plays their repairs. So they use the
engine's parsers and ops but have detectors of their own: refitting the general ones must not move
an instance.
"""

from dataclasses import replace

from scrubgym.envs.datacentric.dataset import Dataset, RepairAction
from scrubgym.envs.datacentric.specialists import balance, cleaner, validator

SPECIALISTS: dict[str, dict[str, RepairAction]] = {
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
REPAIR_ACTIONS = {
    name: repair for repairs in SPECIALISTS.values() for name, repair in repairs.items()
}
OFFERED_BY = {name: specialist for specialist, repairs in SPECIALISTS.items() for name in repairs}


def consult(
    specialist: str, data: Dataset, only: int | None = None
) -> list[tuple[str, RepairAction]]:
    """The specialist's repairs that have something to do, by impact times confidence."""
    worth = {}
    for name, repair in SPECIALISTS[specialist].items():
        aimed = replace(repair, only=only) if isinstance(repair, balance.Augment) else repair
        if finding := data.finding(aimed):
            worth[name, aimed] = finding.impact * finding.confidence
    return sorted(worth, key=lambda offer: -worth[offer])
