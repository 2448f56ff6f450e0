"""Violations of functional dependencies, and the gaps that those fill.

The features tell a hard constraint from a soft one. Errors fall on rows independently, so they
seldom repeat within a group and do not gather in any part of the table. Real exceptions do both.
"""

from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

import numpy as np

from scrubgym.detect.cache import per_projection
from scrubgym.detect.candidates import Candidates, Features, Repair, Rewrite, each_column
from scrubgym.detect.dependencies import (
    Contingency,
    Dependency,
    contingency,
    dependencies,
    significance,
)
from scrubgym.detect.edits import edit_features
from scrubgym.detect.equations import holds_amounts, is_measure
from scrubgym.detect.finding import Kind
from scrubgym.detect.generators.truth_discovery import disputed
from scrubgym.detect.profile import gaps, nearby, profile, shuffled
from scrubgym.table import Column, ColumnRule, Rules, Table, per_pair
from scrubgym.table.column import Floats, Indices
from scrubgym.table.nulls import is_sentinel, may_be_null, missing
from scrubgym.table.numbers import numbers, plain_number

_FIRM = 0.7
"""Under a weaker dependency, only a value that is far outvoted is a candidate."""
_WEAKEST_FOR_GAPS = 0.5
_MOST_SIBLINGS = 10
_MOST_CANDIDATES = 20_000


class _Entries(NamedTuple):
    """An *entry* is the rows of one group that hold one text other than the group's mode."""

    rows: Indices
    entry: Indices
    """For each of `rows`."""
    first: Indices
    """For each entry, the position of its first row."""
    features: Features


def dependency(table: Table, rules: Rules) -> Iterator[Candidates]:
    """For each row that differs from its group or has a gap, the value that the group holds."""
    skipped, found = disputed(table), dependencies(table)
    keys: dict[str, list[Dependency]] = {}
    for each in found:
        if each.column not in skipped and _entries(table, each.names):
            keys.setdefault(each.column, []).append(each)
    for name, own in keys.items():
        determinants = {each.by for each in own}
        related = [d for d in found if d.by in determinants or (d.column,) in determinants]
        read = [name, *nearby(table.names, name), *(n for d in related for n in d.names)]
        yield _candidates(table, read, tuple(own), tuple(related))


@per_projection
def _entries(table: Table) -> _Entries | None:
    """The candidates of the dependency of the last column on the others."""
    *by, name = table.names
    column, counted = table[name], contingency(table, Dependency(tuple(by), name))
    mode = counted.mode[counted.group]
    rows = np.flatnonzero((mode >= 0) & (counted.codes != mode))
    if not len(rows):
        return None
    pairs = counted.group[rows].astype(np.int64) * (len(column.values) + 1) + column.codes[rows]
    _, first, entry, own = np.unique(
        pairs, return_index=True, return_inverse=True, return_counts=True
    )
    first = rows[first]
    group, code = counted.group[first], counted.codes[first]
    is_gap, votes, size = code < 0, counted.votes[group], counted.size[group]
    violating = np.bincount(code + 1, own, len(column.values) + 1)
    stray = violating[code + 1] / column.counts[code] * ~is_gap
    is_rare = (stray > 0.7) & (column.counts[code] < column.counts[counted.mode[group]])
    margin = 2 if counted.strength >= _FIRM else 4
    is_outvoted = (votes >= margin * own) & (2 * votes >= size)
    can_fill = (counted.strength >= _WEAKEST_FOR_GAPS) & (2 * votes > size)
    keep = np.where(is_gap, can_fill, is_outvoted | (is_rare & (3 * votes >= size)))
    if holds_amounts(column):
        # Numbers differ for so many reasons that only a firm majority can speak against one.
        keep &= np.isnan(numbers(column)[first]) | ((votes > 2) & (counted.strength >= _FIRM))
    outvoting = np.unique(counted.mode[group[keep]]).tolist()
    blanks = [code for code in outvoting if may_be_null(column.values[code])]
    keep &= ~np.isin(counted.mode[group], blanks)
    if not keep.any():
        return None
    modes = np.bincount(counted.mode[counted.votes > 1], minlength=len(column.values))
    features = {
        "is_gap": is_gap,
        "votes": votes,
        "vote_share": votes / size,
        "entry_rows": own,
        "entry_share": own / (votes + own),
        "old_is_stray": stray,
        "old_is_mode": modes[code] * ~is_gap,
        "new_is_mode": modes[counted.mode[group]],
        "at_group_end": _at_group_end(counted, rows, entry),
        "strength": counted.strength,
        "significance": significance(table, table.names),
        "key_columns": len(by),
        "key_groups": np.count_nonzero(counted.size > 1),
        "key_outcomes": np.count_nonzero(modes),
        "key_distinct": np.count_nonzero(counted.size) / counted.size.sum(),
        "key_of_measures": any(is_measure(table[key]) for key in by),
        "key_of_numbers": any(profile(table[key]).content == "number" for key in by),
        "key_of_dates": any(profile(table[key]).content == "date" for key in by),
        "key_is_copied": any(_is_copied(table[key], column) for key in by),
        "domain_overlap": max(_domain_overlap(table[key], column) for key in by),
        **_scatter(counted, rows, group, own, is_gap),
    }
    keep &= keep.cumsum() <= _MOST_CANDIDATES
    kept = {key: value[keep] if np.ndim(value) else value for key, value in features.items()}
    return _Entries(rows[keep[entry]], keep.cumsum()[entry[keep[entry]]] - 1, first[keep], kept)


