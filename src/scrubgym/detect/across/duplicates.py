"""Rows that repeat an earlier one, exactly or but for letter case and white space."""

from collections.abc import Iterator, Sequence
from math import prod

import numpy as np

from scrubgym.detect.across.identifiers import identifier
from scrubgym.detect.across.links import chance_of_agreeing
from scrubgym.detect.across.memory import per_part
from scrubgym.detect.finding import Finding, Kind
from scrubgym.ops import Op
from scrubgym.ops.rows import DropDuplicates, DropRows
from scrubgym.table import Column, Rules, Table, per_column
from scrubgym.table.column import NULL, Indices, Mask
from scrubgym.table.texts import folded

_MAY_BE_REAL = 0.3


def duplicate_rows(table: Table, rules: Rules) -> Iterator[Finding]:
    if len(table) < 2:
        return
    keys = [key for key in rules.keys if key and all(name in table.columns for name in key)]
    yield from _repeats(table, table.names, tuple(keys))


@per_part
def _repeats(table: Table, keys: tuple[tuple[str, ...], ...]) -> list[Finding]:
    rows, originals = _alike(table, table.names)
    found = []
    if len(rows):
        exact = all(
            np.array_equal(c.codes[rows], c.codes[originals]) for c in table.columns.values()
        )
        op = DropDuplicates(normalise=not exact)
        key = keys[0] if keys else identifier(table, rows)
        named = np.all([~table[name].nulls[rows] for name in key or table.names], axis=0)
        sure = named & bool(key)
        reason = f"same {', '.join(key)} and all else"
        if sure.any():
            chance = 0.99 if keys else 0.96
            found.append(
                _finding(table, rows, originals, sure, op, chance, reason, exact and bool(keys))
            )
        if not sure.all() and len(rows) > 2 * _by_chance(table, table.names):
            found.append(_finding(table, rows, originals, ~sure, op, _MAY_BE_REAL, "equal, no key"))
    for key in keys:
        found += _clashes(table, key, rows)
    if not keys:
        found += _renumbered(table, rows)
    return found


def _clashes(table: Table, key: tuple[str, ...], whole: Indices) -> list[Finding]:
    """Rows that share a declared key, yet differ. One must go, and it may be the wrong one."""
    rows, originals = _alike(table, key)
    clash = ~np.isin(rows, whole) & np.all([~table[name].nulls[rows] for name in key], axis=0)
    others = [_folded_codes(c) for name, c in table.columns.items() if name not in key]
    if not clash.any() or not others:
        return []
    lost = np.sum([(c[rows] != c[originals]) & (c[rows] != NULL) for c in others], axis=0)
    op, reason = DropDuplicates(columns=key, normalise=True), f"same {', '.join(key)}"
    bands = (
        (lost == 0, 0.95, "adds nothing"),
        ((lost > 0) & (lost <= len(others) / 3), 0.6, "a few cells differ"),
        (lost > len(others) / 3, 0.25, "many cells differ"),
    )
    return [
        _finding(table, rows, originals, clash & band, op, chance, f"{reason}; {note}")
        for band, chance, note in bands
        if (clash & band).any()
    ]


def _renumbered(table: Table, whole: Indices) -> list[Finding]:
    """Rows that are equal in all but their identifier: entered twice, or two like events."""
    key = identifier(table, whole)
    others = tuple(name for name in table.names if name not in key)
    if not key or len(others) < 3:
        return []
    rows, originals = _alike(table, others)
    fresh = ~np.isin(rows, whole)
    if not 10 * _by_chance(table, others) < fresh.sum() <= max(0.02 * len(table), 3):
        return []
    op = DropDuplicates(columns=others, normalise=True)
    return [_finding(table, rows, originals, fresh, op, _MAY_BE_REAL, f"equal but for {key[0]}")]


def _by_chance(table: Table, names: Sequence[str]) -> float:
    """How many pairs of rows would agree if these columns were independent."""
    return len(table) * (len(table) - 1) / 2 * prod(chance_of_agreeing(table[n]) for n in names)


def _finding(
    table: Table,
    rows: Indices,
    originals: Indices,
    chosen: Mask,
    op: Op,
    chance: float,
    reason: str,
    lossless: bool = False,
) -> Finding:
    ids, first = table.ids[rows[chosen]], table.ids[originals[chosen][0]]
    if not chosen.all():
        op = DropRows(rows=tuple(ids.tolist()))
    example = f"row {ids[0]} repeats {first}" + f", +{len(ids) - 1} more" * (len(ids) > 1)
    return Finding(Kind.DUPLICATE, (), ids, op, chance, (), f"{example}; {reason}", lossless)


@per_column
def _folded_codes(column: Column) -> Indices:
    """Codes under which texts that differ only in letter case and white space are equal."""
    text = "\0".join(column.values)
    if (
        len(text.split(None, 1)) < 2
        and text == text.strip()
        and text in (text.casefold(), text.upper())
    ):
        return column.codes
    return column.map(folded).codes


def _alike(table: Table, names: Sequence[str]) -> tuple[Indices, Indices]:
    """The rows that repeat an earlier one in these columns, and that earlier one for each."""
    # The most varied columns go first: they leave few rows, and the rest need no folding.
    rows: Indices = np.arange(len(table))
    group = np.zeros(len(table), dtype=np.int64)
    for column in sorted((table[name] for name in names), key=lambda c: -len(c.values)):
        group = group * (len(column.values) + 1) + _folded_codes(column)[rows] + 1
        if group.max() > 4 * len(table):
            group = np.unique(group, return_inverse=True)[1]
        shared = np.bincount(group)[group] > 1
        rows, group = rows[shared], group[shared]
        if not len(rows):
            return rows, rows
    _, first, group = np.unique(group, return_index=True, return_inverse=True)
    originals = rows[first[group]]
    return rows[rows != originals], originals[rows != originals]
