"""The files that a cleaning writes."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from scrubgym.errors import ScrubgymError
from scrubgym.files.atomic import atomic_path
from scrubgym.files.formats import check_writable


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

    @contextmanager
    def drafts(self, recipe: bool) -> Iterator[dict[Path, Path]]:
        """Where to write each. All are whole before any takes its name, and the table is last."""
        paths = [path for path in self if recipe or path != self.recipe]
        try:
            with ExitStack() as stack:
                yield {path: stack.enter_context(atomic_path(path)) for path in paths}
        except OSError as error:
            raise ScrubgymError(f"cannot write {self.table}: {error.strerror or error}") from None


def default_output(source: Path) -> Path:
    suffix = ".xlsx" if source.suffix.lower() == ".xlsm" else source.suffix
    return source.parent / f"{source.stem}.clean{suffix}"
