"""Detectors of the faults that one column shows."""

from scrubgym.detect.column.allowed import near_allowed
from scrubgym.detect.column.buried_dates import buried_dates
from scrubgym.detect.column.constant import constant
from scrubgym.detect.column.date_form import date_form
from scrubgym.detect.column.disguised_nulls import disguised_nulls
from scrubgym.detect.column.encoding import encoding
from scrubgym.detect.column.impossible import impossible
from scrubgym.detect.column.layout import layout
from scrubgym.detect.column.letter_case import letter_case
from scrubgym.detect.column.number_form import number_form
from scrubgym.detect.column.spacing import spacing
from scrubgym.detect.column.stray_marks import stray_marks
from scrubgym.detect.column.twins import twins
from scrubgym.detect.column.typos import typos
from scrubgym.detect.column.unit_mix import unit_mix
from scrubgym.detect.column.yes_no import yes_no
from scrubgym.detect.finding import Detector

DETECTORS: tuple[Detector, ...] = (
    encoding,
    spacing,
    disguised_nulls,
    date_form,
    buried_dates,
    number_form,
    layout,
    yes_no,
    letter_case,
    twins,
    stray_marks,
    unit_mix,
    near_allowed,
    typos,
    constant,
    impossible,
)
