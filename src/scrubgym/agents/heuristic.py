"""The best script for the workbench on any table. `repair` and `scrubgym clean` share it."""

import random
import re

from scrubgym.detect import SURE
from scrubgym.workbench import WorkbenchObservation, word


def heuristic(observation: WorkbenchObservation, _: random.Random) -> str:
    """Applies the surest finding while it is sure enough, sparing values that the brief names."""
    if not observation.findings or (finding := observation.findings[0]).confidence < SURE:
        return "submit"
    named = [value for value in finding.suspects if value and _names(observation.brief, value)]
    if not named:
        return "apply 1"
    if len(named) == len(finding.suspects):
        return "reject 1"
    return f"apply 1 except {' '.join(map(word, named))}"


def _names(brief: str, value: str) -> bool:
    # A single character, or a word with padding, is in any sentence by chance.
    distinctive = len(value) > 1 and value == value.strip()
    return distinctive and bool(re.search(rf"(?<![\w-]){re.escape(value)}(?!\w|\.\d)", brief))