def _scatter(
    counted: Contingency, rows: Indices, group: Indices, own: Indices, is_gap: np.ndarray
) -> Features:
    """How the violations are spread over groups and rows; for a gap, how the gaps are."""
    described = []
    for chosen, is_missing in ((~is_gap, False), (is_gap, True)):
        broken = np.bincount(group[chosen], own[chosen], len(counted.size))
        size = counted.size + broken * is_missing
        repeated, total = size > 1, broken.sum()
        rate = (total + 0.01) / (size[repeated].sum() + 1)
        expected = size[repeated] * rate
        positions = rows[(counted.codes[rows] < 0) == is_missing]
        described.append(
            (
                total,
                rate,
                np.count_nonzero(broken) / max(int(repeated.sum()), 1),
                np.count_nonzero(own[chosen] == 1) / max(total, 1),
                # Pearson's chi-squared by degree of freedom: about 1 if they fall at random.
                ((broken[repeated] - expected) ** 2 / expected).sum() / max(len(expected), 1),
                np.count_nonzero(np.diff(positions) == 1) / max(total, 1) - rate,
            )
        )
    names = ("violations", "violation_rate", "violated_groups", "lone_violations", "dispersion")
    columns = np.array(described)[is_gap.astype(int)].T
    return dict(zip((*names, "adjacency"), columns, strict=True))


def _at_group_end(counted: Contingency, rows: Indices, entry: Indices) -> Floats:
    """By entry, the share of its rows that lie before or after all those of the mode."""
    agreeing = np.flatnonzero((counted.codes == counted.mode[counted.group]) & (counted.codes >= 0))
    first, last = np.full(len(counted.size), len(counted.codes)), np.zeros_like(counted.size)
    np.minimum.at(first, counted.group[agreeing], agreeing)
    np.maximum.at(last, counted.group[agreeing], agreeing)
    group = counted.group[rows]
    return np.bincount(entry, (rows < first[group]) | (rows > last[group])) / np.bincount(entry)


@per_pair
def _is_copied(key: Column, column: Column) -> bool:
    """A delivery address is the billing address, unless it is not."""
    rows = shuffled(len(key))[:32]
    pairs = [(a, b) for a, b in zip(key.cells_at(rows), column.cells_at(rows), strict=True) if b]
    return 2 * sum(a == b for a, b in pairs) > len(pairs)


