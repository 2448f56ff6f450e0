"""Rows in which a column that is put together from others is empty, or differs from them."""

from collections.abc import Iterator
from functools import reduce
from operator import add

import numpy as np

from scrubgym.detect.across.memory import per_part
from scrubgym.detect.across.mismatches import Judge
from scrubgym.detect.across.omissions import accidental
from scrubgym.detect.across.proposals import Proposals, findings
from scrubgym.detect.across.templates import Template, templates
from scrubgym.detect.finding import Finding, Kind
from scrubgym.table import Rules, Table
from scrubgym.table.nulls import missing


def composites(table: Table, rules: Rules) -> Iterator[Finding]:
    for template in templates(table):
        names = (template.column, *template.fields)
        yield from _findings(table, names, template, tuple(accidental(table, n) for n in names))


@per_part
def _findings(part: Table, template: Template, accidents: tuple[float, ...]) -> list[Finding]:
    cells = [
        np.where(missing(column), "", np.array([*column.values, ""], dtype=object)[column.codes])
        for column in part.columns.values()
    ]
    whole, *fields = cells
    holds = whole == reduce(add, map(add, template.literals, [*fields, ""]))
    complete = np.all([texts != "" for texts in cells], axis=0)
    judge = Judge(part, template, set(whole[holds & complete]))
    rows = np.flatnonzero(~holds | ~complete).tolist()
    repairs = {row: repair for row in rows if (repair := judge(*(texts[row] for texts in cells)))}
    slips = [r.column for row, r in repairs.items() if complete[row] and (r.chance or 0) > 0.5]
    # Where a row does not say whose slip it is, the column that made the others made this one.
    sloppy = (slips.count(template.column) + 1) / (len(slips) + 2) * 0.95
    undecided = sum(repair.chance is None for repair in repairs.values())
    law = float(
        (np.count_nonzero(holds & complete) + len(slips) + undecided) / (complete.sum() + 0.5)
    )
    found: list[Finding] = []
    for name, texts, accident in zip(part.names, cells, accidents, strict=True):
        by = tuple(other for other in part.names if other != name)
        reason = str(template) if name == template.column else f"as in {template.column}"
        for kind, empty in ((Kind.DERIVABLE, True), (Kind.DEPENDENCY, False)):
            own = {i: r for i, r in repairs.items() if r.column == name and empty != bool(texts[i])}
            at, new = np.array(list(own), dtype=int), [repair.new for repair in own.values()]
            chance = np.array([repair.chance or sloppy for repair in own.values()]) * law
            offer = Proposals(name, by, at, new, chance * (accident if empty else 1), 0 * at)
            found += findings(part, kind, offer, reason)
    return found
