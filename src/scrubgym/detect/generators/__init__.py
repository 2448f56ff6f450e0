"""The generators. Each proposes candidate changes with named features, and judges none of them."""

from scrubgym.detect.candidates import Generator
from scrubgym.detect.generators import (
    arithmetic,
    composites,
    dates,
    duplicates,
    encoding,
    functional,
    letter_case,
    misplaced,
    nulls,
    numbers,
    outliers,
    sequences,
    text_form,
    truth_discovery,
    typos,
    unit_mix,
)
from scrubgym.detect.phases import Phase

_EARLY: tuple[Generator, ...] = (
    encoding.encoding,
    text_form.spacing,
    nulls.null_token,
    dates.date_form,
    dates.embedded_date,
    numbers.number_form,
    text_form.code_layout,
    text_form.boolean,
    letter_case.case_variant,
    letter_case.lone_case,
    text_form.punctuation_variant,
    text_form.stray_marks,
    typos.near_allowed,
    misplaced.misplaced,
)
"""Those that may propose a repair of a phase before `CORRECT`."""

_LATE: tuple[Generator, ...] = (
    nulls.sentinel,
    unit_mix.power_of_ten,
    unit_mix.stated_unit,
    typos.typo,
    functional.near_constant,
    outliers.rule_violation,
    outliers.outlier,
    arithmetic.arithmetic,
    composites.composite,
    sequences.sequence,
    functional.dependency,
    truth_discovery.source_conflict,
    duplicates.duplicate,
)


def generators(until: Phase) -> tuple[Generator, ...]:
    """The generators that may propose a repair of this phase, or of an earlier one."""
    return _EARLY if until < Phase.CORRECT else _EARLY + _LATE
