"""Which findings are applied without asking, and in which order."""

from collections.abc import Sequence
from typing import Literal, get_args

from scrubgym.detect import SURE, Finding, Kind, Phase, phase_of
from scrubgym.errors import ScrubgymError
from scrubgym.ops.cells import Fill
from scrubgym.ops.numbers import Clip, NullOutside
from scrubgym.table import Rules

Level = Literal["safe", "thorough"]


def check_level(level: str) -> None:
    """Raises `ScrubgymError` unless the text names a level."""
    if level not in get_args(Level):
        raise ScrubgymError(f"unknown level {level!r}; use safe or thorough")


def admits(level: Level, finding: Finding, rules: Rules) -> bool:
    """Whether the level applies the finding without asking."""
    # However sure a detector is, and whoever wrote it, these take a person's word.
    if isinstance(finding.op, Clip | Fill):
        return False
    if finding.kind == Kind.IMPOSSIBLE or isinstance(finding.op, NullOutside):
        declared = all(name in rules.columns for name in finding.columns)
        return level == "thorough" and declared and finding.confidence >= SURE
    return finding.lossless or (level == "thorough" and finding.confidence >= SURE)


def next_round(admitted: Sequence[Finding]) -> list[Finding]:
    """The findings to apply, in this order, before the table is surveyed again.

    They are those of the earliest phase that has any, as each phase changes the evidence for the
    next. Their ops name the texts that they replace, so one leaves alone what another has changed.
    Rows are dropped by one finding at a time, since such an op may name rows by id.
    """
    if not (on_cells := [finding for finding in admitted if finding.columns]):
        return list(admitted[:1])
    phases: list[Phase] = [phase_of(finding.kind, finding.lossless) for finding in on_cells]
    first = min(phases)
    return [finding for finding, phase in zip(on_cells, phases, strict=True) if phase == first]
