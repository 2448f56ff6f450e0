"""Which findings are applied without asking."""

from collections.abc import Iterator, Sequence
from typing import Literal, get_args

from scrubgym.detect import SURE, Finding, Kind
from scrubgym.errors import ScrubgymError
from scrubgym.ops.cells import Fill
from scrubgym.ops.lookup import Lookup
from scrubgym.ops.numbers import Clip, NullOutside
from scrubgym.table import Rules

Level = Literal["safe", "thorough"]

_CROWD = 60
_SUREST = 0.9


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


def next_round(admitted: Sequence[Finding]) -> Iterator[Finding]:
    """The findings to apply before the table is surveyed again.

    Lossless ones go first, one to a column. An inferred repair goes alone, since it changes the
    evidence for the others; but of a wide table's hundreds, the surest go together.
    """
    touched: set[str] = set()
    for finding in admitted:
        if finding.lossless and finding.columns and touched.isdisjoint(finding.columns):
            touched.update(finding.columns)
            yield finding
    if not touched and len(admitted) > _CROWD:
        for finding in admitted:
            keys = finding.op.by if isinstance(finding.op, Lookup) else ()
            free = finding.columns and touched.isdisjoint((*finding.columns, *keys))
            if free and finding.confidence >= _SUREST:
                touched.update(finding.columns)
                yield finding
    if not touched:
        yield from admitted[:1]
