"""Where a cleaning's files go."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from scrubgym.errors import ScrubgymError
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


def default_output(source: Path) -> Path:
    suffix = ".xlsx" if source.suffix.lower() == ".xlsm" else source.suffix
    return source.parent / f"{source.stem}.clean{suffix}"
