"""Reads a real dirty table beside its clean version."""

from dataclasses import replace
from pathlib import Path

from scrubgym.errors import ScrubgymError
from scrubgym.files import read_table
from scrubgym.table import Table


def load_pair(folder: Path) -> tuple[Table, Table]:
    """The folder's dirty table, and its clean one under the dirty table's column names."""
    if missing := [name for name in ("dirty.csv", "clean.csv") if not (folder / name).is_file()]:
        raise ScrubgymError(f"{folder} is not a pair: it has no {' and no '.join(missing)}")
    dirty, clean = (
        read_table(folder / f"{n}.csv", non_data_rows=True)[0] for n in ("dirty", "clean")
    )
    # Headers often differ between the two files; the same ones in another order are no accident.
    if len(dirty.names) == len(clean.names) and set(dirty.names) != set(clean.names):
        columns = dict(zip(dirty.names, clean.columns.values(), strict=True))
    else:
        columns = {name: clean[name] for name in dirty.names if name in clean.columns}
    if len(dirty) != len(clean) or len(columns) < min(len(dirty.names), len(clean.names)):
        shapes = [f"{len(table)} rows x {len(table.names)} columns" for table in (dirty, clean)]
        raise ScrubgymError(
            f"{folder}: the shapes disagree: dirty.csv has {shapes[0]}, clean.csv has {shapes[1]}"
        )
    return dirty, replace(dirty, columns=columns)
