"""From a table to findings. No detector sees anything but the table and its declared rules."""

from scrubgym.detect.finding import SURE, Change, Detector, Finding, Kind
from scrubgym.detect.phases import Phase, phase_of
from scrubgym.detect.survey import VERSION, detect

__all__ = [
    "SURE",
    "VERSION",
    "Change",
    "Detector",
    "Finding",
    "Kind",
    "Phase",
    "detect",
    "phase_of",
]
