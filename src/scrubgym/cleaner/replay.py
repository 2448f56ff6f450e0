"""Applying a recipe to another file: only as far as its decisions hold there."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

import numpy as np

from scrubgym.cleaner.assumptions import Assumptions, other_content
from scrubgym.cleaner.bench import FileBench, Precedent
from scrubgym.cleaner.drift import changed_habits, departures
from scrubgym.cleaner.habits import (
    Habits,
)
from scrubgym.cleaner.levels import Kinds
from scrubgym.cleaner.problems import Breach
from scrubgym.cleaner.recipe import Recipe, names_rows, share_of
from scrubgym.cleaner.rejections import spared_texts, spares_rows
from scrubgym.cleaner.rules import FileColumnRule, FileRules
from scrubgym.detect import Kind
from scrubgym.errors import Mistake, ScrubgymError
from scrubgym.files.document import Document, plain_name
from scrubgym.ops import Op, Origin, ValueOp
from scrubgym.ops.cells import SetCells
from scrubgym.ops.rows import DropRows
from scrubgym.ops.text import Respell, Trim
from scrubgym.table import Patch
from scrubgym.table.dates import (
    date_orders,
    is_ambiguous_date,
    separator,
)
from scrubgym.wording import counted, listed, quote
from scrubgym.workbench import Applied
from scrubgym.workbench.parts import changed_rows, rows_of

_LIKELY = 0.5
_FEWEST = 10
_PRECAUTION = Origin(author="level", kind=Kind.TEXT_FORM, lossless=True)


class Replay:
    """Runs a recipe on a document. Raises, before any op runs, if a column does not fit."""

    def __init__(
        self,
        recipe: Recipe,
        document: Document,
        keep: Collection[str],
        rename: Mapping[str, str],
    ) -> None:
        self.recipe, self._document, self._keep = recipe, document, set(keep)
        self.notes: list[str] = []
        self._drift: list[Breach] = []
        renames = _renames(rename, document.body.names, recipe.columns)
        names = [renames.get(name, name) for name in document.body.names]
        if unknown := [name for name in keep if name not in (*names, *recipe.columns)]:
            raise ScrubgymError(f"neither the file nor the recipe has a column {quote(unknown[0])}")
        self._names = names
        rules = self._usable_rules()
        absent = [name for name in rules.needed_columns() if name not in names]
        absent = [name for name in absent if name in recipe.columns or not rules.sql]
        precedent = Precedent(renames, recipe.habits, recipe.rejected)
        rules, kept = FileRules() if absent else rules, self._keep & {*names}
        self.bench = FileBench(document, rules, kept, Kinds(), precedent)
        self._is_own = self.bench.input.digest == recipe.table
        ops = self._usable_ops()
        if absent or not self._is_own:
            Assumptions(recipe, self.bench, document).check(ops, absent, self._keep)
        self._compare_inputs()
        with self.bench.acting(""):
            for op in () if self._is_own else self._precautions():
                self._run(op)
            for number, op in enumerate(ops, 1):
                try:
                    self._run(op)
                except Mistake as error:
                    fault = f"the recipe no longer fits at op {number}: {error}"
                    raise ScrubgymError(fault) from None
            for op in () if self._is_own else self._allowed_spellings():
                self._run(op)

    def drift(self) -> Iterator[Breach]:
        """How the file, before and after its repairs, differs from the recipe's own."""
        yield from self._drift
        outcome = self.bench.outcome
        table = outcome.checked
        for name, profile in {} if self._is_own else self.recipe.profiles.items():
            if name not in table.columns or name in self._keep:
                continue
            rule = outcome.columns.get(name, FileColumnRule())
            spared = {form for r in self.recipe.rejected if r.column == name for form in r.forms}
            if any(
                breach.kind == "key" and breach.columns == (name,) for breach in outcome.breaches
            ):
                profile = profile.model_copy(update={"ascending": False})
            yield from departures(profile, table, name, rule, spared)

    def _usable_rules(self) -> FileRules:
        """The recipe's, less those of columns that are gone and are kept or to be dropped."""
        rules = self.recipe.rules
        gone = {name for name in self.recipe.columns if name not in self._names}
        gone = {n for n in gone if n in self._keep or (rules.of(n).drop and not rules.of(n).split)}
        columns = {name: rule for name, rule in rules.columns.items() if name not in gone}
        keys = tuple(key for key in rules.keys if gone.isdisjoint(key))
        return rules.model_copy(update={"columns": columns, "keys": keys})

    def _usable_ops(self) -> list[Op]:
        ops = [op for op in self.recipe.ops if self._keep.isdisjoint(op.named_columns())]
        if self._is_own:
            return ops
        own = [op for op in ops if names_rows(op) or (op.origin and op.origin.scope == "table")]
        if own:
            where = dict.fromkeys(quote(getattr(op, "column", "whole rows")) for op in own)
            self.notes.append(
                f"skipped the repairs of single rows in {listed(where)}, "
                "which fit only the file that the recipe was made on"
            )
        return [op for op in ops if not any(op is skipped for skipped in own)]

    def _precautions(self) -> Iterator[Op]:
        for name in self.recipe.trim:
            if name in self._names and name not in self.bench.keep:
                yield Trim(column=name, origin=_PRECAUTION)

    def _allowed_spellings(self) -> Iterator[Op]:
        for name, rule in self.bench.file_rules.columns.items():
            if rule.allowed and name in self.bench.table.columns and name not in self.bench.keep:
                op = Respell(column=name, spellings=rule.allowed, origin=_PRECAUTION)
                yield op.sparing(*rule.allowed)

    def _compare_inputs(self) -> None:
        recipe, table = self.recipe, self.bench.input
        if not len(table) and not self._is_own:
            self._drift.append(Breach("drift", (), "the file has no rows"))
        if recipe.version == 1:
            if gone := [quote(name) for name in recipe.columns if name not in table.columns]:
                self.notes.append(f"the file no longer has {listed(gone, 20)}")
            if new := [quote(name) for name in table.names if name not in recipe.columns]:
                self.notes.append(f"the recipe does not know {listed(new, 20)}")
        for name in dict.fromkeys((*recipe.columns, *table.names)):
            rule = recipe.rules.of(name)
            if name in self._keep or rule.drop or self._is_own:
                continue
            if name not in table.columns:
                reasons = ["the file no longer has it"]
            elif name not in recipe.columns:
                reasons = ["the recipe does not know it"]
            elif changed := other_content(recipe, name, table[name]):
                reasons = [changed]
            elif recipe.version > 1 and recipe.columns[name] != "mixed":
                before = recipe.habits.get(name, Habits())
                reasons = [*changed_habits(before, self.bench.original[name])]
            else:
                reasons = []
            self._drift += [Breach("drift", (name,), reason) for reason in reasons]

    def _run(self, op: Op) -> None:
        bench, origin = self.bench, op.origin
        applied = bench.trial(op)
        if kept := sorted(applied.effect.patch.touched & self._keep):
            self.notes.append(f"skipped an op ({op.name}) that changes the kept {quote(kept[0])}")
            return
        is_inferred = origin is _PRECAUTION or (origin and origin.confidence is not None)
        if is_inferred and not self._is_own:
            applied = self._held_back(applied)
        for name, rows in applied.effect.unhandled.items():
            left = bench.table[name].take(bench.table.positions(rows)).values
            if not left:
                continue
            fault = f"{op.name} did not understand {listed([quote(value) for value in left], 3)}"
            self.notes.append(f"{fault} in column {quote(name)}")
            if self.recipe.version == 1 and not self._is_own:  # It has no profiles.
                self._drift.append(Breach("drift", (name,), fault))
        if origin and origin.scope == "evidence" and not self._is_own:
            self._run_with_evidence(applied, origin)
        elif applied.effect.patch or origin is not _PRECAUTION:
            bench.record(applied)

    def _held_back(self, applied: Applied) -> Applied:
        """A finding's op less what was rejected, and less what this file makes doubtful."""
        op, patch, table = applied.op, applied.effect.patch, self.bench.table
        if patch.removed and spares_rows(self.recipe.rejected):
            return replace(applied, effect=replace(applied.effect, patch=Patch()))
        spared = spared_texts(self.recipe.rejected, patch)
        if isinstance(op, ValueOp) and (order := getattr(op, "order", None)):
            # Dates with another separator may come from another country.
            orders = self.recipe.habits.get(op.column, Habits()).date_orders
            if self.recipe.rules.of(op.column).date_order:
                orders = {}
            known = {**orders, **date_orders(table[op.column])}
            doubtful = (v for edit in patch.edits for v in edit.old.values if is_ambiguous_date(v))
            spared += [v for v in doubtful if orders and known.get(separator(v)) != order]
        if spared:
            applied = self.bench.trial(op.sparing(*spared))
        origin, share = applied.origin, share_of(applied, table) or 0
        if (origin.share or 1) < 0.25 and share > 0.5 and patch.cells_changed >= _FEWEST:
            was = f"{op.name} changed {origin.share:.0%} of the cells"
            verb = "now changes" if origin.lossless else "was skipped, as it would change"
            reason = f"{was}, and {verb} {share:.0%}"
            self._drift.append(Breach("drift", op.named_columns()[:1], reason))
            if not origin.lossless:
                return replace(applied, effect=replace(applied.effect, patch=Patch()))
        return applied

    def _run_with_evidence(self, applied: Applied, origin: Origin) -> None:
        """Makes only those of an op's changes that the detectors find in this file too."""
        bench, patch = self.bench, applied.effect.patch
        if not patch:
            bench.record(applied)
            return
        columns, rows = {edit.column for edit in patch.edits}, changed_rows(patch)
        proposed: set[tuple[object, ...]] = set()
        for finding in bench.findings:
            is_sure = finding.confidence >= min(origin.confidence or _LIKELY, _LIKELY)
            if is_sure and bool(columns & {*finding.columns}) == bool(columns or finding.columns):
                proposed.update(_changes(rows_of(bench.trial(finding).effect.patch, rows)))
        doubted = [change[0] for change in _changes(patch) if change not in proposed]
        if not doubted:
            bench.record(applied)
            return
        where = f"column {listed([*map(quote, sorted(columns))])}" if columns else "whole rows"
        self.notes.append(
            f"a repair of {where} ({origin.kind.replace('_', ' ')}) was not repeated in "
            f"{counted(len({*doubted}), 'row', ',')}, for which this file has no evidence"
        )
        backed = rows_of(patch, np.array(doubted), invert=True)
        own = origin.model_copy(update={"scope": "table"})
        if backed.removed:
            bench.run(DropRows(rows=tuple(backed.removed.ids.tolist()), origin=own))
        for edit in backed.edits:
            cells = dict(zip(edit.rows.tolist(), edit.new.cells(), strict=True))
            bench.run(SetCells(column=edit.column, cells=cells, origin=own))


def _changes(patch: Patch) -> list[tuple[object, ...]]:
    """Each changed cell, and each removed row, with the row's id first."""
    return [
        *patch.changes(),
        *((row,) for row in (patch.removed.ids.tolist() if patch.removed else ())),
    ]


def _renames(
    given: Mapping[str, str], names: Collection[str], known: Collection[str]
) -> dict[str, str]:
    """From the file's names to the recipe's. A pair may be given either way round.

    Where the file has only the recipe's name, the pair is meant for another file of the call.
    """
    renames = {}
    for pair in given.items():
        own, wanted = map(plain_name, pair)
        if own in known and wanted not in known:
            own, wanted = wanted, own
        if wanted not in known:
            raise ScrubgymError(f"the recipe has neither a column {quote(own)} nor {quote(wanted)}")
        if own in names:
            renames[own] = wanted
    return renames
