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

ROWS_HELP = (
    "rows 7; rows 10-20; rows age < 0 or name is null; rows city in ('Rome', 'Oslo'); "
    "rows city contains 'york'; rows contains 'york' (in any column, in any case). "
    "Put a column name with spaces in double quotes. End with `after ROW` for the next page."
)

_LISTED = 4
_FOOTER_CHARS = 40
_AFTER = re.compile(r"(?<!\S)after ([0-9]{1,18})$")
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
    rows = _listing(table, table.positions(finding.rows), RESULT_CHARS - len(head))
    return "\n".join([head, *rows])


def page(table: Table, request: str) -> str:
    """The rows that `rows` asks for, and how to ask for the next ones if they do not all fit."""
    selector, after = request, -1
    if match := _AFTER.search(request):
        selector, after = request[: match.start()].strip(), int(match[1])
    positions = select(table, selector) if selector else np.arange(len(table))
    positions = positions[np.argsort(table.ids[positions], kind="stable")]
    positions = positions[table.ids[positions] > after]
    lines = _listing(table, positions, RESULT_CHARS - _FOOTER_CHARS)
    if (shown := len(lines) - 1) < len(positions):
        lines[-1] = cut(lines[-1], RESULT_CHARS - _FOOTER_CHARS - len(lines[0]))
        lines.append(f"for more, end with: after {table.ids[positions[shown - 1]]}")
    return "\n".join(lines)


def select(table: Table, selector: str) -> Indices:
    """The positions of the rows that an id, a range of ids or a condition picks."""
    if not (match := _RANGE.fullmatch(selector)):
        return np.flatnonzero(parse_condition(selector)(table))
    if match[2] is None:
        return table.positions([int(match[1])])
    return np.flatnonzero((table.ids >= int(match[1])) & (table.ids <= int(match[2])))


def _listing(table: Table, positions: Indices, room: int) -> list[str]:
    """A line with the ids of the first few rows, then as many in full as there is room for."""
    ids = ", ".join(map(str, table.ids[positions[:8]].tolist())) + ", …" * (len(positions) > 8)
    lines = [f"{counted(len(positions), 'row')}: {ids}".rstrip(": ")]
    for position in positions[:8].tolist():
        cells = "|".join(quote(cell, 30).strip('"') for cell in table.row(position).values())
        line = f"{table.ids[position]}: {cells}"
        if len(lines) > 1 and sum(map(len, lines)) + len(lines) + len(line) > room:
            break
        lines.append(line)
    return lines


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
