"""The screen for columns that are put together from others: `location` is `(lat, lon)`."""

import re
from collections import Counter
from typing import NamedTuple

from scrubgym.detect.across.equations import notation
from scrubgym.detect.across.memory import per_part
from scrubgym.detect.across.sample import neighbours, shuffled
from scrubgym.table import Cell, Column, Table, per_column, per_pair

_ROWS = 24
_FEWEST = 6
_LONGEST = 300


class Template(NamedTuple):
    """`column` is the cells of `fields`, with one of `literals` before, between and after them."""

    column: str
    fields: tuple[str, ...]
    literals: tuple[str, ...]

    def __str__(self) -> str:
        return "= " + self.render([f"{{{name}}}" for name in self.fields])

    def render(self, cells: list[str]) -> str:
        return "".join(map(str.__add__, self.literals, [*cells, ""]))


def templates(table: Table) -> list[Template]:
    return _templates(table, table.names)


@per_part
def _templates(table: Table) -> list[Template]:
    found = []
    for place, (name, column) in enumerate(table.columns.items()):
        if _is_composite(column):
            others = neighbours(table.names, place)
            if parts := [other for other in others if _within(column, table.columns[other])]:
                found += _template(table, (name, *parts))
    return found


@per_column
def _glimpse(column: Column) -> list[Cell]:
    cells = column.cells_at(shuffled(len(column))[:_ROWS])
    return [cell if cell and len(cell) <= _LONGEST else None for cell in cells]


@per_column
def _is_composite(column: Column) -> bool:
    texts = set(filter(None, _glimpse(column)))
    joined = sum(len(text) > 4 and not text.isalpha() for text in texts)
    return joined >= max(_FEWEST, len(texts) / 2) and not notation(column)


@per_pair
def _within(whole: Column, part: Column) -> bool:
    """Whether the one's text is mostly a piece of the other's."""
    pairs = [(a, b) for a, b in zip(_glimpse(whole), _glimpse(part), strict=True) if a and b]
    inside = [b for a, b in pairs if b in a and b != a]
    return len(inside) >= max(0.55 * len(pairs), _FEWEST) and len(set(inside)) > 1


@per_part
def _template(part: Table) -> list[Template]:
    name, *others = part.names
    seen: Counter[Template] = Counter()
    rows = [row for row in zip(*map(_glimpse, part.columns.values()), strict=True) if all(row)]
    for whole, *cells in rows:
        owner = dict(zip(map(str, cells), others, strict=True))
        longest = "|".join(map(re.escape, sorted(owner, key=len, reverse=True)))
        pieces = re.split(f"({longest})", str(whole))
        seen[Template(name, tuple(map(owner.__getitem__, pieces[1::2])), tuple(pieces[::2]))] += 1
    return [
        template
        for template, count in seen.most_common(1)
        if count >= max(0.5 * len(rows), _FEWEST)
        and len(set(template.fields)) == len(template.fields) > 0
        # Without a mark between them, two fields could not be told apart again.
        and all(template.literals[1:-1])
    ]