@per_pair
def _domain_overlap(key: Column, column: Column) -> float:
    """Answers on one scale go together, as a member's votes do, but one does not fix another."""
    texts = list(filter(None, column.cells_at(shuffled(len(column))[:32])))
    return sum(text in key.index for text in texts) / max(len(texts), 1)


@per_projection
def _candidates(
    table: Table, own: tuple[Dependency, ...], related: tuple[Dependency, ...]
) -> Candidates:
    """Joins a column's dependencies. A change that a stronger one proposes is not repeated."""
    name = own[0].column
    column = table[name]
    proposed = np.full(len(table), -1)
    repairs: list[Repair] = []
    rows, owners, firsts, modes, described = [], [], [], [], []
    for each in own:
        entries, counted = _entries(table, each.names), contingency(table, each)
        assert entries is not None
        mode = counted.mode[counted.group[entries.first]]
        is_new = proposed[entries.rows] != mode[entries.entry]
        keep = np.bincount(entries.entry, is_new) > 0
        if not keep.any():
            continue
        inside, first = keep[entries.entry], entries.first[keep]
        backed = (entries.features["votes"] > 1)[entries.entry] & (proposed[entries.rows] < 0)
        proposed[entries.rows[backed]] = mode[entries.entry[backed]]
        rows.append(entries.rows[inside])
        owners.append(keep.cumsum()[entries.entry[inside]] - 1 + len(repairs))
        firsts.append(first)
        modes.append(mode[keep])
        reason = f"by {', '.join(each.by)}"
        kinds = Repair(Kind.DEPENDENCY, reason, each.by), Repair(Kind.DERIVABLE, reason, each.by)
        repairs += [kinds[is_gap] for is_gap in entries.features["is_gap"][keep].tolist()]
        features = {k: v[keep] if np.ndim(v) else v for k, v in entries.features.items()}
        features |= _entity(table, each, related, first)
        matrix = np.empty((len(features), len(first)))
        for line, values in zip(matrix, features.values(), strict=True):
            line[:] = values
        described.append(matrix)
    first = np.concatenate(firsts)
    joined = dict(zip(features, np.concatenate(described, axis=1), strict=True))
    old = column.cells_at(first)
    new = [column.values[code] for code in np.concatenate(modes).tolist()]
    joined |= _rest_of_row(table, name, first, joined["is_gap"] > 0)
    changed, owner = np.concatenate(rows), np.concatenate(owners)
    votes = joined["votes"].astype(int)
    return Candidates("dependency", name, old, new, repairs, joined, changed, owner, votes)


def _entity(
    table: Table, dependency: Dependency, related: tuple[Dependency, ...], rows: Indices
) -> Features:
    """Whether the key names a real entity, and each row is that entity in its other columns."""
    agree, differ = np.zeros((2, len(rows)))
    key_backed, key_disputed = np.zeros((2, len(rows)))
    siblings = [d for d in related if d.by == dependency.by and d != dependency]
    keys_of_key = [d for d in related if (d.column,) == dependency.by]
    reverse = 0.0
    for other in (*siblings[:_MOST_SIBLINGS], *keys_of_key):
        counted = contingency(table, other)
        if dependency.column in other.by:
            reverse = max(reverse, counted.strength * (len(other.by) == 1))
            continue
        group, held = counted.group[rows], counted.codes[rows]
        weight = counted.strength * (counted.votes[group] > 1) * (held >= 0)
        same = counted.mode[group] == held
        if other.by == dependency.by:
            agree += weight * same * (1 - counted.shares[held])
            differ += weight * ~same
        else:
            key_backed += weight * same
            key_disputed += weight * ~same
    strengths = [contingency(table, other).strength for other in siblings]
    return {
        "key_determines": sum(strengths),
        "key_best_other": max(strengths, default=0),
        "reverse_strength": reverse,
        "siblings_agree": agree,
        "siblings_differ": differ,
        "key_backed": key_backed,
        "key_disputed": key_disputed,
    }


