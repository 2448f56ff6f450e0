"""The files that a cleaning writes."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from scrubgym.errors import ScrubgymError
from scrubgym.files.atomic import atomic_path
from scrubgym.files.delimited_output import formula_like
from scrubgym.files.formats import check_writable, write_document

if TYPE_CHECKING:
    from scrubgym.cleaner.cleaning import Cleaning


class Outputs(NamedTuple):
    table: Path
    recipe: Path
    changes: Path
    report: Path

    @classmethod
    def beside(cls, table: Path, inputs: Iterable[Path | None] = ()) -> "Outputs":
        """The files that go with this output. Raises if one is an input or cannot be written."""
        if table.is_dir() or not table.name:
            raise ScrubgymError(f"cannot write {table}: it is a folder; name a file in it")
        check_writable(table)
        if not table.parent.is_dir():
            raise ScrubgymError(f"cannot write {table}: there is no folder {table.parent}")
        if not os.access(table.parent, os.W_OK):
            raise ScrubgymError(f"cannot write {table}: its folder is not writable")
        endings = ("recipe.json", "changes.csv", "report.html")
        outputs = cls(table, *(table.with_name(f"{table.stem}.{end}") for end in endings))
        for source in inputs:
            for path in outputs:
                if source and source.exists() and path.exists() and path.samefile(source):
                    raise ScrubgymError(f"cannot write {path}: it is an input; give another name")
        return outputs


def write_outputs(cleaning: "Cleaning", table: Path, recipe: bool) -> list[Path]:
    """Every file is complete before the first takes its name, and the table takes its name last."""
    outputs = Outputs.beside(table, [cleaning.path])
    paths = [path for path in outputs if recipe or path != outputs.recipe]
    changes = cleaning.changes()
    try:
        with ExitStack() as stack:
            drafts = {path: stack.enter_context(atomic_path(path)) for path in paths}
            cleaning.note(*write_document(cleaning.document, cleaning.table, drafts[table]))
            with drafts[outputs.changes].open("wb") as file:
                changes.write_csv(file, include_bom=cleaning.document.marked)
            if any(len(formula_like(changes[part])) for part in ("column", "old", "new")):
                cleaning.note("a spreadsheet may run some cells of the change log as formulas")
            if recipe:
                drafts[outputs.recipe].write_text(cleaning.recipe.to_json(), "utf-8")
            drafts[outputs.report].write_text(cleaning.report(), "utf-8", errors="replace")
    except OSError as error:
        raise ScrubgymError(f"cannot write {table}: {error.strerror or error}") from None
    return paths


def default_output(source: Path) -> Path:
    suffix = ".xlsx" if source.suffix.lower() == ".xlsm" else source.suffix
    return source.parent / f"{source.stem}.clean{suffix}"
