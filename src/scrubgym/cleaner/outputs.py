"""The files that a cleaning writes, named so that none replaces a file that is not its own."""

import html
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from scrubgym.errors import ScrubgymError
from scrubgym.files.atomic import atomic_path, is_stream
from scrubgym.files.formats import check_writable, output_suffix, split_name

_ENDINGS = ("recipe.json", "changes.csv", "report.html")
_RECIPE = re.compile(r'"format"\s*:\s*"scrubgym-recipe"')
_LOG = re.compile(r"\A\ufeff?step,row,column,old,new,repair\b")
_REPORT = re.compile(
    r'(?:<meta name="scrubgym-output" content="(?P<ending>[^"]*)">\s*)?'
    r"<title>(?P<source>[^<]*) · cleaning report</title>"
)
_HEAD_BYTES = 4096


class Outputs(NamedTuple):
    table: Path
    recipe: Path
    changes: Path
    report: Path

    @classmethod
    def beside(
        cls,
        table: Path,
        inputs: Iterable[Path | None] = (),
        named: bool = True,
        recipe: bool = True,
    ) -> "Outputs":
        """The files that go with an output. The first of `inputs` is the one that is cleaned.

        They are `NAME.recipe.json` and so on or, if those belong to something else, they keep the
        output's ending: `NAME.xlsx.recipe.json`. Raises if the output is an input, cannot be
        written, or was not `named` by the user and is not this input's from an earlier run.
        `recipe` says whether one is to be written.
        """
        _check_place(table)
        given = [*inputs]
        source = given[0].name if given and given[0] else "data frame"
        present = [path for path in given if path and path.exists()]
        if _is_one_of(table, present):
            raise ScrubgymError(f"cannot write {table}: it is an input; give another name")
        short, long = (
            cls(table, *(table.with_name(f"{stem}.{ending}") for ending in _ENDINGS))
            for stem in (split_name(table)[0], table.name)
        )
        if is_stream(table):
            return short
        for outputs in (long, short) if long.report.exists() else (short, long):
            written = outputs[1:] if recipe else outputs[2:]
            if outputs._are_free(source) and not any(_is_one_of(p, present) for p in written):
                if not named and table.exists() and not outputs._came_from(source):
                    raise ScrubgymError(
                        f"cannot write {table}: it exists, and was not made from {source}; "
                        "to replace it, name it with -o"
                    )
                return outputs
        taken = next(path for path in long[1:] if path.exists())
        raise ScrubgymError(f"cannot write {taken}: it belongs to something else; give another -o")

    @property
    def ending(self) -> str:
        return split_name(self.table)[1]

    def _are_free(self, source: str) -> bool:
        """Whether each side file is absent, or was written with this output by an earlier run."""
        marks = zip(self[1:], (_RECIPE, _LOG, _REPORT), strict=True)
        found = {path: mark.search(_head(path)) for path, mark in marks if path.exists()}
        if not all(found.values()):
            return False
        report = found.get(self.report)
        if report and report["ending"] is not None:
            return html.unescape(report["ending"]) == self.ending
        return not found or self.table.exists() or bool(report and self._came_from(source))

    def _came_from(self, source: str) -> bool:
        if report := _REPORT.search(_head(self.report)):
            # A name that is not valid text is written to the page with question marks.
            return html.unescape(report["source"]) == source.encode(errors="replace").decode()
        return self.recipe.exists() or self.changes.exists()

    @contextmanager
    def drafts(self, recipe: bool, sources: Sequence[Path]) -> Iterator[dict[Path, Path]]:
        """Where to write each. All are whole before any takes its name, and the table is last.

        None is more readable to others than any of `sources`. Nothing goes beside a stream.
        """
        paths = [path for path in self if recipe or path != self.recipe]
        if is_stream(self.table):
            paths = [self.table]
        with ExitStack() as stack:
            drafts = {path: stack.enter_context(atomic_path(path, sources)) for path in paths}
            try:
                yield drafts
            except OSError as error:
                cause = error.strerror or error
                raise ScrubgymError(f"cannot write {self.table}: {cause}") from None


def _check_place(table: Path) -> None:
    if table.is_dir() or not table.name:
        raise ScrubgymError(f"cannot write {table}: it is a folder; name a file in it")
    check_writable(table)
    if not table.parent.is_dir():
        raise ScrubgymError(f"cannot write {table}: there is no folder {table.parent}")
    if not (is_stream(table) or os.access(table.parent, os.W_OK)):
        raise ScrubgymError(f"cannot write {table}: its folder is not writable")


def _is_one_of(path: Path, others: Iterable[Path]) -> bool:
    return path.exists() and any(map(path.samefile, others))


def _head(path: Path) -> str:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return ""
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES).decode(errors="replace")


def default_output(source: Path) -> Path:
    """`NAME.clean.EXT` beside the input."""
    if is_stream(source):
        raise ScrubgymError(f"{source} is a pipe or a device; name the output with -o")
    return source.parent / f"{split_name(source)[0]}.clean{output_suffix(source)}"
