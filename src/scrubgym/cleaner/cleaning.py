"""One table on its way from a user's file or frame to its repaired copy."""

import os
import sys
from collections.abc import Callable, Collection
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import polars as pl
from pydantic import ValidationError

from scrubgym.cleaner import levels
from scrubgym.cleaner.changes import change_log
from scrubgym.cleaner.declared import RulesSource, load_rules
from scrubgym.cleaner.outputs import Outputs
from scrubgym.cleaner.recipe import Recipe, content_of
from scrubgym.cleaner.replay import replay
from scrubgym.detect import Finding
from scrubgym.errors import ScrubgymError, explain
from scrubgym.files import ReadSettings
from scrubgym.files.atomic import atomic_path
from scrubgym.files.document import Document
from scrubgym.files.formats import formula_like, read_document, write_document
from scrubgym.files.typed import from_polars, to_polars
from scrubgym.table import Cell
from scrubgym.workbench import Workbench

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
        try:
            self._settings = ReadSettings(**read)
        except ValidationError as error:
            raise ScrubgymError(explain(error).replace("Value error, ", "")) from None
        self._source = source
        self.path = Path(source) if isinstance(source, str | os.PathLike) else None
        self.document = _open(source, self._settings)
        self.notes = list(self.document.notes)
        """What was left out or assumed in reading, and what gave way in writing."""
        table = self.document.table
        table.require(*declared.columns, *(name for key in declared.keys for name in key))
        kept = {keep} if isinstance(keep, str) else set(keep)
        # A repeated header protects every column that bears it.
        kept |= {n for n, h in zip(table.names, self.document.headers, strict=True) if h in kept}
        self.bench = Workbench(table, declared, BRIEF, kept | self.document.opaque)

    @classmethod
    def replayed(
        cls, recipe: Recipe, source: Any, *, keep: Collection[str] = (), **read: Any
    ) -> "Cleaning":
        """The source after the recipe's ops. The repairs of the columns in `keep` are skipped."""
        cleaning = cls(source, **recipe.read.model_dump() | read)
        cleaning.note(*replay(recipe, cleaning.bench, keep))
        return cleaning

    @property
    def findings(self) -> list[Finding]:
        """What is still open, the surest first. The list changes with each decision."""
        return self.bench.findings

    def accept(self, finding: Finding, spare: Collection[Cell] = ()) -> None:
        self.bench.apply(self._open(finding), spare)

    def reject(self, finding: Finding) -> None:
        self.bench.reject(self._open(finding))

    def undo(self) -> None:
        self.bench.undo()

    def repair(self, level: levels.Level = "safe", progress: Progress | None = None) -> None:
        """Applies what the level admits until nothing is left: one repair uncovers the next."""
        levels.check_level(level)
        done, rules = 0, self.bench.rules
        while due := list(levels.next_round(level, self.findings, rules)):
            if progress:
                progress(done, done + sum(levels.admits(level, f, rules) for f in self.findings))
            for finding in due:
                if not self.bench.apply(finding).patch:
                    raise RuntimeError(f"a {finding.kind} finding's op changes nothing")
            done += len(due)

    def note(self, *notes: str) -> None:
        self.notes += [note for note in dict.fromkeys(notes) if note not in self.notes]

    @property
    def recipe(self) -> Recipe:
        table = self.document.table
        return Recipe(
            read=self._settings,
            table=table.digest,
            columns={name: content_of(column) for name, column in table.columns.items()},
            ops=tuple(self.bench.recipe),
        )

    def changes(self) -> pl.DataFrame:
        """The change log, with the columns step, row, column, old, new and repair."""
        return change_log(self.document, self.bench.applied)

    def frame(self) -> Any:
        """The table as it stands: a pandas frame if it came as one, else a Polars frame."""
        if _is_pandas(self._source):
            from scrubgym.files.pandas_frames import to_pandas

            frame, notes = to_pandas(self._source, self.document, self.bench.table)
        else:
            frame, notes = to_polars(self.document, self.bench.table)
        self.note(*notes)
        return frame

    def report(self) -> str:
        """One HTML page that needs no other file."""
        from scrubgym.cleaner.report import render_report

        name = self.path.name if self.path else "data frame"
        return render_report(name, self.document, self.bench, self.notes)

    def save(self, output: str | os.PathLike[str], recipe: bool = True) -> list[Path]:
        """Writes the table, and beside it the recipe, the change log and the report; or nothing.

        Returns their paths in that order.
        """
        outputs = Outputs.beside(Path(output), [self.path])
        paths = [path for path in outputs if recipe or path != outputs.recipe]
        try:
            with ExitStack() as stack:
                drafts = {path: stack.enter_context(atomic_path(path)) for path in paths}
                self.note(*write_document(self.document, self.bench.table, drafts[outputs.table]))
                self._write_changes(drafts[outputs.changes])
                if recipe:
                    drafts[outputs.recipe].write_text(self.recipe.to_json(), "utf-8")
                drafts[outputs.report].write_text(self.report(), "utf-8", errors="replace")
        except OSError as error:
            raise ScrubgymError(f"cannot write {output}: {error.strerror or error}") from None
        return paths

    def _write_changes(self, path: Path) -> None:
        changes = self.changes()
        with path.open("wb") as file:
            changes.write_csv(file, include_bom=self.document.marked)
        if any(len(formula_like(changes[part])) for part in ("column", "old", "new")):
            self.note("a spreadsheet may run some cells of the change log as formulas")

    def _open(self, finding: Finding) -> Finding:
        if finding not in self.findings:
            raise ScrubgymError("that finding is out of date; take one from `findings` again")
        return finding


def _is_pandas(source: object) -> bool:
    return "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame)


def _open(source: Any, settings: ReadSettings) -> Document:
    if isinstance(source, str | os.PathLike):
        return read_document(source, settings)
    if isinstance(source, pl.DataFrame):
        return from_polars(source)
    if _is_pandas(source):
        from scrubgym.files.pandas_frames import from_pandas

        return from_pandas(source)
    kind = type(source).__name__
    raise ScrubgymError(f"cannot clean a {kind}: give a path, or a Polars or pandas DataFrame")
