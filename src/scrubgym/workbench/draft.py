"""A table under repair: its open findings, and the history of what was done to it."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from scrubgym.detect import Finding, Phase, detect
from scrubgym.errors import Mistake
from scrubgym.ops import Effect, Op, Origin
from scrubgym.table import Cell, Column, Edit, Rules, Table
from scrubgym.table.column import NULL, Indices
from scrubgym.wording import quote
from scrubgym.workbench.parts import Vetoes, changed_rows, rows_of


class Layout(NamedTuple):
    """The column names and row ids of a table."""

    names: tuple[str, ...]
    ids: Indices


@dataclass(frozen=True)
class Applied:
    """An op and what it did or would do, with the finding that suggested it if there was one."""

    op: Op
    effect: Effect
    finding: Finding | None = None
    author: str = ""
    """Empty for an op of a recipe or of the rules, which has its own origin."""
    reason: str = ""
    layout: Layout | None = None
    """That of the table before it, which a patch does not hold."""

    @property
    def origin(self) -> Origin:
        if not self.author and self.op.origin:
            return self.op.origin
        author = self.author or "recipe"
        if not (finding := self.finding):
            return Origin(author=author, kind=self.op.name, reason=self.reason)
        return Origin(
            author=author,
            kind=str(finding.kind),
            reason=self.reason or finding.reason,
            confidence=finding.confidence,
            lossless=finding.lossless,
        )

    @property
    def kind(self) -> str:
        """That of its finding, or else the op's name."""
        return self.origin.kind

    @property
    def edits(self) -> tuple[Edit, ...]:
        """Those of its patch, and the filling of each column that it adds."""
        patch = self.effect.patch
        if not (patch.added_columns and self.layout):
            return patch.edits
        ids = np.setdiff1d(self.layout.ids, patch.removed.ids if patch.removed else [])
        ids = np.union1d(ids, patch.added.ids) if patch.added else ids
        empty = Column((), np.full(len(ids), NULL, dtype=np.int32))
        filled = (
            Edit(c.name, ids, empty, c.cells).only(~c.cells.nulls) for c in patch.added_columns
        )
        return (*patch.edits, *filled)


@dataclass(frozen=True)
class Decision:
    """One entry of the history, which is taken back whole."""

    id: int
    """Counted from 1, and never reused."""
    author: str
    applied: Applied | None = None
    rejected: Applied | None = None
    """What was turned down. A finding that is accepted in part has both."""
    flag: tuple[int, str] | None = None
    rule: tuple[str, Any] | None = None
    """A column of a user's file, and the rule that it was given."""


class Draft:
    """Each method raises `Mistake`, and changes nothing, if it cannot do as asked."""

    def __init__(
        self, table: Table, rules: Rules | None = None, brief: str = "", keep: Collection[str] = ()
    ) -> None:
        table.require(*keep)
        self.table, self.rules, self.brief = table, rules or Rules(), brief
        self.original = table
        self.keep = frozenset(keep)
        self.result = ""
        self.submitted = False
        self.history: list[Decision] = []
        self._author = "person"
        self._last_id = 0
        self._detected: tuple[Table, list[Finding]] | None = None
        self._open: list[Finding] | None = None

    @property
    def findings(self) -> list[Finding]:
        """The open findings, the surest first. Commands number them from 1."""
        if self._open is None:
            if self._detected is None or self._detected[0] is not self.table:
                self._detected = self.table, self._detect(Phase.DEDUPLICATE)
            self._open = self._still_open(self._detected[1])
        return self._open

    def findings_until(self, phase: Phase) -> list[Finding]:
        """The open findings of this phase and the earlier ones, which may be far quicker to get."""
        return self._still_open(self._detect(phase))

    def _detect(self, until: Phase) -> list[Finding]:
        found = detect(self.table, self.rules, self.original, until) if len(self.table) else []
        return [finding for finding in found if self.keep.isdisjoint(finding.columns)]

    @property
    def applied(self) -> list[Applied]:
        """The ops that changed the table."""
        applied = (decision.applied for decision in self.history if decision.applied)
        return [step for step in applied if step.effect.patch]

    @property
    def decisions(self) -> int:
        """How many times `undo` can be called."""
        return len(self.history)

    @property
    def recipe(self) -> list[Op]:
        """The ops that turn the first table into the present one."""
        return [applied.op for applied in self.applied]

    @property
    def flags(self) -> frozenset[tuple[int, str]]:
        """The cells, as (row id, column), said to be wrong beyond repair."""
        return frozenset(decision.flag for decision in self.history if decision.flag)

    @contextmanager
    def acting(self, author: str) -> Iterator[None]:
        """Marks the decisions that are made in the block as this author's."""
        before, self._author = self._author, author
        try:
            yield
        finally:
            self._author = before

    def trial(self, subject: Finding | Op) -> Applied:
        """What applying a finding or running an op would do."""
        op, finding = (subject, None) if isinstance(subject, Op) else (subject.op, subject)
        layout = Layout(self.table.names, self.table.ids)
        return Applied(op, op.run(self.table), finding, self._author, layout=layout)

    def apply(self, finding: Finding, spare: Collection[Cell] = ()) -> Effect:
        """Runs a finding's op. What it would have done to the spared values counts as rejected."""
        whole = self.trial(finding)
        if not spare:
            return self.record(whole)
        part = replace(self.trial(finding.op.sparing(*spare)), finding=finding)
        if part.effect.patch.summary() == whole.effect.patch.summary():
            raise Mistake(f"the finding does not touch {', '.join(map(quote, spare))}")
        rest = rows_of(whole.effect.patch, changed_rows(part.effect.patch), invert=True)
        return self.record(part, replace(whole, effect=Effect(rest)))

    def reject(self, finding: Finding) -> None:
        self._decide(rejected=self.trial(finding))

    def run(self, op: Op) -> Effect:
        applied = self.trial(op)
        return self.record(applied) if applied.effect.patch else applied.effect

    def record(self, applied: Applied, rejected: Applied | None = None) -> Effect:
        """Commits an op that has been run on the present table."""
        patch = applied.effect.patch
        if kept := sorted(patch.touched & self.keep):
            raise Mistake(f"the column {quote(kept[0])} is protected")
        layout = Layout(self.table.names, self.table.ids)
        applied = replace(applied, author=applied.author or self._author, layout=layout)
        self.table = self.table.apply(patch)
        self._decide(applied=applied, rejected=rejected)
        return applied.effect

    def flag(self, row: int, column: str) -> None:
        self.table.positions([row])
        self.table.require(column)
        self._decide(flag=(row, column))

    def undo(self) -> None:
        if not self.history:
            raise Mistake("there is nothing to undo")
        if applied := self.history.pop().applied:
            self.table = self.table.apply(applied.effect.patch.inverse())
        self._open = None

    def _still_open(self, findings: list[Finding]) -> list[Finding]:
        """The findings less what was rejected, and less what would put back a replaced text.

        So applying findings always comes to an end.
        """
        patches = [d.rejected.effect.patch for d in self.history if d.rejected]
        patches += [applied.effect.patch.inverse() for applied in self.applied]
        vetoes = Vetoes(patches)
        narrowed = (vetoes.narrowed(finding, self.table) for finding in findings)
        return [finding for finding in narrowed if finding]

    def _decide(self, **parts: Any) -> None:
        self._last_id += 1
        applied = parts.get("applied")
        author = applied.origin.author if applied else self._author
        self.history.append(Decision(self._last_id, author, **parts))
        self._open = None
