"""Detectors of the faults that show only between columns, or between rows."""

from scrubgym.detect.across.arithmetic import arithmetic
from scrubgym.detect.across.composites import composites
from scrubgym.detect.across.dependencies import broken_dependencies
from scrubgym.detect.across.duplicates import duplicate_rows
from scrubgym.detect.across.gaps import derivable_gaps
from scrubgym.detect.across.misplaced import misplaced_fields
from scrubgym.detect.across.sources import conflicting_sources
from scrubgym.detect.finding import Detector

DETECTORS: tuple[Detector, ...] = (
    misplaced_fields,
    arithmetic,
    composites,
    broken_dependencies,
    derivable_gaps,
    conflicting_sources,
    duplicate_rows,
)
