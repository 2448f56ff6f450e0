"""Rows that repeat an earlier one, exactly or but for letter case and white space."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from math import prod
from typing import NamedTuple

import numpy as np

from scrubgym.detect.cache import per_projection
from scrubgym.detect.candidates import Candidates, Features, Repair
from scrubgym.detect.finding import Kind
from scrubgym.detect.profile import chance_of_agreeing
from scrubgym.ops import Op
from scrubgym.ops.rows import DropDuplicates, DropRows
from scrubgym.table import Cell, Column, Rules, Table, per_column
from scrubgym.table.column import NULL, Indices, Mask
from scrubgym.table.texts import folded

_SAMPLE = 200
_WHOLE = re.compile(r"([0-9]{1,18})(?:\.0)?")
_CODE = re.compile(
    r"(?=.*[0-9])(?:[A-Za-z#][\w/#.-]*|(?=.*[A-Za-z].*[0-9])[0-9A-Za-z-]{6,})|\S+@\S+"
)
_SECONDS = re.compile(r"[0-9]:[0-9]{2}:([0-9]{2})")


class _Repeats(NamedTuple):
    """The rows that an op would drop, and for each the earlier row that it repeats."""

    rows: Indices
    originals: Indices
    op: DropDuplicates

    def candidates(
        self, table: Table, chosen: Mask, reason: str, features: Features, **proof: bool
    ) -> Iterator[Candidates]:
        """One candidate for all the chosen rows, if there are any."""
        rows, originals = self.rows[chosen], self.originals[chosen]
        if not len(rows):
            return
        example = f"row {table.ids[rows[0]]} repeats {table.ids[originals[0]]}"
        if len(rows) > 1:
            example += f", +{len(rows) - 1} more"
        repair = Repair(
            Kind.DUPLICATE,
            f"{example}; {reason}",
            build=partial(_drop, self.op, len(self.rows)),
            lossless=proof.get("lossless", False),
            declared=proof.get("declared", False),
        )
        features = {**features, "violation_rate": len(rows) / len(table), "width": table.shape[1]}
        owner = np.zeros_like(rows)
        yield Candidates(
            "duplicate", None, [None], [None], [repair], features, rows, owner, None, originals
        )


def _drop(op: Op, repeats: int, table: Table, rows: Indices, new: Sequence[Cell]) -> Op:
    """The op, which also fits a later file, unless only some of its rows are to go."""
    return op if len(rows) == repeats else DropRows(rows=tuple(table.ids[rows].tolist()))


def duplicate(table: Table, rules: Rules) -> list[Candidates]:
    """Equal rows, rows that share a declared key, and rows that differ only in their identifier."""
    keys = tuple(key for key in rules.keys if key and set(key) <= set(table.names))
    return _candidates(table, table.names, keys) if len(table) > 1 else []


@per_projection
def _candidates(table: Table, keys: tuple[tuple[str, ...], ...]) -> list[Candidates]:
    rows, originals = _alike(table, table.names)
    found: list[Candidates] = []
    if len(rows):
        columns = table.columns.values()
        exact = all(np.array_equal(c.codes[rows], c.codes[originals]) for c in columns)
        repeats = _Repeats(rows, originals, DropDuplicates(normalise=not exact))
        key = keys[0] if keys else _identifier(table, rows)
        named = np.all([~table[name].nulls[rows] for name in key or table.names], axis=0)
        named &= bool(key)
        reason, declared = f"same {', '.join(key)} and all else", bool(keys)
        found += repeats.candidates(
            table, named, reason, {"same_key": 1}, lossless=exact and declared, declared=declared
        )
        if len(rows) > 2 * _by_chance(table, table.names):
            found += repeats.candidates(table, ~named, "equal, no key", {"ambiguous": 1})
    for key in keys:
        found += _clashes(table, key, rows)
    if not keys:
        found += _renumbered(table, rows)
    return found


def _clashes(table: Table, key: tuple[str, ...], whole: Indices) -> Iterator[Candidates]:
    """Rows that share a declared key, yet differ. One must go, and it may be the wrong one."""
    rows, originals = _alike(table, key)
    clash = ~np.isin(rows, whole) & np.all([~table[name].nulls[rows] for name in key], axis=0)
    others = [_folded_codes(c) for name, c in table.columns.items() if name not in key]
    if not clash.any() or not others:
        return
    lost = np.any([(c[rows] != c[originals]) & (c[rows] != NULL) for c in others], axis=0)
    repeats = _Repeats(rows, originals, DropDuplicates(columns=key, normalise=True))
    reason, features = f"same {', '.join(key)}", {"same_key": 1, "ambiguous": 1}
    yield from repeats.candidates(
        table, clash & ~lost, f"{reason}; adds nothing", {}, declared=True
    )
    yield from repeats.candidates(table, clash & lost, f"{reason}; cells differ", features)


def _renumbered(table: Table, whole: Indices) -> Iterator[Candidates]:
    """Rows that are equal in all but their identifier: entered twice, or two like events."""
    key = _identifier(table, whole)
    others = tuple(name for name in table.names if name not in key)
    if not key or len(others) < 3:
        return
    repeats = _Repeats(*_alike(table, others), DropDuplicates(columns=others, normalise=True))
    fresh = ~np.isin(repeats.rows, whole)
    if 10 * _by_chance(table, others) < fresh.sum() <= max(0.02 * len(table), 3):
        yield from repeats.candidates(table, fresh, f"equal but for {key[0]}", {"ambiguous": 1})


def _by_chance(table: Table, names: Sequence[str]) -> float:
    """How many pairs of rows would agree if these columns were independent."""
    return len(table) * (len(table) - 1) / 2 * prod(chance_of_agreeing(table[n]) for n in names)


def _identifier(table: Table, repeats: Indices) -> tuple[str, ...]:
    """A column that names each row once the repeats are set aside.

    An order's number on each of its lines is none: two equal lines of one order can be real.
    """
    for name, column in table.columns.items():
        filled = np.count_nonzero(~column.nulls) - np.count_nonzero(~column.nulls[repeats])
        clashes = filled - len(column.values)
        unique = clashes <= max(0.01 * filled, min(len(repeats) / 2, 0.05 * filled))
        if unique and filled >= 0.9 * (len(table) - len(repeats)) and _is_label(column):
            return (name,)
    return ()


@per_column
def _is_label(column: Column) -> bool:
    """Amounts, days and descriptions can differ in every row by chance."""
    values = column.values[:_SAMPLE]
    most = 0.9 * len(values)
    digits = [match[1] for value in values if (match := _WHOLE.fullmatch(value))]
    if len(digits) > most:
        if len(digits) >= 3 and np.median(np.diff(sorted(map(int, digits)))) == 1:
            return True
        # Numbers of one length, or a range with few left out, are given out and not measured.
        widths = set(map(len, digits))
        dense = max(map(int, digits)) < 3 * len(column.values)
        return len(digits) >= 8 and (dense or (len(widths) == 1 and min(widths) > 3))
    seconds = [match[1] for value in values if (match := _SECONDS.search(value))]
    if len(seconds) > most:
        return len(set(seconds)) >= 15
    return (
        len(values) >= 3 and sum(len(v) < 100 and bool(_CODE.fullmatch(v)) for v in values) > most
    )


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
