"""The analyst: what is wrong with the whole table, and whom to ask in which order."""

from itertools import groupby
from typing import NamedTuple

from scrubgym.envs.datacentric.dataset import Dataset
from scrubgym.envs.datacentric.specialists import CURES, OFFERED_BY
from scrubgym.envs.datacentric.specialists.balance import long_tailed

# Lossless repairs come first, since a later one would overwrite what they can restore.
_REPAIRS = {
    "unswap": "swaps",
    "cast": "types",
    "rescale": "units",
    "dedupe": "duplicates",
    "fill": "gaps",
    "outliers": "outliers",
    "relabel": "labels",
}
SURE = 0.5
"""The confidence from which advice is worth taking."""
_WORTH_A_STEP = 0.005
_SUSPECT_LABELS = 0.02


class Diagnosis(NamedTuple):
    faults: tuple[str, ...]
    plan: tuple[str, ...]
    """The specialists to ask, in order."""


def diagnose(data: Dataset) -> Diagnosis:
    """Tries the promising repairs on a copy, since each changes what the next one sees."""
    faults, plan = [], []
    for name, fault in _REPAIRS.items():
        advice = data.advice(CURES[name])
        if advice is None or (name == "relabel" and advice.impact < _SUSPECT_LABELS):
            continue
        sure = advice.confidence >= SURE
        faults.append("hollow" if name == "fill" and not sure else fault)
        # Few rows ever look surely mislabelled, and only a validation can tell.
        if (sure or name == "relabel") and advice.impact >= _WORTH_A_STEP:
            plan.append(OFFERED_BY[name])
            data = data.after(CURES[name])
    worth = {
        name: advice.impact * advice.confidence
        for name in ("augment", "jitter", "undersample")
        if (advice := data.advice(CURES[name])) and advice.impact >= _WORTH_A_STEP
    }
    if worth:
        faults += ["imbalance", "skew"] if long_tailed(data) > 0.5 else ["imbalance"]
        plan.append(OFFERED_BY[max(worth, key=worth.__getitem__)])
    return Diagnosis(tuple(faults), tuple(specialist for specialist, _ in groupby(plan)))
