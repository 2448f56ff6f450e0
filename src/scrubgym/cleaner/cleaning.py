"""One table on its way from a user's file or frame to its repaired copy."""

import hashlib
import json
import os
import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from pydantic import ValidationError

from scrubgym.cleaner import levels
from scrubgym.cleaner.bench import FileBench, Precedent
from scrubgym.cleaner.changes import cells_changed, change_log, origins_of, write_change_log
from scrubgym.cleaner.conversion import cell_type
from scrubgym.cleaner.habits import evident_type
from scrubgym.cleaner.outputs import Outputs
from scrubgym.cleaner.preview import Preview, preview
from scrubgym.cleaner.problems import Problem, RulesBroken
from scrubgym.cleaner.recipe import Recipe, recipe_of
from scrubgym.cleaner.replay import Replay
from scrubgym.cleaner.report import render_report, summarise
from scrubgym.cleaner.rules import (
    FileColumnRule,
    FileRules,
    RulesSource,
    load_column_rule,
    load_rules,
)
from scrubgym.detect import Finding, Kind, Phase
from scrubgym.errors import Mistake, ScrubgymError, invalid
from scrubgym.files import ReadSettings
from scrubgym.files.document import plain_name
from scrubgym.files.formats import frame_like, open_source, write_document
from scrubgym.files.revision import Revision
from scrubgym.ops import Op
from scrubgym.table import Cell, Table
from scrubgym.table.rules import CellType
from scrubgym.wording import printable
from scrubgym.workbench import Applied, Decision
from scrubgym.workbench.parts import other_texts, sparing

Progress = Callable[[int, int], None]
"""Takes the work done, and the work that is known of so far."""


