"""What a detector reports."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from scrubgym.ops import Op
from scrubgym.table import Cell, Rules, Table
from scrubgym.table.column import Indices
from scrubgym.wording import quote

SURE = 0.8
"""The confidence from which an inferred repair is applied without asking."""


class Kind(StrEnum):
    """The built-in fault kinds. A plug-in's kind is any other string."""

    DISGUISED_NULL = "disguised_null"
    TEXT_FORM = "text_form"
    ENCODING = "encoding"
    NUMBER_FORM = "number_form"
    UNIT_MIX = "unit_mix"
    DATE_FORM = "date_form"
    TYPO = "typo"
    DEPENDENCY = "dependency"
    DERIVABLE = "derivable"
    SOURCE_CONFLICT = "source_conflict"
    MISPLACED = "misplaced"
    DUPLICATE = "duplicate"
    IMPOSSIBLE = "impossible"


class Change(NamedTuple):
    """`cells` cells go from `old` to `new`, which `support` cells of the table speak for."""

    old: Cell
    new: Cell
    cells: int
    support: int = 0

    def __str__(self) -> str:
        support = f" x{self.support}" if self.support else ""
        return f"{quote(self.old, 28)} x{self.cells} -> {quote(self.new, 28)}{support}"


@dataclass(frozen=True, eq=False)
class Finding:
    """A suspected fault and its repair, computed from the visible table alone.

    Its cells are `rows` in each of `columns`: exactly those that `op` changes.
    """

    kind: str
    columns: tuple[str, ...]
    """Empty for a finding about whole rows."""
    rows: Indices
    """Row ids."""
    op: Op
    confidence: float
    """The probability that a cell which the op changes comes out right."""
    changes: tuple[Change, ...] = ()
    """The distinct changes, most cells first. May be only the first few hundred."""
    reason: str = ""
    """Evidence that the changes do not show, in a few words: `by zip`, `unit: oz`."""
    lossless: bool = False
    """Whether the op cannot lose information, whatever the truth is."""
    witnesses: tuple[int, ...] = ()
    """The ids of a few rows that speak for the first changes, as they hold the new value."""
    by: tuple[str, ...] = ()
    """The other columns that the evidence comes from: a key, or the operands of an equation."""
    originals: Mapping[int, int] = field(default_factory=dict)
    """For each row that the op drops, the id of the row that it repeats."""

    @property
    def percent(self) -> int:
        """The confidence, rounded down so that a finding never shows as surer than it is."""
        return int(self.confidence * 100 + 1e-9)

    def evidence(self, shown: int = 2) -> str:
        """Such as `"Lisbno" x2 -> "Lisbon" x41`."""
        parts = [str(change) for change in self.changes[:shown]]
        if len(self.changes) > shown:
            parts.append(f"+{len(self.changes) - shown} more")
        text = ", ".join(parts)
        return f"{text} ({self.reason})" if text and self.reason else text or self.reason


Detector = Callable[[Table, Rules], Iterable[Finding]]
