"""`scrubgym.clean`."""

import warnings
from collections.abc import Collection
from typing import Any

from scrubgym.cleaner.cleaning import Cleaning
from scrubgym.cleaner.levels import Level
from scrubgym.cleaner.rules import RulesSource
from scrubgym.wording import printable


def clean(
    source: Any,
    level: Level = "safe",
    *,
    keep: Collection[str] = (),
    rules: RulesSource = None,
    only: Collection[str] = (),
    skip: Collection[str] = (),
    typed: bool = False,
    **read: Any,
) -> Any:
    """A repaired copy of a Polars or pandas frame, or a file's repaired table as a Polars frame.

    The keywords are those of `scrubgym.cleaner.Cleaning`, which also gives the recipe, the changes
    and the findings that are left. A broken key is a warning, and so is a broken rule.
    """
    cleaning = Cleaning(source, keep=keep, rules=rules, only=only, skip=skip, typed=typed, **read)
    cleaning.repair(level)
    frame = cleaning.frame()
    for note in (*cleaning.notes, *(problem.message for problem in cleaning.problems)):
        warnings.warn(printable(note), stacklevel=2)
    return frame
