"""A table under repair: its open findings, and the history of what was done to it."""

from collections.abc import Collection
from dataclasses import dataclass

from scrubgym.detect import Finding, detect
from scrubgym.errors import Mistake
from scrubgym.ops import Effect, Op
from scrubgym.table import Cell, Patch, Rules, Table
from scrubgym.wording import quote
from scrubgym.workbench.vetoes import Vetoes


@dataclass(frozen=True)
class Applied:
    """An op that changed the table, with the finding that suggested it if there was one."""

    op: Op
    effect: Effect
    finding: Finding | None = None

    @property
    def kind(self) -> str:
        """That of its finding, or else the op's name."""
        return str(self.finding.kind) if self.finding else self.op.name


@dataclass(frozen=True)
class _Decision:
    """One entry of the history, which `undo` takes back whole."""

    applied: Applied | None = None
    flag: tuple[int, str] | None = None
    vetoes: tuple[Patch, ...] = ()


class Draft:
    """Each method raises `Mistake`, and changes nothing, if it cannot do as asked."""

    def __init__(
        self, table: Table, rules: Rules | None = None, brief: str = "", keep: Collection[str] = ()
    ) -> None:
        table.require(*keep)
        self.table, self.rules, self.brief = table, rules or Rules(), brief
        self.keep = frozenset(keep)
        self.result = ""
        self.submitted = False
        self._history: list[_Decision] = []
        self._detected: tuple[Table, list[Finding]] | None = None
        self._open: list[Finding] | None = None

    @property
    def findings(self) -> list[Finding]:
        """The open findings, the surest first. Commands number them from 1."""
        if self._open is None:
            if self._detected is None or self._detected[0] is not self.table:
                found = detect(self.table, self.rules) if len(self.table) else []
                self._detected = self.table, [f for f in found if self.keep.isdisjoint(f.columns)]
            vetoes = Vetoes(veto for decision in self._history for veto in decision.vetoes)
            left = (vetoes.narrowed(finding, self.table) for finding in self._detected[1])
            self._open = [finding for finding in left if finding]
        return self._open

    @property
    def applied(self) -> list[Applied]:
        return [decision.applied for decision in self._history if decision.applied]

    @property
    def decisions(self) -> int:
        """How many times `undo` can be called."""
        return len(self._history)

    @property
    def recipe(self) -> list[Op]:
        """The ops that turn the first table into the present one."""
        return [applied.op for applied in self.applied]

    @property
    def flags(self) -> frozenset[tuple[int, str]]:
        """The cells, as (row id, column), said to be wrong beyond repair."""
        return frozenset(decision.flag for decision in self._history if decision.flag)

    def trial(self, finding: Finding) -> Applied:
        """What applying the finding would do."""
        return Applied(finding.op, finding.op.run(self.table), finding)

    def apply(self, finding: Finding, spare: Collection[Cell] = ()) -> Effect:
        """Runs a finding's op. What it would have done to the spared values counts as rejected."""
        whole = finding.op.run(self.table)
        op = finding.op.sparing(*spare) if spare else finding.op
        effect = op.run(self.table) if spare else whole
        if spare and effect.patch.summary() == whole.patch.summary():
            raise Mistake(f"the finding does not touch {', '.join(map(quote, spare))}")
        return self._commit(Applied(op, effect, finding), (whole.patch,) if spare else ())

    def reject(self, finding: Finding) -> None:
        self._decide(_Decision(vetoes=(finding.op.run(self.table).patch,)))

    def run(self, op: Op) -> Effect:
        effect = op.run(self.table)
        return self._commit(Applied(op, effect)) if effect.patch else effect

    def flag(self, row: int, column: str) -> None:
        self.table.positions([row])
        self.table.require(column)
        self._decide(_Decision(flag=(row, column)))

    def undo(self) -> None:
        if not self._history:
            raise Mistake("there is nothing to undo")
        if applied := self._history.pop().applied:
            self.table = self.table.apply(applied.effect.patch.inverse())
        self._open = None

    def _commit(self, applied: Applied, vetoes: tuple[Patch, ...] = ()) -> Effect:
        patch = applied.effect.patch
        touched = {edit.column for edit in patch.edits} | {tag.column for tag in patch.retags}
        if kept := sorted(touched & self.keep):
            raise Mistake(f"the column {quote(kept[0])} is protected")
        self.table = self.table.apply(patch)
        # No finding may put back what was replaced, so applying findings always comes to an end.
        self._decide(_Decision(applied if patch else None, vetoes=(*vetoes, patch.inverse())))
        return applied.effect

    def _decide(self, decision: _Decision) -> None:
        self._history.append(decision)
        self._open = None
