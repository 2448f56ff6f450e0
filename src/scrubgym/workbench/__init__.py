"""The command loop over a table, with no truth and no reward.

Beside a truth it is the `repair` environment; without one it is `scrubgym clean`.
"""

from scrubgym.workbench.bench import Workbench
from scrubgym.workbench.commands import INSTRUCTIONS, VERBS, word
from scrubgym.workbench.draft import Applied, Decision
from scrubgym.workbench.view import FindingView, WorkbenchObservation

__all__ = [
    "INSTRUCTIONS",
    "VERBS",
    "Applied",
    "Decision",
    "FindingView",
    "Workbench",
    "WorkbenchObservation",
    "word",
]