class Cleaning:
    """Open it, decide on findings by level or one by one, then take the frame or save the files."""

    def __init__(
        self,
        source: Any,
        *,
        keep: Collection[str] = (),
        rules: RulesSource = None,
        only: Collection[str] = (),
        skip: Collection[str] = (),
        typed: bool = False,
        **read: Any,
    ) -> None:
        """`source` is a path, or a Polars or pandas frame. `read` takes `ReadSettings`' fields.

        `only` and `skip` name kinds of finding. With `typed`, a frame or a typed format gets each
        column in its declared or evident type.
        """
        (declared, remarks), kinds = load_rules(rules), levels.Kinds.named(only, skip)
        try:
            self._settings = ReadSettings(**read)
        except ValidationError as error:
            raise invalid(error) from None
        self._source, self.path, self.typed = source, _path(source), typed
        self.document = open_source(source, self._settings)
        self.notes = [*self.document.notes, *remarks]
        """What was left out or assumed in reading, and what gave way in writing."""
        self.bench = FileBench(self.document, declared, self._kept(keep), kinds, Precedent())
        self._inputs = [self.path, _path(rules)]
        self._replay: Replay | None = None
        self._trims = False

    @classmethod
    def replayed(
        cls,
        recipe: Recipe,
        source: Any,
        *,
        keep: Collection[str] = (),
        rename: Mapping[str, str] | None = None,
        rules: RulesSource = None,
        typed: bool = False,
        **read: Any,
    ) -> "Cleaning":
        """The source after the recipe's rules and ops; `problems` says how it has drifted.

        The repairs of the columns in `keep` are skipped. `rename` maps the file's name for a
        column to the recipe's. `rules` take the place of the recipe's own.
        """
        settings = recipe.read.model_dump() | read
        if recipe.version == 1:  # It was made when no header had more than one row.
            settings["header_rows"] = settings.get("header_rows") or 1
        recipe = recipe.model_copy(update={"typed": typed or recipe.typed})
        cleaning = cls(source, typed=recipe.typed, **settings)
        cleaning._inputs = [cleaning.path, recipe.path, _path(rules)]
        if rules is not None:
            declared, remarks = load_rules(rules)
            recipe = recipe.model_copy(update={"rules": declared})
            cleaning.note(*remarks)
        replay = Replay(recipe, cleaning.document, cleaning._kept(keep), rename or {})
        cleaning.bench, cleaning._replay, cleaning._trims = replay.bench, replay, bool(recipe.trim)
        cleaning.note(*replay.notes)
        return cleaning

    @property
    def findings(self) -> list[Finding]:
        """What is still open, the surest first. The list changes with each decision."""
        distinct: dict[object, Finding] = {}
        for finding in (*self.bench.findings, *self.bench.blankings):
            # Two detectors may offer the same repair, and a person should be asked once.
            changes = frozenset(change[:2] for change in finding.changes)
            distinct.setdefault((finding.columns, finding.rows.tobytes(), changes), finding)
        return sorted(filter(self._is_in_output, distinct.values()), key=lambda f: -f.confidence)

    @property
    def left(self) -> list[Finding]:
        """The findings for a report: those of skipped kinds too, and none that is a problem."""
        others = [finding for finding in self.findings if finding not in self.bench.blankings]
        return [*others, *filter(self._is_in_output, self.bench.skipped)]

    @property
    def problems(self) -> list[Problem]:
        """The rules and keys that the output breaks and, after a replay, new values and drift."""
        outcome = self.bench.outcome
        breaches = [*outcome.breaches, *(self._replay.drift() if self._replay else ())]
        return [breach.problem(outcome.checked, self.document) for breach in breaches]

    def broken_keys(self) -> list[str]:
        """A line for each declared key that rows share."""
        return [problem.message for problem in self.problems if problem.kind == "key"]

    @property
    def rules(self) -> FileRules:
        return self.bench.file_rules

    @property
    def repairs(self) -> list[Applied]:
        """What has been done, in order, by the rules too."""
        return self.bench.steps

    @property
    def decisions(self) -> list[Decision]:
        """Every repair, rejection and rule that can be taken back, the oldest first."""
        return [d for d in self.bench.history if not d.applied or d.applied.effect.patch]

    def identity(self, finding: Finding) -> str:
        """A name for a finding that holds in any process, for as long as it does the same."""
        content = json.dumps([finding.kind, finding.rows.tolist(), finding.op.dump()])
        return hashlib.blake2b(content.encode(), digest_size=8).hexdigest()

    def finding(self, identity: str) -> Finding:
        """The open finding of this identity."""
        for finding in self.findings:
            if self.identity(finding) == identity:
                return finding
        raise ScrubgymError("that finding has changed or is no longer open: look at the list again")

    def preview(self, subject: Finding | Applied, shown: int | None = 12) -> Preview:
        """Before and after, for an open finding or a repair, with `shown` changes per column."""
        return preview(self.document, self._applied(subject), shown)

    def accept(self, finding: Finding, only: Collection[Cell] | None = None) -> None:
        """With `only`, changes just the cells that now hold those texts; the rest stay open."""
        self.bench.apply(self._part(finding, only))

    def reject(self, finding: Finding, only: Collection[Cell] | None = None) -> None:
        """No finding changes those cells from now on, and a replay spares others of their kind."""
        self.bench.reject(self._part(finding, only))

    def trial(self, op: Op) -> Applied:
        """What running an op would do."""
        return self.bench.trial(op)

    def run(self, op: Op, author: str = "person", reason: str = "") -> Applied:
        """Runs an op as a decision. Raises if it changes nothing."""
        applied = replace(self.trial(op), author=author, reason=reason)
        if not applied.effect.patch:
            raise Mistake("that changes nothing")
        self.bench.record(applied)
        return applied

    def set_rule(self, column: str, rule: object) -> None:
        """Gives a column the rule of a `[columns.NAME]` table, or with None no rule."""
        self.bench.set_rule(plain_name(column), load_column_rule(rule))

    def undo(self) -> None:
        """Takes back the last decision."""
        self.bench.undo()

    def take_back(self, decision_id: int) -> None:
        """Takes back any decision. Raises, and changes nothing, if a later one depends on it."""
        self.bench.take_back(decision_id)

    def repair(self, level: levels.Level = "safe", progress: Progress | None = None) -> None:
        """Applies what the level admits until nothing is left: one repair uncovers the next."""
        levels.check_level(level)
        bench, done, futile = self.bench, 0, list[Op]()
        self._trims = Kind.TEXT_FORM in bench.kinds

        def admitted(findings: list[Finding]) -> list[Finding]:
            wanted = (f for f in findings if f.kind in bench.kinds and f.op not in futile)
            return [finding for finding in wanted if levels.admits(level, finding, bench.rules)]

        with bench.acting("level"):
            # The search for typos and dependencies waits until the cells have their final form.
            while due := admitted(bench.findings_until(Phase.STANDARDISE)) or admitted(
                bench.findings
            ):
                if progress:
                    progress(done, done + len(due))
                for finding in levels.next_round(due):
                    done += 1
                    if not bench.apply(finding).patch:
                        futile.append(finding.op)
            # Last of all, so that any repair which keeps a value's information goes first.
            for finding in bench.blankings if level == "thorough" else ():
                bench.apply(finding)

    def note(self, *notes: str) -> None:
        self.notes += [note for note in dict.fromkeys(notes) if note not in self.notes]

    @property
    def table(self) -> Table:
        """The output as it stands, with any row of units or totals back in its place."""
        origins = origins_of(self.document, self.repairs)
        return self.document.with_non_data_rows(self.bench.outcome.table, origins)

    @property
    def cells_changed(self) -> int:
        return cells_changed(self.repairs, self.bench.outcome.table).total()

    @property
    def rows_removed(self) -> int:
        return len(np.setdiff1d(self.document.body.ids, self.bench.outcome.table.ids, True))

    @property
    def recipe(self) -> Recipe:
        separator = self.document.settings.separator
        return recipe_of(self.bench, self._settings, separator, self._trims, self.typed)

    def changes(self, subject: Finding | Applied | None = None) -> pl.DataFrame:
        """The change log, or that of one finding or repair: step, row, column, old, new, repair."""
        return change_log(self.document, [self._applied(subject)] if subject else self.repairs)

    def check_rules(self) -> None:
        """Raises if the rules cannot be carried out, or if one that says `fail` is broken."""
        outcome = self.bench.outcome
        if outcome.error:
            raise ScrubgymError(outcome.error)
        if fatal := [breach for breach in outcome.breaches if breach.on_error == "fail"]:
            raise RulesBroken([breach.problem(outcome.checked, self.document) for breach in fatal])
        self.note(*outcome.notes)

    def frame(self) -> Any:
        """The output as it stands: a pandas frame if it came as one, else a Polars frame."""
        self.check_rules()
        frame, notes = frame_like(self._source, self._revision())
        self.note(*notes)
        return frame

    def report(self) -> str:
        """One HTML page that needs no other file."""
        return render_report(self, None)

    def summary(self) -> dict[str, Any]:
        """The report as JSON values."""
        return summarise(self)

    def save(self, output: str | os.PathLike[str], recipe: bool = True) -> list[Path]:
        """Writes the table, and beside it the recipe, the change log and the report; or nothing.

        Returns their paths in that order. A pipe or a device gets the table alone.
        """
        outputs = Outputs.beside(Path(output), self._inputs, recipe=recipe)
        self.check_rules()
        if self.typed and not self._replay and outputs.ending.lower().startswith((".csv", ".tsv")):
            self.note(f"{outputs.ending} has no types; for those, write .parquet or .xlsx")
        with outputs.drafts(recipe, [self.path] if self.path else []) as drafts:
            self.note(*write_document(self._revision(), drafts[outputs.table]))
            if draft := drafts.get(outputs.changes):
                self.note(*write_change_log(self.changes(), draft, self.document.has_bom))
            if draft := drafts.get(outputs.recipe):
                draft.write_text(self.recipe.to_json(), "utf-8")
            if draft := drafts.get(outputs.report):
                draft.write_text(render_report(self, outputs.ending), "utf-8", errors="replace")
        return list(drafts)

    def _revision(self) -> Revision:
        """The output as a writer needs it: with each column's origin, type and format."""
        origins, outcome = origins_of(self.document, self.repairs), self.bench.outcome
        # A replay takes the evident types from the recipe, so that each month's are the same.
        profiles = self._replay.recipe.profiles if self._replay else {}
        types: dict[str, CellType] = {}
        formatted: dict[str, CellType] = {}
        for name, column in outcome.checked.columns.items():
            rule = outcome.columns.get(name, FileColumnRule())
            if rule.drop or name in self.bench.keep or not (self.typed or rule.format):
                continue
            output_name, known = rule.rename or name, profiles.get(name)
            evident = known.type if known and known.empty < known.cells else evident_type(column)
            found = cell_type(column, rule, evident, name, self.bench.facts)
            if rule.format and found.type != "text":
                formatted[output_name] = found
            source = self.document.typed.get(origins.get(output_name, ""))
            has_one_type = isinstance(source, pl.Series) and source.dtype != pl.String
            # A writer would read the `1.200` of a format with a decimal comma as 1.2.
            would_be_misread = found.decimal == "," and (has_one_type or isinstance(source, list))
            is_evident = found.type != "text" and not has_one_type
            if (self.typed or would_be_misread) and (rule.holds or is_evident):
                types[output_name] = found
        return Revision(self.document, self.table, origins, types, formatted)

    def _kept(self, keep: Collection[str]) -> set[str]:
        """A repeated header protects every column that bears it."""
        kept = {plain_name(name) for name in ([keep] if isinstance(keep, str) else keep)}
        headers = zip(self.document.table.names, self.document.headers, strict=True)
        return kept | {name for name, header in headers if plain_name(header) in kept}

    def _is_in_output(self, finding: Finding) -> bool:
        """Whether any of its cells is not then changed or removed by the rules."""
        rows = finding.rows
        if finding in self.bench.blankings:
            return True
        for step in self.bench.outcome.steps:
            patch = step.effect.patch
            # A format changes how a value is written, so a doubt about the value remains.
            if step.kind != "rule_format" or finding.kind in (Kind.DATE_FORM, Kind.NUMBER_FORM):
                for edit in patch.edits:
                    rows = np.setdiff1d(rows, edit.rows) if edit.column in finding.columns else rows
            rows = np.setdiff1d(rows, patch.removed.ids) if patch.removed else rows
        return rows is finding.rows or len(rows) > 0

    def _applied(self, subject: Finding | Applied) -> Applied:
        return self.bench.trial(self._open(subject)) if isinstance(subject, Finding) else subject

    def _open(self, finding: Finding) -> Finding:
        if finding not in self.bench.findings and finding not in self.bench.blankings:
            raise ScrubgymError("that finding is out of date; take one from `findings` again")
        return finding

    def _part(self, finding: Finding, only: Collection[Cell] | None) -> Finding:
        if only is None:
            return self._open(finding)
        table, texts = self.bench.table, {only} if isinstance(only, str) else set(only)
        return sparing(finding, table, other_texts(self._open(finding), table, texts)) or finding


def clean(
    source: Any,
    level: levels.Level = "safe",
    *,
    keep: Collection[str] = (),
    rules: RulesSource = None,
    only: Collection[str] = (),
    skip: Collection[str] = (),
    typed: bool = False,
    **read: Any,
) -> Any:
    """A repaired copy of a Polars or pandas frame, or a file's repaired table as a Polars frame.

    The keywords are those of `scrubgym.cleaner.Cleaning`, which also gives the recipe, the changes
    and the findings that are left. A broken key is a warning, and so is a broken rule.
    """
    cleaning = Cleaning(source, keep=keep, rules=rules, only=only, skip=skip, typed=typed, **read)
    cleaning.repair(level)
    frame = cleaning.frame()
    for note in (*cleaning.notes, *(problem.message for problem in cleaning.problems)):
        warnings.warn(printable(note), stacklevel=2)
    return frame


def _path(source: object) -> Path | None:
    return Path(source) if isinstance(source, str | os.PathLike) else None