def _rest_of_row(table: Table, name: str, rows: Indices, is_gap: np.ndarray) -> Features:
    """What sets these rows apart: gaps of their own, or a value that few other rows hold."""
    column, others = table[name], [table[other] for other in table.names if other != name]
    empty, condition, foreign = np.zeros((3, len(rows)))
    rare = [(at, old) for at, old in enumerate(column.cells_at(rows)) if old and len(old) > 1]
    rare = [(at, old) for at, old in rare if column.counts[column.index[old]] <= 3]
    for other in others:
        if len(gaps(other)):
            empty += missing(other)[rows] * (1 - len(gaps(other)) / len(other))
        if 1 < len(other.values) < len(other) / 2:
            # A conditional dependency: every wholesale order, say, has another price.
            codes = other.codes[rows]
            alike = 2 * (codes + 1) + is_gap
            share = (np.bincount(alike)[alike] - 1) / other.counts[codes]
            np.maximum(condition, share * (codes >= 0), out=condition)
            if rare and not column.index.keys().isdisjoint(other.index):
                for at, old in rare:
                    foreign[at] += old in other.index and other.counts[other.index[old]] > 3
    return {
        "row_gaps": empty,
        "condition": condition,
        "old_in_other_column": foreign,
        "gaps_explained": is_gap * gaps_are_explained(table, name) if is_gap.any() else 0,
    }


def gaps_are_explained(table: Table, name: str) -> bool:
    """Whether another column says which rows are empty, as `status` does for `shipped_on`."""
    return any(_explains(table[other], table[name]) for other in nearby(table.names, name))


@per_pair
def _explains(other: Column, column: Column) -> bool:
    if len(gaps(column)) < 3 or len(other.values) > len(other) / 4:
        return False
    rows = shuffled(len(column))
    group, empty = other.codes[rows] + 1, missing(column)[rows]
    size, absent = np.bincount(group), np.bincount(group, empty)
    rate = absent.sum() / len(rows)
    bare = (absent >= 0.9 * size) & (rate**absent * len(size) < 0.003)
    return bool(absent[bare].sum() > 0.6 * absent.sum())


@each_column(Kind.DEPENDENCY)
def near_constant(column: Column, rule: ColumnRule) -> Iterator[Rewrite]:
    """Stray values in a column that is otherwise constant: a dependency with no key."""
    seen = profile(column)
    most = max(seen.counts)
    if most < max(20, 0.6 * seen.filled) or len(seen.values) == 1:
        return
    usual = seen.values[seen.counts.index(most)]
    strays = [value for value in seen.values if value != usual and not may_be_null(value)]
    cells = sum(seen.count[value] for value in strays)
    # Noise seldom repeats itself; the exceptions to a default do.
    if may_be_null(usual) or is_sentinel(usual) or not strays or len(strays) < 0.5 * cells:
        return
    features = {"violations": cells, "lone_violations": len(strays) / cells}
    if (centre := plain_number(usual)) is not None:
        if not _digits(usual):
            return  # Zero is a default, from which real values depart.
        strays = [value for value in strays if plain_number(value) != centre]
        numbers = [number for number in map(plain_number, strays) if number is not None] or [centre]
        below = sum(number < centre for number in numbers) / len(numbers)
        features |= {
            "constant_digits": _digits(usual),
            "stray_digits": median(map(_digits, strays or [usual])) - _digits(usual),
            "both_sides": min(below, 1 - below),
            "spread": (max(numbers) - min(numbers)) / abs(centre),
        }
    for value in strays:
        # Another word or code, unlike the constant and as well formed, is a value in its own right.
        edit = edit_features(value, usual)
        is_garbled = edit.anagram or edit.out_of_class or edit.similarity > 0.5
        ambiguous = centre is None and not (
            is_garbled and (edit.out_of_class or not edit.old_frequency)
        )
        yield Rewrite(value, usual, {**features, "ambiguous": ambiguous}, "otherwise constant")


def _digits(number: str) -> int:
    return len(number.replace(".", "").strip("-0"))
