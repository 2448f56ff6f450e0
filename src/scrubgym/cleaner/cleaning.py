"""One table on its way from a user's file or frame to its repaired copy."""

import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import polars as pl

from scrubgym.cleaner import levels
from scrubgym.cleaner.changes import cells_changed, change_log, write_change_log
from scrubgym.cleaner.declared import RulesSource, broken_keys, fitted, load_rules
from scrubgym.cleaner.outputs import Outputs
from scrubgym.cleaner.preview import Preview, preview
from scrubgym.cleaner.recipe import Recipe, content_of
from scrubgym.cleaner.replay import replay
from scrubgym.cleaner.report import render_report
from scrubgym.cleaner.sources import frame_like, open_source, read_settings
from scrubgym.detect import Finding
from scrubgym.errors import ScrubgymError
from scrubgym.files.document import plain_name
from scrubgym.files.formats import write_document
from scrubgym.ops import Op
from scrubgym.table import Cell, Table
from scrubgym.workbench import Applied, Workbench
from scrubgym.workbench.parts import other_texts, sparing

BRIEF = "A user's own table. Repair only what is surely wrong."

Progress = Callable[[int, int], None]
"""Takes the work done, and the work that is known of so far."""


class Cleaning:
    """Open it, decide on findings by level or one by one, then take the frame or save the files."""

    def __init__(
        self, source: Any, *, keep: Collection[str] = (), rules: RulesSource = None, **read: Any
    ) -> None:
        """`source` is a path, or a Polars or pandas frame. `read` takes `ReadSettings`' fields."""
        declared = load_rules(rules)
        self._source, self._settings = source, read_settings(read)
        self.path = Path(source) if isinstance(source, str | os.PathLike) else None
        self.document = open_source(source, self._settings)
        self.notes = list(self.document.notes)
        """What was left out or assumed in reading, and what gave way in writing."""
        table = self.document.body
        kept = {plain_name(name) for name in ([keep] if isinstance(keep, str) else keep)}
        # A repeated header protects every column that bears it.
        headers = zip(table.names, self.document.headers, strict=True)
        kept |= {name for name, header in headers if plain_name(header) in kept}
        self.bench = Workbench(table, fitted(declared, table), BRIEF, kept | self.document.opaque)

    @classmethod
    def replayed(
        cls, recipe: Recipe, source: Any, *, keep: Collection[str] = (), **read: Any
    ) -> "Cleaning":
        """The source after the recipe's ops. The repairs of the columns in `keep` are skipped."""
        cleaning = cls(source, **recipe.read.model_dump() | read)
        cleaning.note(*replay(recipe, cleaning.bench, [plain_name(name) for name in keep]))
        return cleaning

    @property
    def findings(self) -> list[Finding]:
        """What is still open, the surest first. The list changes with each decision."""
        distinct: dict[object, Finding] = {}
        for finding in self.bench.findings:
            # Two detectors may offer the same repair, and a person should be asked once.
            changes = frozenset(change[:2] for change in finding.changes)
            distinct.setdefault((finding.columns, finding.rows.tobytes(), changes), finding)
        return list(distinct.values())

    def broken_keys(self) -> list[str]:
        """A line for each declared key that rows share although they differ."""
        return list(broken_keys(self.bench.rules, self.bench.table, self.document.row_numbers))

    @property
    def repairs(self) -> list[Applied]:
        """What has been done, in order."""
        return self.bench.applied

    def preview(self, subject: Finding | Applied, shown: int = 12) -> Preview:
        """Before and after, for an open finding or a repair, with `shown` changes per column."""
        if isinstance(subject, Finding):
            subject = self.bench.trial(self._open(subject))
        return preview(self.document, subject, shown)

    def accept(self, finding: Finding, only: Collection[Cell] | None = None) -> None:
        """With `only`, changes just the cells that now hold those texts; the rest stay open."""
        self.bench.apply(self._part(finding, only))

    def reject(self, finding: Finding, only: Collection[Cell] | None = None) -> None:
        self.bench.reject(self._part(finding, only))

    def undo(self) -> None:
        """Takes back the last repair or rejection."""
        self.bench.undo()

    def repair(self, level: levels.Level = "safe", progress: Progress | None = None) -> None:
        """Applies what the level admits until nothing is left: one repair uncovers the next."""
        levels.check_level(level)
        done, futile = 0, list[Op]()
        while due := [
            finding
            for finding in self.bench.findings
            if levels.admits(level, finding, self.bench.rules) and finding.op not in futile
        ]:
            if progress:
                progress(done, done + len(due))
            for finding in levels.next_round(due, len(self.bench.table.names)):
                done += 1
                if not self.bench.apply(finding).patch:
                    futile.append(finding.op)

    def note(self, *notes: str) -> None:
        self.notes += [note for note in dict.fromkeys(notes) if note not in self.notes]

    @property
    def table(self) -> Table:
        """The table as it stands, with any row of units or totals back in its place."""
        return self.document.with_non_data_rows(self.bench.table)

    @property
    def cells_changed(self) -> int:
        return cells_changed(self.bench).total()

    @property
    def rows_removed(self) -> int:
        return len(self.document.body) - len(self.bench.table)

    @property
    def recipe(self) -> Recipe:
        table = self.document.body
        return Recipe(
            read=self._settings,
            table=table.digest,
            columns={name: content_of(column) for name, column in table.columns.items()},
            ops=tuple(self.bench.recipe),
        )

    def changes(self) -> pl.DataFrame:
        """The change log, with the columns step, row, column, old, new and repair."""
        return change_log(self.document, self.repairs)

    def frame(self) -> Any:
        """The table as it stands: a pandas frame if it came as one, else a Polars frame."""
        frame, notes = frame_like(self._source, self.document, self.table)
        self.note(*notes)
        return frame

    def report(self) -> str:
        """One HTML page that needs no other file."""
        name = self.path.name if self.path else "data frame"
        notes = [*self.notes, *self.broken_keys()]
        return render_report(name, self.document, self.bench, self.findings, notes)

    def save(self, output: str | os.PathLike[str], recipe: bool = True) -> list[Path]:
        """Writes the table, and beside it the recipe, the change log and the report; or nothing.

        Returns their paths in that order.
        """
        outputs, document = Outputs.beside(Path(output), [self.path]), self.document
        with outputs.drafts(recipe) as drafts:
            self.note(*write_document(document, self.table, drafts[outputs.table]))
            self.note(*write_change_log(self.changes(), drafts[outputs.changes], document.has_bom))
            if recipe:
                drafts[outputs.recipe].write_text(self.recipe.to_json(), "utf-8")
            drafts[outputs.report].write_text(self.report(), "utf-8", errors="replace")
        return list(drafts)

    def _open(self, finding: Finding) -> Finding:
        if finding not in self.bench.findings:
            raise ScrubgymError("that finding is out of date; take one from `findings` again")
        return finding

    def _part(self, finding: Finding, only: Collection[Cell] | None) -> Finding:
        if only is None:
            return self._open(finding)
        table, texts = self.bench.table, {only} if isinstance(only, str) else set(only)
        return sparing(finding, table, other_texts(self._open(finding), table, texts)) or finding
