"""Columns put together from others, as `location` is `(lat, lon)`, and the rows that differ."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA

from scrubgym.detect.cache import per_projection
from scrubgym.detect.candidates import Candidates, Features, Repair, by_row, stacked
from scrubgym.detect.equations import holds_amounts
from scrubgym.detect.finding import Kind
from scrubgym.detect.profile import nearby, profile, shuffled
from scrubgym.table import Cell, Column, Rules, Table, per_column, per_pair
from scrubgym.table.nulls import missing
from scrubgym.table.numbers import plain_number
from scrubgym.table.texts import skeleton_of

_ROWS = 24
_FEWEST = 6
_LONGEST = 300
_MOST_MISMATCHES = 10_000


class Template(NamedTuple):
    """`column` is the cells of `fields`, with one of `literals` before, between and after them."""

    column: str
    fields: tuple[str, ...]
    literals: tuple[str, ...]

    def __str__(self) -> str:
        return "= " + self.render([f"{{{name}}}" for name in self.fields])

    def render(self, cells: Sequence[str]) -> str:
        """The composite text of these cells."""
        return "".join(map(str.__add__, self.literals, [*cells, ""]))

    def piece(self, whole: str, cells: Sequence[str], place: int) -> str | None:
        """What stands for one field in a composite text, where all else is as it should be."""
        if not all((*cells[:place], *cells[place + 1 :])):
            return None
        before, _, after = self.render([*cells[:place], "\0", *cells[place + 1 :]]).partition("\0")
        fits = whole.startswith(before) and whole.endswith(after)
        return whole[len(before) : max(len(whole) - len(after), 0)] if fits else None


def composite(table: Table, rules: Rules) -> Iterator[Candidates]:
    """Where a composite and its fields disagree, each side as the other has it."""
    for template in _templates(table, table.names):
        yield from _candidates(table, (template.column, *template.fields), template)


@per_projection
def _templates(table: Table) -> list[Template]:
    found = []
    for name, column in table.columns.items():
        if _may_be_composite(column):
            others = nearby(table.names, name)
            if parts := [other for other in others if _contains(column, table[other])]:
                found += _template(table, (name, *parts))
    return found


@per_column
def _sample(column: Column) -> list[Cell]:
    cells = column.cells_at(shuffled(len(column))[:_ROWS])
    return [cell if cell and len(cell) <= _LONGEST else None for cell in cells]


@per_column
def _may_be_composite(column: Column) -> bool:
    texts = set(filter(None, _sample(column)))
    joined = sum(len(text) > 4 and not text.isalpha() for text in texts)
    return joined >= max(_FEWEST, len(texts) / 2) and not holds_amounts(column)


@per_pair
def _contains(whole: Column, part: Column) -> bool:
    """Whether the second column's text is mostly a piece of the first's."""
    pairs = [(a, b) for a, b in zip(_sample(whole), _sample(part), strict=True) if a and b]
    inside = [b for a, b in pairs if b in a and b != a and (len(b) > 1 or b.isdigit())]
    return len(inside) >= max(0.45 * len(pairs), _FEWEST) and len(set(inside)) > 1


@per_projection
def _template(table: Table) -> list[Template]:
    name, *others = table.names
    seen: Counter[Template] = Counter()
    rows = [row for row in zip(*map(_sample, table.columns.values()), strict=True) if all(row)]
    for whole, *cells in rows:
        owner = dict(zip(map(str, cells), others, strict=True))
        longest = "|".join(map(re.escape, sorted(owner, key=len, reverse=True)))
        pieces = re.split(f"({longest})", str(whole))
        seen[Template(name, tuple(map(owner.__getitem__, pieces[1::2])), tuple(pieces[::2]))] += 1
    return [
        template
        for template, count in seen.most_common(1)
        if count >= max(0.4 * len(rows), _FEWEST)
        and len(set(template.fields)) == len(template.fields) > 0
        # Without a mark between them, two fields could not be told apart again.
        and all(template.literals[1:-1])
        # A row's number may be its day of the month by chance.
        and (len(template.fields) > 1 or profile(table[name]).content != "date")
    ]


@per_projection
def _candidates(table: Table, template: Template) -> list[Candidates]:
    texts = [
        np.where(missing(column), "", np.array([*column.values, ""], dtype=object)[column.codes])
        for column in table.columns.values()
    ]
    holds = texts[0] == reduce(add, map(add, template.literals, [*texts[1:], ""]))
    complete = np.all([cells != "" for cells in texts], axis=0)
    sound, fields = set(texts[0][holds & complete]), [table[name] for name in template.fields]
    proposed: dict[tuple[str, bool], list[tuple[int, str, Features]]] = {}
    mismatches = Counter(texts[0][~holds & complete])
    for row in np.flatnonzero(~holds | ~complete)[:_MOST_MISMATCHES].tolist():
        whole, *cells = (each[row] for each in texts)
        described: dict[str, float] = {"is_result": 1}
        for place, (name, column) in enumerate(zip(template.fields, fields, strict=True)):
            if whole and (piece := template.piece(whole, cells, place)):
                own, other = _typicality(column, cells[place]), _typicality(column, piece)
                near = OSA.distance(piece, cells[place], score_cutoff=1) <= 1
                features = {"old_typical": own, "new_typical": other, "sides_near": near}
                proposed.setdefault((name, not cells[place]), []).append((row, piece, features))
                described |= {"old_typical": other, "new_typical": own, "sides_near": near}
        if all(cells):
            described["fields_typical"] = min(map(_typicality, fields, cells))
            described["old_in_other_row"] = whole in sound
            # Errors do not agree with each other, so this text follows another template.
            described["ambiguous"] = whole not in sound and mismatches[whole] > 2
            change = row, template.render(cells), described
            proposed.setdefault((template.column, not whole), []).append(change)
    strength = np.count_nonzero(holds & complete) / (complete.sum() + 1)
    found = []
    for (name, is_gap), changes in proposed.items():
        rows, new, each = zip(*changes, strict=True)
        by = tuple(other for other in table.names if other != name)
        reason = str(template) if name == template.column else f"as in {template.column}"
        repair = Repair(Kind.DERIVABLE if is_gap else Kind.DEPENDENCY, reason, by)
        shared = {**stacked(each), "is_gap": is_gap, "strength": strength}
        found.append(by_row("composite", table, name, np.array(rows), new, repair, shared))
    return found


def _typicality(column: Column, text: str) -> float:
    """0 for a text of unusual pattern or size; more, the more often the column holds it."""
    seen = profile(column)
    if len(ranked := seen.ranked):
        low, high = ranked[len(ranked) // 20], ranked[-1 - len(ranked) // 20]
        number = plain_number(text)
        if number is None or not low - (high - low) <= number <= high + (high - low):
            return 0
    others = seen.count.get(text, 0)
    return float(others if others > 1 else seen.skeletons.get(skeleton_of(text), 0) > 1)
