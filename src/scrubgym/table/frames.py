"""Between columns and Polars series of text."""

import numpy as np
import polars as pl

from scrubgym.table.column import NULL, Column


def from_series(cells: pl.Series) -> Column:
    distinct = cells.drop_nulls().unique(maintain_order=True)
    if len(distinct) == len(cells):  # A key, for which the encoding below is slowest.
        return Column(tuple(distinct.to_list()), np.arange(len(cells), dtype=np.int32))
    codes = cells.cast(pl.Enum(distinct)).to_physical().cast(pl.Int32).fill_null(NULL)
    return Column(tuple(distinct.to_list()), codes.to_numpy())


def to_series(name: str, column: Column) -> pl.Series:
    return pl.Series(name, [*column.values, None], dtype=pl.String).gather(column.codes)
