"""The features that every candidate gets, whichever generator proposed it.

They come from its two texts, its column, the rest of its row, and the error rate of its table.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from scrubgym.detect.cache import per_projection
from scrubgym.detect.candidates import Candidates, Features
from scrubgym.detect.dependencies import Dependency, contingency, dependencies
from scrubgym.detect.edits import DIGIT, EditFeatures, changed_words, difference, edit_features
from scrubgym.detect.equations import (
    Equation,
    amounts_of,
    equations,
    holds_amounts,
    is_measure,
    notation,
    would_hold,
)
from scrubgym.detect.finding import Kind
from scrubgym.detect.generators.typos import evident_typos
from scrubgym.detect.lexicon import WORD, is_word
from scrubgym.detect.profile import chance_of_agreeing, gaps, nearby, profile, shuffled
from scrubgym.table import Column, Table, per_column, per_pair
from scrubgym.table.column import NULL, Floats
from scrubgym.table.texts import skeleton_of

_CHARACTERS_READ = 20_000
_MOST_DEPENDENTS = 8
_ROWS_CORRELATED = 500
_PERVASIVE = 0.1
"""A running number that is out of step in this share of its rows shows carelessness by itself."""

_described: WeakKeyDictionary[Candidates, Features] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class ErrorRates:
    """How dirty a table is. An exception in a tidy table is real; in a dirty one it may not be."""

    table: Features
    columns: dict[str, Features]


@per_projection
def error_rates(table: Table) -> ErrorRates:
    """Measures the evident typos of a table, and the lone violations of its best dependencies."""
    typos = {name: evident_typos(column) for name, column in table.columns.items()}
    texts = sum(profile(column).content != "number" for column in table.columns.values())
    violated: dict[str, float] = {}
    for dependency in dependencies(table):
        counted = contingency(table, dependency)
        large = counted.votes[counted.cells // len(counted.shares)] > 3
        if dependency.column not in violated and large.any():
            lone = np.count_nonzero(large & (counted.counts == 1))
            violated[dependency.column] = lone / counted.counts[large].sum()
    height = max(len(table), 1)
    return ErrorRates(
        {
            "table_typo_rate": sum(typos.values()) / height / max(texts, 1),
            "table_typo_columns": sum(map(bool, typos.values())) / max(texts, 1),
            "table_typos": sum(typos.values()),
            "table_violation_rate": np.median([*violated.values()] or [0]),
        },
        {name: {"column_typo_rate": n / height, "column_typos": n} for name, n in typos.items()},
    )


class Relations(NamedTuple):
    """The constraints through which the rest of a row speaks of one column."""

    dependencies: tuple[Dependency, ...] = ()
    equations: tuple[Equation, ...] = ()
    amounts: tuple[str, ...] = ()
    """The numeric columns that may be correlated with it."""

    @property
    def names(self) -> tuple[str, ...]:
        constraints: list[Dependency | Equation] = [*self.dependencies, *self.equations]
        return *(name for each in constraints for name in each.names), *self.amounts


def relations(table: Table, name: str, batches: Sequence[Candidates]) -> Relations:
    """What bears on these candidates for the column `name`."""
    found = dependencies(table)
    keys = [dependency for dependency in found if dependency.column == name]
    dependents = [dependency for dependency in found if dependency.by == (name,)]
    amounts: list[str] = []
    if holds_amounts(table[name]) and any(map(_is_about_size, batches)):
        amounts = [other for other in nearby(table.names, name) if holds_amounts(table[other])]
    sums = [equation for equation in equations(table) if name in equation.names]
    return Relations((*keys, *dependents[:_MOST_DEPENDENTS]), tuple(sums), tuple(amounts))


def features_of(table: Table, batch: Candidates, related: Relations, rates: ErrorRates) -> Features:
    """All features of a generator's candidates. `table` must hold the related columns."""
    features = {**batch.features, **rates.table}
    if batch.column is None:
        return features
    column = table[batch.column]
    if batch not in _described:
        _described[batch] = _in_column(batch, column)
    features |= {**_described[batch], **rates.columns.get(batch.column, {})}
    if batch.repairs[0].kind in (Kind.TYPO, Kind.DEPENDENCY, Kind.DERIVABLE):
        is_well_formed = np.maximum(features["qualified"], features["reordered"])
        features["ambiguous"] = np.maximum(features.get("ambiguous", 0), is_well_formed)
    by_row = {**_by_dependencies(table, batch, related), **_by_equations(table, batch, related)}
    if related.amounts and _is_about_size(batch):
        by_row |= _by_correlation(table, batch, related)
    cells = np.bincount(batch.owner, minlength=len(batch))
    for name, values in by_row.items():
        features[name] = np.bincount(batch.owner, values, len(batch)) / cells
    if not features["table_typos"]:
        is_real = _may_be_real(batch.generator, features)
        features["ambiguous"] = np.maximum(features.get("ambiguous", 0), is_real)
    return features


