"""Which findings are applied without asking."""

from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from scrubgym.detect import SURE, Finding, Kind
from scrubgym.errors import ScrubgymError
from scrubgym.ops.cells import Fill
from scrubgym.ops.numbers import Clip, NullOutside
from scrubgym.table import Rules

Level = Literal["safe", "thorough"]

_WIDE = 50


def check_level(level: str) -> None:
    if level not in get_args(Level):
        raise ScrubgymError(f"unknown level {level!r}; use safe or thorough")


def admits(level: Level, finding: Finding, rules: Rules) -> bool:
    # However sure a detector is, and whoever wrote it, these take a person's word.
    if isinstance(finding.op, Clip | Fill):
        return False
    if finding.kind == Kind.IMPOSSIBLE or isinstance(finding.op, NullOutside):
        declared = all(name in rules.columns for name in finding.columns)
        return level == "thorough" and declared and finding.confidence >= SURE
    return finding.lossless or (level == "thorough" and finding.confidence >= SURE)


def next_round(admitted: Sequence[Finding], width: int) -> list[Finding]:
    """The findings to apply before a table of this many columns is surveyed again.

    Lossless ones go first, one to a column. An inferred repair goes alone, since it changes the
    evidence for the others; but in a wide table, a survey for each would take quadratic time.
    """
    if lossless := _independent(finding for finding in admitted if finding.lossless):
        return lossless
    if width > _WIDE and admitted[0].columns:
        return _independent(admitted)
    return [admitted[0]]


def _independent(findings: Iterable[Finding]) -> list[Finding]:
    """Findings on cells, of which none changes a column that another changes or reads."""
    chosen, changed, read = [], set[str](), set[str]()
    for finding in findings:
        needed = {*finding.columns, *finding.op.named_columns()}
        if finding.columns and changed.isdisjoint(needed) and read.isdisjoint(finding.columns):
            chosen.append(finding)
            changed.update(finding.columns)
            read.update(needed)
    return chosen
