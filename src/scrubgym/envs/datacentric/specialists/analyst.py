"""The analyst: what the table and its model are like, what is wrong, and whom to ask."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

import numpy as np

from scrubgym.envs.datacentric.dataset import Dataset
from scrubgym.envs.datacentric.specialists import OFFERED_BY, REPAIR_ACTIONS
from scrubgym.envs.datacentric.specialists.balance import long_tailed
from scrubgym.envs.datacentric.specialists.cleaner import gaps
from scrubgym.truth.labelled.forest import Sample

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
"""The confidence from which a recommendation is worth taking."""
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
        finding = data.finding(REPAIR_ACTIONS[name])
        if finding is None or (name == "relabel" and finding.impact < _SUSPECT_LABELS):
            continue
        sure = finding.confidence >= SURE
        faults.append("hollow" if name == "fill" and not sure else fault)
        # Few rows ever look surely mislabelled, and only a validation can tell.
        if (sure or name == "relabel") and finding.impact >= _WORTH_A_STEP:
            plan.append(OFFERED_BY[name])
            data = data.after(REPAIR_ACTIONS[name])
    worth = {
        name: finding.impact * finding.confidence
        for name in ("augment", "jitter", "undersample")
        if (finding := data.finding(REPAIR_ACTIONS[name])) and finding.impact >= _WORTH_A_STEP
    }
    if worth:
        faults += ["imbalance", "skew"] if long_tailed(data) > 0.5 else ["imbalance"]
        plan.append(OFFERED_BY[max(worth, key=worth.__getitem__)])
    return Diagnosis(tuple(faults), tuple(specialist for specialist, _ in groupby(plan)))


def describe_dataset(data: Dataset) -> str:
    empty = gaps(data)
    unreadable = np.isnan(data.sample.columns) & ~empty
    sizes = map("{}/{}".format, data.counts, data.sample.counts())
    return (
        f"{len(data.table)} rows, {len(empty)} features, {empty.sum()} gaps, "
        f"{unreadable.sum()} unreadable; usable by class {_by_class(data, sizes)}"
    )


def describe_model(data: Dataset, validation: Sample) -> str:
    recalls = data.hits(validation) / validation.counts()
    return f"recall at the last validation {_by_class(data, map('{:.0%}'.format, recalls))}"


def _by_class(data: Dataset, figures: Iterable[str]) -> str:
    return ", ".join(map("{}: {}".format, data.encoder.classes, figures))
