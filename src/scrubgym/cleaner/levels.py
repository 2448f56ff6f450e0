"""Which findings are dealt with, which of them without asking, and in which order."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from scrubgym import plugins
from scrubgym.detect import SURE, Finding, Kind, Phase, phase_of
from scrubgym.errors import ScrubgymError
from scrubgym.ops.cells import Fill
from scrubgym.ops.numbers import Clip, NullOutside
from scrubgym.table import Rules
from scrubgym.wording import quote

Level = Literal["safe", "thorough"]


@dataclass(frozen=True)
class Kinds:
    """Which kinds of finding are dealt with: those of `only`, if any, and none of `skip`."""

    only: frozenset[str] = frozenset()
    skip: frozenset[str] = frozenset()

    @classmethod
    def named(cls, only: Collection[str], skip: Collection[str]) -> "Kinds":
        """Raises for an unknown kind. A text may name several, with commas between them."""
        kinds = cls(_kind_names(only), _kind_names(skip))
        # A plug-in does not list its kinds, so with one installed any name may be meant.
        if (unknown := (kinds.only | kinds.skip) - {*Kind}) and not plugins.load("detectors"):
            raise ScrubgymError(f"unknown kind {quote(min(unknown))}; use {', '.join(Kind)}")
        return kinds

    def __contains__(self, kind: str) -> bool:
        return (not self.only or kind in self.only) and kind not in self.skip


def _kind_names(given: Collection[str]) -> frozenset[str]:
    texts = [given] if isinstance(given, str) else given
    names = (name.strip() for text in texts for name in text.split(","))
    built_in = {spelling: str(kind) for kind in Kind for spelling in (kind, kind.replace("_", "-"))}
    return frozenset(built_in.get(name.lower(), name) for name in names)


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
