"""The workbench of a user's file: the rules around it, and decisions that can be taken back."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from scrubgym.cleaner.enforcement import Enforcement
from scrubgym.cleaner.habits import FileFacts, Habits
from scrubgym.cleaner.levels import Kinds
from scrubgym.cleaner.rejections import Rejection, spared_texts, spares_rows
from scrubgym.cleaner.rules import FileColumnRule, FileRules
from scrubgym.detect import SURE, Change, Finding, Kind
from scrubgym.errors import Mistake
from scrubgym.files.document import Document
from scrubgym.ops import Origin
from scrubgym.ops.cells import SetCells
from scrubgym.ops.columns import RenameColumns
from scrubgym.ops.dates import FormatDates
from scrubgym.ops.numbers import FormatNumbers
from scrubgym.ops.rows import DropRows
from scrubgym.table import Table
from scrubgym.table.column import Indices
from scrubgym.workbench import Applied, Decision, Workbench
from scrubgym.workbench.draft import Layout
from scrubgym.workbench.parts import changed_rows, rows_of, sparing

BRIEF = "A user's own table. Repair only what is surely wrong."


class Dependent(Mistake):
    """A later decision cannot be made without the one that is to be taken back."""

    def __init__(self, decision_id: int, cause: Mistake) -> None:
        self.decision_id = decision_id
        super().__init__(f"a later decision depends on it; take that back first ({cause})")


@dataclass(frozen=True)
class Precedent:
    """What a recipe brings to the file on which it is replayed."""

    renames: Mapping[str, str] = field(default_factory=dict)
    """From the file's name for a column to the recipe's."""
    habits: Mapping[str, Habits] = field(default_factory=dict)
    rejections: Sequence[Rejection] = ()


class FileBench(Workbench):
    """Its table is the input after `missing`, `map` and the decisions; `outcome` is the output."""

    def __init__(
        self,
        document: Document,
        rules: FileRules,
        keep: Collection[str],
        kinds: Kinds,
        precedent: Precedent,
    ) -> None:
        self._document, self._declared = document, rules
        self.kinds, self.precedent = kinds, precedent
        origin = Origin(author="person", kind="rename", lossless=True)
        rename = RenameColumns(mapping=dict(precedent.renames), origin=origin)
        self._renaming = Applied(rename, rename.run(document.body), layout=_layout(document.body))
        self.input = document.body.apply(self._renaming.effect.patch)
        self._opaque = {precedent.renames.get(name, name) for name in document.opaque}
        super().__init__(self.input, None, BRIEF, {*keep, *self._opaque})
        self._outcome: tuple[Table, Enforcement] | None = None
        self._blankings: tuple[tuple[int, int], list[Finding]] | None = None
        self._redo([])

    @cached_property
    def facts(self) -> FileFacts:
        return FileFacts.of(self._document, self.precedent.habits)

    @property
    def findings(self) -> list[Finding]:
        return [finding for finding in super().findings if finding.kind in self.kinds]

    @property
    def skipped(self) -> list[Finding]:
        """The findings of the kinds that were left out."""
        return [finding for finding in super().findings if finding.kind not in self.kinds]

    @property
    def outcome(self) -> Enforcement:
        """The present table after the rules that come last."""
        if self._outcome is None or self._outcome[0] is not self.table:
            outcome = Enforcement(self.table, self.file_rules, self.keep, self._opaque)
            outcome.finish(self.applied, lambda: self.facts)
            self._outcome = self.table, outcome
        return self._outcome[1]

    @property
    def steps(self) -> list[Applied]:
        """Every change from the file's table to the output, in order."""
        first = [self._renaming] if self._renaming.effect.patch else []
        return [*first, *self._prepared, *self.applied, *self.outcome.steps]

    @property
    def blankings(self) -> list[Finding]:
        """An offer to blank the cells that break each rule which does not say `on_error`."""
        if self._blankings is None or self._blankings[0] != (self._last_id, self.decisions):
            offers = super()._still_open([*self._offers_to_blank()])
            self._blankings = (self._last_id, self.decisions), [*self._unrejected(offers)]
        return self._blankings[1] if Kind.IMPOSSIBLE in self.kinds else []

    def set_rule(self, column: str, rule: FileColumnRule) -> None:
        """Replaces a column's rule, as a decision."""
        self._redo([*self.history, Decision(self._last_id + 1, self._author, rule=(column, rule))])
        self._last_id += 1

    def take_back(self, decision_id: int) -> None:
        """Removes any one decision, and makes the later ones again."""
        others = [decision for decision in self.history if decision.id != decision_id]
        if len(others) == len(self.history):
            raise Mistake(f"there is no decision {decision_id}")
        self._redo(others)

    def undo(self) -> None:
        if self.history and self.history[-1].rule:
            self._redo(self.history[:-1])
        else:
            super().undo()

    def _redo(self, decisions: Sequence[Decision]) -> None:
        """Starts again from the input, and changes nothing if a decision cannot be made."""
        rules = self._declared
        for decision in decisions:
            rules = rules.with_rule(*decision.rule) if decision.rule else rules
        rules = rules.fitted(self.input)
        prepared = Enforcement(self.input, rules, self.keep)
        prepared.prepare()
        table, history = prepared.table, list[Decision]()
        as_before = bool(decisions) and table == self.original
        for earlier, decision in zip([*self.history, None], decisions, strict=False):
            as_before = as_before and decision is earlier
            if decision.applied:
                applied = decision.applied if as_before else _again(decision, table)
                table = table.apply(applied.effect.patch)
                decision = replace(decision, applied=applied)
            history.append(decision)
        if decisions or self.history:
            table = _sharing_columns(table, self.table)
            prepared.table = _sharing_columns(prepared.table, self.original)
        self.table, self.original, self.history = table, prepared.table, history
        self.file_rules, self._prepared = rules, prepared.steps
        self.rules = rules.for_detectors(self._document.epoch)
        self._detected = self._open = self._outcome = self._blankings = None

    def _still_open(self, findings: list[Finding]) -> list[Finding]:
        unruled = filter(None, map(self._beside_rules, findings))
        return [*self._unrejected(super()._still_open([*unruled]))]

    def _beside_rules(self, finding: Finding) -> Finding | None:
        """The finding less what the rules see to, and less what would undo their `map`."""
        for name in finding.columns:
            rule = self.file_rules.of(name)
            is_form = finding.kind in (Kind.DATE_FORM, Kind.NUMBER_FORM) and (
                finding.lossless or isinstance(finding.op, FormatDates | FormatNumbers)
            )
            is_checked = rule.allowed is not None or rule.bounds or rule.holds not in (None, "text")
            # An outlier within the declared type is still worth a look, but is never sure.
            is_breach = (
                is_checked and finding.kind == Kind.IMPOSSIBLE and finding.confidence >= SURE
            )
            if (rule.drop and len(finding.columns) == 1) or (rule.format and is_form) or is_breach:
                return None
            if rule.map:
                held = self.table[name].take(self.table.positions(finding.rows)).index
                if targets := [new for new in rule.map.values() if new in held]:
                    if not (rest := sparing(finding, self.table, targets)):
                        return None
                    finding = rest
        return finding

    def _unrejected(self, findings: list[Finding]) -> Iterator[Finding]:
        """The findings less the cells whose repair was rejected, and less rejected kinds."""
        pinned: dict[str, list[Indices]] = {}
        for decision in self.history:
            for edit in decision.rejected.effect.patch.edits if decision.rejected else ():
                pinned.setdefault(edit.column, []).append(edit.rows)
        rejections = self.precedent.rejections
        for finding in findings:
            rest: Finding | None = finding
            if not finding.columns and spares_rows(rejections):
                continue
            if any(rejection.column in finding.columns for rejection in rejections):
                texts = spared_texts(rejections, finding.op.run(self.table).patch)
                rest = sparing(finding, self.table, texts) if texts else finding
            rows = [rows for name in finding.columns for rows in pinned.get(name, ())]
            if rest and rows and np.isin(rest.rows, np.concatenate(rows)).any():
                rest = _sparing_cells(rest, self.table, np.concatenate(rows))
            if rest:
                yield rest

    def _offers_to_blank(self) -> Iterator[Finding]:
        for breach in self.outcome.breaches if self.file_rules.columns else ():
            name = breach.columns[0]
            if breach.on_error or not breach.blankable or name in self.keep:
                continue
            rows = np.intersect1d(breach.rows, self.table.ids)
            if name not in self.table.columns or not len(rows):
                continue
            # Else a row that was dropped as a repeat would differ, and come back with its fault.
            column = self.table[name]
            alike = column.holds(column.take(self.table.positions(rows)).values)
            rows = np.union1d(rows, np.setdiff1d(self.table.ids[alike], self.outcome.checked.ids))
            if (old := column.take(self.table.positions(rows))).values:
                changes = map(Change, old.values, [None] * len(old.values), old.counts.tolist())
                op = SetCells(column=name, cells=dict.fromkeys(rows.tolist()))
                ranked = tuple(sorted(changes, key=lambda change: -change.cells))
                reason = f"breaks a rule: {breach.reason}"
                yield Finding(Kind.IMPOSSIBLE, (name,), rows, op, SURE, ranked, reason)


