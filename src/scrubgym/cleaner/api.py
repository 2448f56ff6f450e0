"""`scrubgym.clean`."""

import warnings
from collections.abc import Collection
from typing import Any

from scrubgym.cleaner.cleaning import Cleaning
from scrubgym.cleaner.declared import RulesSource
from scrubgym.cleaner.levels import Level


def clean(
    source: Any,
    level: Level = "safe",
    *,
    keep: Collection[str] = (),
    rules: RulesSource = None,
    **read: Any,
) -> Any:
    """A repaired copy of a Polars or pandas frame, or a file's repaired table as a Polars frame.

    `read` takes the fields of `ReadSettings`, such as `sheet`. For the recipe, the changes and the
    findings that are left, use `scrubgym.cleaner.Cleaning`.
    """
    cleaning = Cleaning(source, keep=keep, rules=rules, **read)
    cleaning.repair(level)
    frame = cleaning.frame()
    for note in (*cleaning.notes, *cleaning.broken_keys()):
        warnings.warn(note, stacklevel=2)
    return frame
