"""Folders of real tables, their splits, and the tidying that comes before any injection."""

import logging
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from random import Random

import numpy as np

from scrubgym.errors import ScrubgymError
from scrubgym.files import read_table
from scrubgym.seeds import SPLITS, Split, derive
from scrubgym.sql import sql_names
from scrubgym.table import Cell, Column, Table
from scrubgym.truth.mining import MinedTable, mine

_MOST_ROWS = 20_000
_TABLES_KEPT = 256
_TEST_SHARE = 0.25
_SUFFIXES = frozenset(
    {".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson", ".parquet", ".pq"}
    | {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".feather", ".arrow", ".gz"}
)
"""Those of tables, some of which the reader refuses with a reason. Other files are ignored."""
# Part of the tasks' definition, and so apart from what the cleaner takes for a null.
_NULL_TOKENS = re.compile(r"(?i:#?n/a|n\.a\.|<na>|[(<]?null[)>]?|\\n)|NaN|nan|NAN|")
_DOUBTFUL_TOKENS = re.compile(r"(?i)na|none|nil|missing|unknown|[-–—?.*]+")


class TableFile:
    """A file of a corpus. It is read and mined when first needed, and the results are cached."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.stem

    @property
    def table(self) -> Table:
        """The tidy table. Raises `ScrubgymError` if the file cannot be read."""
        return _read(self.path, self._stamp)

    @property
    def mined(self) -> MinedTable:
        return _mine(self.path, self._stamp)

    @cached_property
    def _stamp(self) -> tuple[int, int]:
        """Changes with the file, so that a task made later does not see a stale table."""
        if not self.path.exists():
            return 0, 0
        status = self.path.stat()
        return status.st_mtime_ns, status.st_size

    @cached_property
    def digest(self) -> str | ScrubgymError:
        """A hash of the tidy table, whatever the file's format; or why it cannot be read."""
        try:
            return self.table.digest
        except ScrubgymError as error:
            return error


@lru_cache(maxsize=_TABLES_KEPT)
def _read(path: Path, _stamp: tuple[int, int]) -> Table:
    table = read_table(path)[0]
    if len(table) > _MOST_ROWS:
        table = table.take(np.arange(_MOST_ROWS))
    return tidy(table)


@lru_cache(maxsize=_TABLES_KEPT)
def _mine(path: Path, stamp: tuple[int, int]) -> MinedTable:
    return mine(_read(path, stamp))


class Corpus:
    """A folder of tables. `train/` and `test/` are its splits, or else a hash of each table is."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise ScrubgymError(f"the corpus {folder} is not a folder")
        self.folder = folder
        self._reported: set[TableFile] = set()
        subfolders = {path.name.lower(): path for path in _listing(folder) if path.is_dir()}
        self.is_flat = subfolders.keys().isdisjoint(SPLITS)
        if self.is_flat:
            self._files = dict.fromkeys(SPLITS, _table_files(folder))
        else:
            self._files = {s: _table_files(subfolders.get(s, folder / s)) for s in SPLITS}
        if not any(self._files.values()):
            place = "in it" if self.is_flat else "in its train/ or test/"
            cause = f"no file {place} is CSV, Excel, Parquet or JSON"
            if subfolders.keys() - set(SPLITS):
                cause += ", and other subfolders are not read"
            raise ScrubgymError(f"the corpus {folder} holds no table: {cause}")

    @property
    def paths(self) -> list[Path]:
        """Of every file that may be a table, readable or not."""
        return list(dict.fromkeys(file.path for files in self._files.values() for file in files))

    def tables(self, split: Split, rng: Random | None = None) -> Iterator[TableFile]:
        """The readable tables of a split, by name or else shuffled for a draw.

        Each is read in its turn. A draw warns, once, of a file that cannot be read.
        """
        files = self._files[split]
        for file in rng.sample(files, len(files)) if rng else files:
            if isinstance(file.digest, str):
                if self._belongs(file.digest, split):
                    yield file
            elif rng and file not in self._reported:
                self._reported.add(file)
                logging.getLogger("scrubgym").warning("warning: passed over: %s", file.digest)

    def unreadable(self, split: Split) -> dict[str, str]:
        """By file name, why a file that may belong to the split is passed over."""
        files = self._files[split]
        return {f.path.name: str(f.digest) for f in files if not isinstance(f.digest, str)}

    def why_none(self, split: Split, need: str) -> ScrubgymError:
        """The error for a split in which no table meets a task's need."""
        if count := sum(1 for _ in self.tables(split)):
            cause = f"none of its {count} can pose this task, which needs {need}"
        elif self.is_flat:
            cause = "no table's hash falls in it; add tables, or sort them into train/ and test/"
        else:
            cause = f"{self.folder / split} holds no readable table of its own"
        if unreadable := self.unreadable(split):
            cause += f" ({len(unreadable)} unreadable: {next(iter(unreadable.values()))})"
        return ScrubgymError(f"the corpus {self.folder} has no table for {split}: {cause}")

    def _belongs(self, digest: str, split: Split) -> bool:
        if self.is_flat:
            return (derive("split", digest) % 100 < 100 * _TEST_SHARE) == (split == "test")
        return split == "test" or all(file.digest != digest for file in self._files["test"])


def _listing(folder: Path) -> list[Path]:
    """Without hidden files and the lock files of spreadsheets, which are not the user's tables."""
    try:
        paths = sorted(folder.iterdir()) if folder.is_dir() else []
    except OSError as error:
        raise ScrubgymError(f"cannot read {folder}: {error.strerror}") from None
    return [path for path in paths if not path.name.startswith((".", "~$"))]


def _table_files(folder: Path) -> list[TableFile]:
    paths = _listing(folder)
    return [TableFile(p) for p in paths if p.suffix.lower() in _SUFFIXES and not p.is_dir()]


def tidy(table: Table) -> Table:
    """Without its own padding, null tokens and spellings that differ only in case, which an agent
    could not tell from an incident; and under the column names that SQL knows."""
    columns = map(_tidy_column, table.columns.values())
    return Table.of(dict(zip(sql_names(table.names).values(), columns, strict=True)))


def _tidy_column(column: Column) -> Column:
    column = Column(column.values, column.codes).map(lambda value: " ".join(value.split()))
    words = {value for value in column.values if not re.search("[0-9]", value)}
    gaps = set(filter(_NULL_TOKENS.fullmatch, words))
    doubtful = set(filter(_DOUBTFUL_TOKENS.fullmatch, words - gaps))
    if len(words) < len(column.values) and words == gaps | doubtful:
        gaps = words
    elif any(len(word) > 3 for word in words - gaps):
        # Among short codes these may be a country or a grade; `None` and `Unknown` may be labels.
        gaps |= {word for word in doubtful if word in ("NA", "na") or not word.isalpha()}
    commonest: dict[str, str] = {}
    for code in np.argsort(-column.counts, kind="stable").tolist():
        commonest.setdefault(column.values[code].lower(), column.values[code])

    def tidied(value: str) -> Cell:
        if value in gaps:
            return None
        return commonest[value.lower()] if len(value) > 2 else value

    return column.map(tidied)
