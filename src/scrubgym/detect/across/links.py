"""The screen for dependencies: do rows that share a key also share a value?

Each key column gets a sample of *twins*, pairs of rows that agree on it. Whether the twins agree
on another column is a set of bits, so a two-column key costs one AND and one count.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scrubgym.detect.across.memory import per_part
from scrubgym.detect.across.sample import LEADING, neighbours, shuffled
from scrubgym.table import Column, Table, per_column, per_pair
from scrubgym.table.column import Indices

WEAKEST = 0.25
_FEWEST_TWINS = 4
_KEYS_PER_COLUMN = 5
_PARTNERS = 10
"""In a wide table, the columns of one key lie at most so far apart."""


class Link(NamedTuple):
    """The columns `by` may determine `column`."""

    by: tuple[str, ...]
    column: str


class _Agreement(NamedTuple):
    known: int
    """A bit for each pair of twins with no null in the column."""
    same: int
    chance: float
    strength: float
    """0 where twins agree as often as any two rows, 1 where they always do."""


_NONE = _Agreement(0, 0, 1.0, 0.0)


@per_column
def chance_of_agreeing(column: Column) -> float:
    """That two different cells which are not null hold the same text."""
    counts = column.counts
    total = int(counts.sum())
    return (int(counts @ counts) - total) / (total * (total - 1)) if total > 1 else 1.0


@per_column
def _twins(key: Column) -> tuple[Indices, Indices] | None:
    if not 1 < len(key.values) <= len(key) - _FEWEST_TWINS:
        return None
    wanted = 512 if len(key) <= 500 else 8192
    rows = shuffled(len(key))
    rows = rows[~key.nulls[rows]]
    rows = rows[key.codes[rows].argsort(kind="stable")]
    codes = key.codes[rows]
    lags = np.arange(1, min(wanted // len(rows) + 1, 8) + 1)[:, None] if len(rows) else rows
    later = np.arange(len(rows)) + lags
    lag, first = (np.append(codes, [-2] * 8)[later] == codes).nonzero()
    step = len(first) // (2 * wanted) + 1
    lag, first = lag[::step], first[::step]
    return (rows[first], rows[first + lag + 1]) if len(first) >= _FEWEST_TWINS else None


@per_pair
def _agreement(key: Column, column: Column) -> _Agreement:
    twins, chance = _twins(key), chance_of_agreeing(column)
    if twins is None or not 0 < chance < 1:
        return _NONE
    left, right = column.codes[twins[0]], column.codes[twins[1]]
    known = int.from_bytes(np.packbits((left | right) >= 0).tobytes())
    same = int.from_bytes(np.packbits(left == right).tobytes()) & known
    return _Agreement(known, same, chance, _strength(same.bit_count(), known.bit_count(), chance))


def _strength(same: int, known: int, chance: float) -> float:
    return (same / known - chance) / (1 - chance) if same >= _FEWEST_TWINS else 0.0


def links(table: Table) -> tuple[Link, ...]:
    """The few likeliest keys of each column."""
    return _links(table, table.names)


@per_part
def _links(table: Table) -> tuple[Link, ...]:
    keys: dict[str, list[tuple[float, tuple[str, ...]]]] = {name: [] for name in table.names}
    for place, (name, key) in enumerate(table.columns.items()):
        if _twins(key) is not None:
            partners = neighbours(table.names, place, _PARTNERS)[: 2 * _PARTNERS + LEADING]
            near = (name, *neighbours(table.names, place))
            for strength, by, other in _keyed_by(table, near, tuple(partners)):
                keys[other].append((strength, by))
    return tuple(Link(by, name) for name, found in keys.items() for by in _likeliest(found))


@per_part
def _keyed_by(part: Table, partners: tuple[str, ...]) -> list[tuple[float, tuple[str, ...], str]]:
    """What the first column may determine, alone or with one of its partners."""
    (name, key), *others = part.columns.items()
    agreements = {other: _agreement(key, column) for other, column in others}
    if _only_repeated_rows(key, agreements):
        return []
    found = [
        (a.strength, (name,), other) for other, a in agreements.items() if a.strength >= WEAKEST
    ]
    return [*found, *_with_second_key(part, name, agreements, partners)]


def _likeliest(found: list[tuple[float, tuple[str, ...]]]) -> list[tuple[str, ...]]:
    """A key of two columns counts only where no single one does as well."""
    ranked = [by for _, by in sorted(found, key=lambda entry: -entry[0])]
    single = next((place for place, by in enumerate(ranked) if len(by) == 1), len(ranked))
    return [*ranked[:single][:2], *(by for by in ranked if len(by) == 1)][:_KEYS_PER_COLUMN]


def _only_repeated_rows(key: Column, agreements: dict[str, _Agreement]) -> bool:
    """Duplicate rows make a nearly unique column seem to determine every other."""
    if len(key.values) < 0.8 * len(key):
        return False
    return len(agreements) > 2 and all(
        a.strength >= WEAKEST or not a.known for a in agreements.values()
    )


def _with_second_key(
    part: Table, name: str, agreements: dict[str, _Agreement], partners: tuple[str, ...]
) -> Iterator[tuple[float, tuple[str, ...], str]]:
    """Where two columns together explain much that each leaves unexplained."""
    loose = {
        other: agreement
        for other, agreement in agreements.items()
        if agreement.strength < 0.95 and agreement.same.bit_count() >= 3 * _FEWEST_TWINS
    }
    columns = part.columns
    size = len(columns[name].values), name
    for second in filter(loose.__contains__, partners):
        if (len(columns[second].values), second) > size:
            continue
        both = loose[second].same
        for other, (known, same, chance, alone) in loose.items():
            agreed, pairs = (both & same).bit_count(), (both & known).bit_count()
            if 2 * agreed <= pairs or other == second:
                continue
            strength = _strength(agreed, pairs, chance)
            if 1 - strength > 0.5 * (1 - alone):
                continue
            loss = 1 - max(alone, _agreement(columns[second], columns[other]).strength, 0)
            if 1 - strength <= 0.5 * loss and pairs * loss * (1 - chance) >= 6:
                yield strength - 0.05, (name, second), other
