"""From proposed changes of single values to a few findings per column."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import wraps
from typing import NamedTuple

import numpy as np

from scrubgym.detect.finding import SURE, Change, Detector, Finding, Kind
from scrubgym.ops import Op, ValueOp
from scrubgym.ops.cells import Replace
from scrubgym.table import Cell, Column, ColumnRule, Rules, Table, per_column

OFFERED = 0.15
"""A change that is less likely than this to be right is not worth anyone's look."""

_CHANGES_LISTED = 300
_MOST_SPARED = 8


class Fix(NamedTuple):
    """One distinct value, and what it should be."""

    old: str
    new: Cell
    confidence: float
    reason: str = ""
    lossless: bool = False
    rule: ValueOp | None = None
    """An op, for any column, that makes this change and also fits values not yet seen."""


Examine = Callable[[Column, ColumnRule], Iterable[Fix]]


def each_column(kind: Kind) -> Callable[[Examine], Detector]:
    """Makes a detector of a function of one column, which then runs once per state of a column."""

    def detector(examine: Examine) -> Detector:
        @per_column
        def remembered(_: Column) -> dict[str, tuple[ColumnRule, list[Finding]]]:
            return {}

        @wraps(examine)
        def detect(table: Table, rules: Rules) -> Iterator[Finding]:
            for name, column in table.columns.items():
                memory, rule = remembered(column), rules.of(name)
                if name not in memory or (memory[name][0] is not rule and memory[name][0] != rule):
                    fixes = examine(column, rule) if column.values else ()
                    memory[name] = rule, grouped(kind, name, column, rule, fixes)
                if memory[name][1]:
                    yield from placed(memory[name][1], table)

        return detect

    return detector


def grouped(
    kind: Kind, name: str, column: Column, rule: ColumnRule, fixes: Iterable[Fix]
) -> list[Finding]:
    """One finding per band of confidence, with positions for rows until it is `placed`.

    All that is sure forms one band: a fault is evidence for the others like it, and that evidence
    would be gone if the surest were repaired first.
    """
    groups: dict[object, list[Fix]] = {}
    for fix in fixes:
        if fix.confidence >= OFFERED and fix.old != fix.new and fix.old not in (rule.allowed or ()):
            band = (fix.confidence >= SURE) + (fix.confidence >= 0.5)
            groups.setdefault((band, fix.lossless, fix.reason, id(fix.rule)), []).append(fix)
    return [_finding(kind, name, column, group) for group in groups.values()]


def placed(findings: Iterable[Finding], table: Table) -> Iterator[Finding]:
    """The findings of `grouped`, with the ids that their rows have in this table."""
    if len(table) and table.ids[-1] == len(table) - 1:
        return iter(findings)
    return (replace(finding, rows=table.ids[finding.rows]) for finding in findings)


def _finding(kind: Kind, name: str, column: Column, fixes: list[Fix]) -> Finding:
    index, counts = column.index, column.counts

    def cells(value: Cell) -> int:
        return int(counts[index[value]]) if value in index else 0

    changes = [Change(fix.old, fix.new, cells(fix.old), cells(fix.new)) for fix in fixes]
    right = sum(fix.confidence * change.cells for fix, change in zip(fixes, changes, strict=True))
    mapping = {fix.old: fix.new for fix in fixes}
    rows = np.flatnonzero(column.holds(mapping))
    return Finding(
        kind=kind,
        columns=(name,),
        rows=rows,
        op=_op(name, column, mapping, fixes[0].rule),
        confidence=round(right / len(rows), 4),
        changes=tuple(sorted(changes, key=lambda change: -change.cells)[:_CHANGES_LISTED]),
        reason=fixes[0].reason,
        lossless=fixes[0].lossless,
    )


def _op(name: str, column: Column, mapping: dict[str, Cell], rule: ValueOp | None) -> Op:
    """The rule, if it makes just these changes once a few values are spared; else the mapping."""
    if rule and (spared := _overreach(rule, column, mapping)) is not None:
        return rule.model_copy(update={"column": name, "spare": spared})
    return Replace.model_construct(column=name, mapping=mapping)


def _overreach(rule: ValueOp, column: Column, mapping: dict[str, Cell]) -> tuple[str, ...] | None:
    spared = []
    for value in column.values:
        try:
            new = rule.rewrite(value)
        except ValueError:
            new = value
        if new != mapping.get(value, value):
            spared.append(value)
            if value in mapping or len(spared) > _MOST_SPARED:
                return None
    return tuple(spared)
