"""The order in which repairs are applied. A confidence never decides it."""

from enum import IntEnum

from scrubgym.detect.finding import Kind


class Phase(IntEnum):
    """Where two sure repairs want the same cell, the earlier phase gets it."""

    DECODE = 0
    """First, as the second half of a garbled `à` looks like white space to trim."""
    LOSSLESS = 1
    MOVE = 2
    """Before any vote fills the cell that a value has left."""
    STANDARDISE = 3
    CORRECT = 4
    FILL = 5
    BLANK = 6
    """After every repair that would keep the cell's information."""
    DEDUPLICATE = 7


_BY_KIND: dict[str, Phase] = {
    Kind.MISPLACED: Phase.MOVE,
    Kind.ENCODING: Phase.STANDARDISE,
    Kind.TEXT_FORM: Phase.STANDARDISE,
    Kind.NUMBER_FORM: Phase.STANDARDISE,
    Kind.DATE_FORM: Phase.STANDARDISE,
    Kind.DERIVABLE: Phase.FILL,
    Kind.DISGUISED_NULL: Phase.BLANK,
    Kind.IMPOSSIBLE: Phase.BLANK,
    Kind.DUPLICATE: Phase.DEDUPLICATE,
}


def phase_of(kind: str, lossless: bool) -> Phase:
    """The phase of a repair. Any kind that is not listed, such as a plug-in's, is a correction."""
    if lossless and kind != Kind.DUPLICATE:
        return Phase.DECODE if kind == Kind.ENCODING else Phase.LOSSLESS
    return _BY_KIND.get(kind, Phase.CORRECT)
