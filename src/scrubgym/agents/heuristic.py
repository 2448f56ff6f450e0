"""The best scripted policy for the workbench. `repair` and `scrubgym clean` share it."""

import random

from scrubgym.detect import SURE
from scrubgym.workbench import WorkbenchObservation


def heuristic(observation: WorkbenchObservation, _: random.Random) -> str:
    """Applies the surest finding for as long as it is sure enough."""
    findings = observation.findings
    return "apply 1" if findings and findings[0].confidence >= SURE else "submit"
