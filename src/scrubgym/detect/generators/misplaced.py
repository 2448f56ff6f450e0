"""Text in the wrong field: two cells swapped, or one run into its neighbour."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from string import ascii_letters, digits

import numpy as np

from scrubgym.detect.cache import per_projection
from scrubgym.detect.candidates import Candidates, Repair, by_row
from scrubgym.detect.equations import holds_amounts
from scrubgym.detect.finding import Kind
from scrubgym.detect.profile import gaps, shuffled
from scrubgym.ops import Op
from scrubgym.ops.fields import Split, Swap
from scrubgym.table import Cell, Column, Rules, Table, per_column, per_pair
from scrubgym.table.column import Floats, Indices, Mask
from scrubgym.table.nulls import may_be_null, missing
from scrubgym.table.texts import skeleton_of

_APART = 2
_MOST_WORDS = 20_000
_COMMONEST = 0.2
"""Where more rows than this are the other way round, both ways are in use."""
_JOINT = re.compile(r"\s*[,;|]\s*|\s+[-/]\s+|\s+")
_ROWS = 200
_LONGEST = 200

_CLASSES = (digits, ascii_letters, "@", "/", ":", ".,", "-")
_BITS = np.zeros(256, dtype=np.uint8)
for _bit, _members in enumerate(_CLASSES):
    _BITS[list(_members.encode())] = 1 << _bit
_BITS[128:] = _BITS[ord("a")]


def misplaced(table: Table, rules: Rules) -> list[Candidates]:
    """Swaps and splits between columns that stand close together."""
    return _misplaced(table, table.names)


@per_projection
def _misplaced(table: Table) -> list[Candidates]:
    found = []
    for place, left in enumerate(table.names):
        for right in table.names[place + 1 : place + 1 + _APART]:
            one, other = table.columns[left], table.columns[right]
            if _foreign(one, other) is not None and _foreign(other, one) is not None:
                found += _swapped(table, (left, right))
            if len(gaps(other)):
                found += _merged(table, (left, right), True)
            if len(gaps(one)):
                found += _merged(table, (right, left), False)
    return found


@per_column
def _shapes(column: Column) -> Indices:
    """By value, a bit for each class of character that it has."""
    text = "\0".join(column.values)
    if text.count("\0") >= len(column.values):
        text = "\0".join(value.replace("\0", " ") for value in column.values)
    raw = np.frombuffer(f"\0{text}".encode(errors="surrogatepass"), dtype=np.uint8)
    found = np.bitwise_or.reduceat(_BITS[raw], np.flatnonzero(raw == 0))
    return np.asarray(found[: len(column.values)])


@per_column
def _shape_shares(column: Column) -> Floats:
    cells = np.bincount(_shapes(column), column.counts, 2 ** len(_CLASSES))
    return cells / max(column.counts.sum(), 1)


@per_column
def _domain(column: Column) -> frozenset[str]:
    is_categorical = len(column.values) <= min(0.6 * len(column), _MOST_WORDS)
    return frozenset(column.values if is_categorical else ())


@per_pair
def _foreign(column: Column, home: Column) -> Mask | None:
    """By value: whether it is at home in the other column and not in this. None if none is."""
    strange = (_shape_shares(column) < 0.1) & (_shape_shares(home) > 0.3)
    found = strange[_shapes(column)]
    for value in _domain(column) & _domain(home):
        code = column.index[value]
        found[code] = home.counts[home.index[value]] > column.counts[code]
    codes = np.flatnonzero(found)
    found[codes] = [not may_be_null(column.values[code]) for code in codes.tolist()]
    return found if found.any() else None


@per_projection
def _swapped(table: Table) -> list[Candidates]:
    (name, other), (left, right) = table.names, table.columns.values()
    here, there = _foreign(left, right), _foreign(right, left)
    assert here is not None and there is not None
    here, there = left.spread(here, False), right.spread(there, False)
    rows, sound = np.flatnonzero(here & there), ~here & ~there
    if not 0 < len(rows) <= _COMMONEST * len(table):
        return []
    kinds = min(len(np.unique(column.codes[sound])) for column in (left, right))
    if kinds < 2 or (holds_amounts(left) and holds_amounts(right)):
        return []  # Debit and credit: the amount on one side, and 0 on the other.
    one, another = left.take(sound), right.take(sound)
    common = [value for value in one.values if value in another.index and not may_be_null(value)]
    shape_overlap = np.minimum(_shape_shares(left), _shape_shares(right)).sum()
    domain_overlap = one.holds(common).mean() + another.holds(common).mean()
    if shape_overlap >= 0.5 and domain_overlap > 0.1:
        return []  # Origin and destination draw on the same names.
    features = {
        "is_swap": 1,
        "moved_alone": np.count_nonzero(here ^ there) / len(rows),
        "domain_overlap": domain_overlap,
        "shape_overlap": shape_overlap,
        # With two names on a side, these may be the journeys back to a hub.
        "ambiguous": kinds == 2 and shape_overlap >= 0.5,
    }
    repair = Repair(Kind.MISPLACED, "swapped", build=partial(_swap, name, other), other=other)
    return [by_row("misplaced", table, name, rows, right.cells_at(rows), repair, features)]


def _swap(name: str, other: str, table: Table, rows: Indices, new: Sequence[Cell]) -> Op:
    pairs = zip(table[name].cells_at(rows), new, strict=True)
    return Swap(column=name, other=other, pairs=tuple(dict.fromkeys(pairs)))


class _Splitter:
    """Finds the end of a text, or its start, that could be a value of the column `home`."""

    def __init__(self, home: Column, at_end: bool) -> None:
        self.home, self.at_end = home, at_end
        # Postcodes and telephone numbers seldom repeat, but their pattern of digits does.
        sample = home.values[:_ROWS]
        forms = Counter(skeleton_of(value) for value in sample)
        self.forms = {f for f, n in forms.items() if f.count("9") > 3 and n > 0.3 * len(sample) > 2}

    def __call__(self, text: str) -> tuple[str, str] | None:
        """What stays and what moves: the longest part that fits."""
        joints = list(_JOINT.finditer(text)) if len(text) <= _LONGEST else []
        for joint in joints if self.at_end else reversed(joints):
            before, after = text[: joint.start()], text[joint.end() :]
            stay, move = (before, after) if self.at_end else (after, before)
            fits = skeleton_of(move) in self.forms or move in self.home.index
            if fits and stay and not may_be_null(move):
                return stay, move
        return None


@per_projection
def _merged(table: Table, at_end: bool) -> list[Candidates]:
    """`York PA`, beside a state that is empty."""
    (name, other), (host, home) = table.names, table.columns.values()
    empty = gaps(home)
    probe = [text for text in set(host.cells_at(empty[:: len(empty) // _ROWS + 1])) if text]
    if not any(map(_JOINT.search, probe)) or not any(map(split := _Splitter(home, at_end), probe)):
        return []
    beside_gap = np.bincount(host.codes[empty] + 1, minlength=len(host.values) + 1)[1:]
    # A text that also stands beside a filled cell, as `West Virginia` does, is whole.
    codes = np.flatnonzero(beside_gap == host.counts).tolist()
    parts = {host.values[code]: found for code in codes if (found := split(host.values[code]))}
    if not parts:
        return []
    sample = shuffled(len(table))[: 2 * _ROWS]
    others = {text for text in host.cells_at(sample[~missing(home)[sample]]) if text}
    rows = np.flatnonzero(host.holds(parts))
    stays, moves = zip(*(parts[str(text)] for text in host.cells_at(rows)), strict=True)
    kept = Column.of(stays)
    features = {
        "gaps_derivable": len(rows) / len(empty),
        "domain_overlap": np.mean([move in host.index for move in moves]),
        "other_gaps": len(empty) / len(table),
        "odd_values": len(parts),
        # As many would split by chance as do among the texts whose neighbour is filled.
        "split_by_chance": (sum(bool(split(text)) for text in others) + 0.3) / (len(others) + 1),
        "new_typical": _shape_shares(host)[_shapes(kept)][kept.codes],
        "moved_count": np.array(
            [home.counts[home.index[m]] if m in home.index else 0 for m in moves]
        ),
    }
    build = partial(_split, name, other, parts)
    repair = Repair(Kind.MISPLACED, "merged", build=build, other=other)
    return [by_row("misplaced", table, name, rows, stays, repair, features)]


def _split(
    name: str,
    other: str,
    parts: dict[str, tuple[str, str]],
    table: Table,
    rows: Indices,
    new: Sequence[Cell],
) -> Op:
    chosen = {text: parts[text] for text in table[name].take(rows).values}
    return Split(column=name, other=other, parts=chosen)
