"""The score of `records`. It is blind to letter case, so success does not rest on it."""

from statistics import fmean

from scrubgym.table import Column, Table
from scrubgym.table.numbers import plain_number
from scrubgym.table.scalars import to_records
from scrubgym.table.schema import NUMERIC


def likeness(clean: Table, table: Table) -> float:
    """0.7 of the cell accuracy and 0.3 of the share of numeric fields that hold numbers."""
    wanted = dict(zip(clean.ids.tolist(), to_records(clean), strict=True))
    alike = [
        str(value).strip().lower() == str(wanted[row][name]).strip().lower()
        for row, record in zip(table.ids.tolist(), to_records(table), strict=True)
        if row in wanted
        for name, value in record.items()
    ]
    shorter, longer = sorted((len(clean), len(table)))
    typed = [_numeric(table[name]) for name, c in clean.columns.items() if c.tag in NUMERIC]
    return round(0.7 * fmean(alike) * shorter / longer + 0.3 * fmean(typed), 4)


def _numeric(column: Column) -> bool:
    return column.tag in NUMERIC and None not in map(plain_number, column.values)