def _may_be_real(generator: str, features: Features) -> Any:
    """With no evident typo in its table, a well-formed value needs its row to speak against it."""
    if generator in ("dependency", "near_constant", "sequence"):
        is_number = features["both_numbers"] * (1 - features["old_is_null"])
        is_rare = generator != "sequence" or features["violation_rate"] < _PERVASIVE
        return is_number * is_rare * (features.get("sums_for_new", 0) == 0)
    if generator == "typo":
        is_listed = (features["old_frequency"] > 0) & (features["word_length"] > 2)
        is_code = (features["typed_class"] == DIGIT) & (features["meant_class"] == DIGIT)
        is_unopposed = features.get("all_for_new", 0) == 0
        return (is_listed | is_code) & (features["same_letters"] == 0) & is_unopposed
    return 0


def _is_about_size(batch: Candidates) -> bool:
    return batch.repairs[0].kind in (Kind.UNIT_MIX, Kind.IMPOSSIBLE)


class _Vocabulary(NamedTuple):
    characters: Counter[str]
    listed: float
    """The share of the column's words that the word list has. Names and codes have few."""


@per_column
def _vocabulary(column: Column) -> _Vocabulary:
    text = profile(column).text[:_CHARACTERS_READ]
    words = [word for word in set(WORD.findall(text)) if len(word) > 3]
    return _Vocabulary(Counter(text), sum(map(is_word, words)) / (len(words) + 1))


@per_column
def _words(column: Column) -> Counter[str]:
    return Counter(WORD.findall(profile(column).text[: 10 * _CHARACTERS_READ].lower()))


def _word_uses(batch: Candidates, column: Column) -> Features:
    """How many of the column's values use the words that go and come: `RD` is no typo of `DR`."""
    uses = _words(column)
    changed = map(changed_words, (t or "" for t in batch.old), (t or "" for t in batch.new))
    counts = [[min(map(uses.__getitem__, side), default=0) for side in both] for both in changed]
    return dict(zip(("old_word_uses", "new_word_uses"), np.array(counts).T, strict=True))


def _in_column(batch: Candidates, column: Column) -> Features:
    seen, vocabulary = profile(column), _vocabulary(column)
    filled, characters = max(seen.filled, 1), max(vocabulary.characters.total(), 1)
    edits = np.array(list(map(edit_features, batch.old, batch.new)), dtype=float)
    features: dict[str, Any] = dict(zip(EditFeatures._fields, edits.T, strict=True))
    for side, texts in (("old", batch.old), ("new", batch.new)):
        counts = np.array([seen.count.get(text or "", 0) for text in texts])
        alike = np.array([seen.skeletons.get(skeleton_of(text or ""), 0) for text in texts])
        features |= {f"{side}_count": counts, f"{side}_share": counts / filled}
        features[f"{side}_pattern_share"] = alike / filled
    if batch.repairs[0].kind in (Kind.TYPO, Kind.DEPENDENCY):
        features |= _word_uses(batch, column)
    typed = (
        difference(a or "", b or "").typed[:1] for a, b in zip(batch.old, batch.new, strict=True)
    )
    return features | {
        "count_ratio": features["new_count"] / np.maximum(features["old_count"], 1),
        "typed_share": np.array([vocabulary.characters[key] for key in typed]) / characters,
        "column_cells": seen.filled,
        "column_distinct": len(seen.values) / filled,
        "column_agreement": chance_of_agreeing(column),
        "column_gaps": len(gaps(column)) / len(column),
        "column_listed_words": vocabulary.listed,
        "column_of_numbers": seen.content == "number",
        "column_of_dates": seen.content == "date",
        "column_of_measures": is_measure(column),
        "column_candidates": len(batch.rows) / len(column),
    }