def _layout(table: Table) -> Layout:
    return Layout(table.names, table.ids)


def _again(decision: Decision, table: Table) -> Applied:
    """A decision's op on another state of the table.

    A finding's op is kept to the rows that it changed, or it would redo what was taken back.
    """
    assert decision.applied
    applied, op = decision.applied, decision.applied.op
    try:
        effect = op.run(table)
    except Mistake as error:
        raise Dependent(decision.id, error) from None
    rows = changed_rows(applied.effect.patch)
    if applied.finding and (beyond := rows_of(effect.patch, rows, invert=True)):
        if beyond.removed:
            op = DropRows(rows=tuple(np.intersect1d(rows, changed_rows(effect.patch)).tolist()))
        else:
            op = op.sparing(*dict.fromkeys(c for edit in beyond.edits for c in edit.old.cells()))
        effect = op.run(table)
    return replace(applied, op=op, effect=effect, layout=_layout(table))


def _sharing_columns(table: Table, earlier: Table) -> Table:
    """The table with the earlier one's own columns where they are equal, and so their caches."""
    columns = dict(table.columns)
    for name, column in earlier.columns.items():
        new = columns.get(name, column)
        same = (new.tag, new.values) == (column.tag, column.values)
        if name in columns and same and np.array_equal(new.codes, column.codes):
            columns[name] = column
    return replace(table, columns=columns)


def _sparing_cells(finding: Finding, table: Table, rows: Indices) -> Finding | None:
    """The finding less these rows: by text where that spares no others, or else by row."""
    patch = finding.op.run(table).patch
    texts = dict.fromkeys(cell for edit in rows_of(patch, rows).edits for cell in edit.old.cells())
    by_text, wanted = sparing(finding, table, texts), rows_of(patch, rows, invert=True).edits
    if len(wanted) != 1 or (by_text and len(by_text.rows) == len(wanted[0].rows)):
        return by_text
    [edit] = wanted
    cells = dict(zip(edit.rows.tolist(), edit.new.cells(), strict=True))
    left = set(zip(edit.old.cells(), edit.new.cells(), strict=True))
    changes = tuple(change for change in finding.changes if change[:2] in left)
    op = SetCells(column=edit.column, cells=cells)
    return replace(finding, op=op, rows=edit.rows, changes=changes)
