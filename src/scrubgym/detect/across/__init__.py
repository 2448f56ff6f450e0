"""Detectors of the faults that show only between columns, or between rows."""

from scrubgym.detect.across.dependencies import broken_dependencies
from scrubgym.detect.across.duplicates import duplicate_rows
from scrubgym.detect.across.gaps import derivable_gaps
from scrubgym.detect.across.sources import conflicting_sources
from scrubgym.detect.finding import Detector

DETECTORS: tuple[Detector, ...] = (
    broken_dependencies,
    derivable_gaps,
    conflicting_sources,
    duplicate_rows,
)