def _by_dependencies(table: Table, batch: Candidates, related: Relations) -> dict[str, Floats]:
    """By row: whether its keys, and the cells that this column determines, go with each text."""
    if not related.dependencies or batch.column is None:
        return {}
    column, rows = table[batch.column], batch.rows
    old = column.codes[rows]
    new = np.array([column.index.get(text or "", NULL) for text in batch.new])[batch.owner]
    nothing = np.zeros(len(rows))
    names = ("keys_for_new", "keys_for_old", "keys_against", "row_for_new", "row_for_old")
    heard = {name: [nothing] for name in (*names, "row_against")}
    for dependency in related.dependencies:
        counted = contingency(table, dependency)
        weight, group, held = counted.strength, counted.group[rows], counted.codes[rows]
        # A row is no evidence for itself, and one more in each divisor discounts small groups.
        is_counted = (group | held) >= 0
        others = counted.size[group] - is_counted
        for_old = (counted.count(group, held) - is_counted) / (others + 1)
        if dependency.column == batch.column:
            for_new = counted.count(group, new) / (others + 1)
            heard["keys_for_new"].append(weight * for_new)
            heard["keys_for_old"].append(weight * for_old)
            heard["keys_against"].append(weight * (others / (others + 1) - for_new))
        else:
            size, agreeing = counted.size[new] * (held >= 0), counted.count(new, held)
            against = (size - agreeing) / (size + 1)
            heard["row_for_new"].append(weight * agreeing / (size + 1) * (1 - counted.shares[held]))
            heard["row_for_old"].append(weight * for_old * against * (old >= 0))
            heard["row_against"].append(weight * against)
    features = {name: np.max(each, axis=0) for name, each in heard.items()}
    return features | {
        "all_for_new": np.sum(heard["keys_for_new"] + heard["row_for_new"], axis=0),
        "all_against": np.sum(heard["keys_against"] + heard["row_against"], axis=0),
    }


def _by_equations(table: Table, batch: Candidates, related: Relations) -> dict[str, Floats]:
    """By row: how many equations hold with the old text, and how many with the new."""
    if not related.equations or batch.column is None:
        return {}
    name, rows = batch.column, batch.rows
    plain = notation(table[name]).plain
    new = np.array([float(plain(text or "") or "nan") for text in batch.new])[batch.owner]
    return {
        feature: np.sum([would_hold(table, e, name, rows, amounts) for e in related.equations], 0)
        for feature, amounts in (
            ("sums_for_old", amounts_of(table[name])[rows]),
            ("sums_for_new", new),
        )
    }


@per_column
def _percentiles(column: Column) -> Floats:
    """By row, the rank of its amount from -1 to 1, and 0 where it has none."""
    amounts = amounts_of(column)
    ordered = np.sort(amounts[shuffled(len(column))])
    ordered = ordered[np.isfinite(ordered)]
    ranks = ordered.searchsorted(amounts) + ordered.searchsorted(amounts, "right")
    return np.where(np.isfinite(amounts), ranks / max(len(ordered), 1) - 1, 0)


@per_pair
def _correlation(left: Column, right: Column) -> float:
    """Spearman's rank correlation, on a sample."""
    rows = shuffled(len(left))[:_ROWS_CORRELATED]
    one, other = _percentiles(left)[rows], _percentiles(right)[rows]
    return float(one @ other / (np.sqrt((one @ one) * (other @ other)) + 1e-9))


def _by_correlation(table: Table, batch: Candidates, related: Relations) -> dict[str, Floats]:
    """By row: whether the best correlated column is extreme too, as a tiny area's outline is."""
    column = table[batch.column or ""]
    best = max(
        (table[name] for name in related.amounts), key=lambda c: abs(_correlation(column, c))
    )
    correlation = _correlation(column, best)
    direction = np.sign(_percentiles(column)[batch.rows] * correlation)
    return {
        "correlation": np.full(len(batch.rows), abs(correlation)),
        "row_as_extreme": direction * _percentiles(best)[batch.rows],
    }
