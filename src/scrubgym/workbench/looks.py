"""The answers to the commands that change nothing: `inspect`, `show` and `rows`."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from scrubgym.detect import Finding
from scrubgym.table import Column, ColumnRule, Table
from scrubgym.table.column import Indices
from scrubgym.table.conditions import parse_condition
from scrubgym.table.numbers import numbers, write_number
from scrubgym.wording import counted, cut, quote
from scrubgym.workbench.commands import word
from scrubgym.workbench.view import RESULT_CHARS

_LISTED = 4
_SHAPES_SAMPLED = 2000
_RANGE = re.compile(r"([0-9]{1,18})(?:\s*-\s*([0-9]{1,18}))?")


def profile(name: str, column: Column, rule: ColumnRule) -> str:
    values = numbers(column)
    numeric = values[~np.isnan(values)]
    filled = int(column.counts.sum())
    facts = [column.tag, f"{len(column.values)} distinct", f"{len(column) - filled} null"]
    if 2 * len(numeric) > filled:
        facts.append(f"{write_number(numeric.min())} to {write_number(numeric.max())}")
    ranked = np.argsort(-column.counts, kind="stable").tolist()
    sections = {
        word(name): ", ".join(facts),
        "rule": ", ".join(f"{k} {v}" for k, v in rule.model_dump(exclude_defaults=True).items()),
        "frequent": _tallied(column, ranked[:_LISTED]),
        "rare": _tallied(column, reversed(ranked[_LISTED:][-_LISTED:])),
        "shapes": ", ".join(f"{quote(s, 16)} x{n}" for s, n in _shapes(column).most_common(3)),
    }
    return "\n".join(f"{title}: {cut(text, 110)}" for title, text in sections.items() if text)


def evidence(finding: Finding, table: Table) -> str:
    head = cut(finding.evidence(shown=6), RESULT_CHARS // 2)
    return f"{head}\n{listing(table, table.positions(finding.rows), RESULT_CHARS - len(head))}"


def select(table: Table, selector: str) -> Indices:
    """The positions of the rows that an id, a range of ids or a condition picks."""
    if not (match := _RANGE.fullmatch(selector)):
        return np.flatnonzero(parse_condition(selector)(table))
    if match[2] is None:
        return table.positions([int(match[1])])
    return np.flatnonzero((table.ids >= int(match[1])) & (table.ids <= int(match[2])))


def listing(table: Table, positions: Indices, room: int = RESULT_CHARS) -> str:
    """The ids of the first few rows, and as many of them in full as there is room for."""
    ids = ", ".join(map(str, table.ids[positions[:8]].tolist())) + ", …" * (len(positions) > 8)
    lines = [f"{counted(len(positions), 'row')}: {ids}".rstrip(": ")]
    for position in positions[:8].tolist():
        cells = "|".join(quote(cell, 30).strip('"') for cell in table.row(position).values())
        line = f"{table.ids[position]}: {cells}"
        if len(lines) > 1 and sum(map(len, lines)) + len(lines) + len(line) > room:
            break
        lines.append(line)
    return "\n".join(lines)


def _tallied(column: Column, codes: Iterable[int]) -> str:
    return ", ".join(f"{quote(column.values[code], 20)} x{column.counts[code]}" for code in codes)


def _shapes(column: Column) -> Counter[str]:
    """Counts by outline, in which `Ab-12` is `Aa-99`, over the first distinct values."""
    shapes: Counter[str] = Counter()
    for value, count in zip(column.values[:_SHAPES_SAMPLED], column.counts.tolist(), strict=False):
        outline = "".join(
            "9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c
            for c in value[:40]
        )
        shapes[re.sub("a+", "a", outline)] += count
    return shapes
