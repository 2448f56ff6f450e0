"""The answers to `inspect_dataset` and `inspect_model`."""

from collections.abc import Iterable

import numpy as np

from scrubgym.envs.datacentric.dataset import Dataset
from scrubgym.envs.datacentric.specialists.cleaner import gaps
from scrubgym.truth.labelled.forest import Sample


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
    return ", ".join(map("{}: {}".format, data.schema.classes, figures))
