"""The repair that a `Schema` prescribes for each breach."""

import math

import numpy as np

from scrubgym.detect.breaches import Breach, BrokenCell, Inspector
from scrubgym.ops import Op, ValueOp
from scrubgym.ops.cast import Cast
from scrubgym.ops.cells import Fill
from scrubgym.ops.dates import FormatDates
from scrubgym.ops.numbers import Clip
from scrubgym.ops.text import AddScheme, ChangeCase
from scrubgym.table import Cell, Column, Patch, Table
from scrubgym.table.numbers import numbers, plain_number, write_number
from scrubgym.table.schema import NUMERIC, FieldRule


def remedy(inspector: Inspector, table: Table, name: str, breach: Breach) -> Patch:
    """Mends one breach throughout a column. Where the true value is lost, it puts a typical one."""
    op = _op(table, name, inspector.schema.columns[name], breach)
    if isinstance(op, ValueOp):  # It reads every value that it is shown, so show it the broken.
        at = inspector.column(table, name).get(breach, table.ids[:0])
        table = Table({name: table[name].take(at)}, table.ids[at], table.next_id)
    return op.run(table).patch


def _op(table: Table, name: str, rule: FieldRule, breach: Breach) -> Op:
    decimals = 0 if rule.type == "integer" else 2
    if breach == Breach.MISSING:
        return Fill(column=name, value=_typical(table[name], rule, decimals))
    if breach == Breach.TYPE:
        return Cast(column=name, to=rule.type, order=rule.date_order)
    if breach == Breach.RANGE:
        return Clip(column=name, min=rule.min, max=rule.max, decimals=decimals)
    if rule.format == "lower" or rule.format == "upper":
        return ChangeCase(column=name, case=rule.format)
    if rule.format == "url":
        return AddScheme(column=name)
    return FormatDates(column=name, order=rule.date_order)


def _typical(column: Column, rule: FieldRule, decimals: int) -> str:
    if rule.type in NUMERIC:
        return write_number(float(numbers(column)[~column.nulls].mean()), decimals)
    return column.values[column.counts.argmax()]


def blockers(inspector: Inspector, table: Table, cell: BrokenCell) -> list[str]:
    """The cells of the same row that this one follows from, and that are themselves broken."""
    formula = inspector.schema.columns[cell.column].formula
    return [
        source
        for source in (formula.sources if formula else ())
        if any(cell.position in at for at in inspector.column(table, source).values())
    ]


def right_value(inspector: Inspector, table: Table, cell: BrokenCell) -> Cell:
    """The value that follows from the table and its rules. None while the cell has `blockers`."""
    rule, row = inspector.schema.columns[cell.column], table.row(cell.position)
    if blockers(inspector, table, cell):
        return None
    if rule.formula:
        return rule.formula.compute(*(row[source] or "" for source in rule.formula.sources))
    if cell.breach == Breach.DUPLICATE:
        return write_number(np.nanmax(numbers(table[cell.column])) + 1)
    if cell.breach == Breach.MISSING:
        return rule.default
    repaired = table.apply(remedy(inspector, table, cell.column, cell.breach))
    return repaired[cell.column][cell.position]


def accepted(inspector: Inspector, table: Table, cell: BrokenCell, offered: str) -> Cell:
    """The text to write if the offered value is right: `4.5` is `4.50`, and any unused id is."""
    rule, right = inspector.schema.columns[cell.column], right_value(inspector, table, cell)
    if rule.type not in NUMERIC or right is None:
        return right if offered == right else None
    if (number := plain_number(offered)) is None:
        return None
    if cell.breach == Breach.DUPLICATE:
        unused = number not in numbers(table[cell.column])
        lawful = number.is_integer() and (rule.min or 0) <= number < 2**53
        return write_number(number) if unused and lawful else None
    # A client that multiplies floats sends 59.970000000000006.
    return right if math.isclose(number, float(right), abs_tol=1e-9) else None
