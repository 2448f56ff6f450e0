"""Data profiling: what a column holds, worked out once for all generators."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress
from typing import Literal

import numpy as np

from scrubgym.table import Column, per_column
from scrubgym.table.column import Floats, Indices
from scrubgym.table.dates import readings
from scrubgym.table.nulls import may_be_null, missing
from scrubgym.table.numbers import DecimalMark, is_amount, plain_number, read_number
from scrubgym.table.texts import skeleton_of

Content = Literal["number", "date", "text"]

_DIGITS = bytes.maketrans(b"0123456789", b"9" * 10)
_SAMPLED_ROWS = 40_000
_REACH = 20
"""In a wide table, a column is compared with this many on either side of it."""
LEADING = 4
"""It is also compared with the first few, where keys usually stand."""
_SAMPLE = 24
_MOST = 0.6
_VERSION = re.compile(r"(?:[1-9]\.[0-9]+|[0-9]+\.[0-9])\.[0-9]{2}")
_ADDRESS = re.compile(r"[^\s@]+@[^\s@]+|(?:[A-Za-z]+://|www\.|\.{0,2}/)\S+")


def totals(keys: Sequence[str], counts: Sequence[int]) -> dict[str, int]:
    """The sum of the counts for each key, in order of first appearance."""
    summed = Counter(keys)
    for key, count in compress(zip(keys, counts, strict=True), map((1).__lt__, counts)):
        summed[key] += count - 1
    return summed


def is_address(value: str) -> bool:
    """A mail address, a URL or a path: one character more or less leads somewhere else."""
    return bool(_ADDRESS.fullmatch(value))


@dataclass(frozen=True, eq=False)
class Profile:
    """A column's distinct values and their counts.

    Most questions are put to `text` or to the few distinct skeletons, not to each value: that is
    what keeps a column of a million ids cheap.
    """

    values: tuple[str, ...]
    counts: list[int]

    @cached_property
    def filled(self) -> int:
        return sum(self.counts)

    @cached_property
    def count(self) -> dict[str, int]:
        return dict(zip(self.values, self.counts, strict=True))

    @cached_property
    def text(self) -> str:
        """The values, one to a line."""
        text = "\n".join(self.values)
        if text.count("\n") >= len(self.values):
            return "\n".join(value.replace("\n", "\r") for value in self.values)
        return text

    def masked(self, mask: bytes) -> list[str]:
        """Each value with its ASCII characters translated."""
        raw = self.text.encode(errors="surrogatepass").translate(mask)
        return raw.decode(errors="surrogatepass").split("\n") if self.values else []

    @cached_property
    def skeleton(self) -> list[str]:
        """Each value with every digit written as 9."""
        skeleton = self.masked(_DIGITS)
        shared: dict[str, str] = {}
        return list(map(shared.setdefault, skeleton, skeleton))

    @cached_property
    def skeletons(self) -> dict[str, int]:
        """How many cells have each skeleton."""
        return totals(self.skeleton, self.counts)

    def having(self, skeletons: Iterable[str]) -> list[str]:
        """The values that have one of these skeletons."""
        if not (wanted := set(skeletons)):
            return []
        return list(compress(self.values, map(wanted.__contains__, self.skeleton)))

    @cached_property
    def sample(self) -> list[str]:
        """The values of a few evenly spread cells, less those that may stand for null."""
        ranks = (np.arange(_SAMPLE) + 0.5) * (self.filled / _SAMPLE)
        if self.filled <= _SAMPLE:
            ranks = np.arange(self.filled) + 0.5
        picked = [self.values[at] for at in np.cumsum(self.counts).searchsorted(ranks).tolist()]
        nulls = set(filter(may_be_null, set(picked)))
        return [value for value in picked if value not in nulls] or [
            value for value in self.values[:_SAMPLE] if not may_be_null(value)
        ]

    @cached_property
    def content(self) -> Content:
        """What most cells are. A number may carry marks and a unit."""
        if not any("9" in skeleton for skeleton in self.skeletons) or not self.sample:
            return "text"
        needed = _MOST * len(self.sample)
        if sum(is_amount(skeleton_of(value)) for value in self.sample) >= needed:
            return "number"
        dates = misses = 0
        for value in self.sample:
            if readings(value) and not _VERSION.fullmatch(value):
                dates += 1
            else:
                misses += 1
            if dates >= min(needed, 6 + 4 * misses):
                return "date"
            if misses > min(len(self.sample) - needed, 6 + 4 * dates):
                break
        return "text"

    @cached_property
    def unplain(self) -> list[str]:
        """The skeletons that are no plain number."""
        return [skeleton for skeleton in self.skeletons if plain_number(skeleton) is None]

    @cached_property
    def numbers(self) -> Floats:
        """Each value as a plain number, or NaN."""
        texts: Iterable[str] = self.values
        if self.unplain:
            texts = map(dict.fromkeys(self.having(self.unplain), "nan").get, texts, texts)
        return np.fromiter(map(float, texts), float, len(self.values))

    @cached_property
    def ranked(self) -> Floats:
        """The cells that are plain numbers, in ascending order; none unless most cells are."""
        if self.content != "number":
            return np.empty(0)
        cells = np.sort(self.numbers.repeat(self.counts))
        cells = cells[: cells.searchsorted(np.inf)]
        return cells if 3 * len(cells) >= self.filled else np.empty(0)

    @cached_property
    def decimal_mark(self) -> DecimalMark:
        """The mark that more cells need in order to be numbers at all."""
        balance = sum(
            count * (bool(read_number(skeleton, ",")) - bool(read_number(skeleton, ".")))
            for skeleton, count in self.skeletons.items()
        )
        return "," if balance > 0 else "."

    @cached_property
    def decimals(self) -> int | None:
        """The number of places, if nearly all plain numbers have the same."""
        places: Counter[int] = Counter()
        for skeleton, count in self.skeletons.items():
            if plain_number(skeleton) is not None:
                places[len(skeleton.partition(".")[2])] += count
        most = places.most_common(1)
        return most[0][0] if most and most[0][1] >= 0.95 * places.total() else None


@per_column
def profile(column: Column) -> Profile:
    """The column's profile, of which each part is worked out when it is first asked for."""
    return Profile(column.values, column.counts.tolist())


@per_column
def gaps(column: Column) -> Indices:
    """The positions of the missing cells."""
    return np.flatnonzero(missing(column))


@per_column
def chance_of_agreeing(column: Column) -> float:
    """The probability that two different cells, neither null, hold the same text."""
    counts = column.counts
    total = int(counts.sum())
    return (int(counts @ counts) - total) / (total * (total - 1)) if total > 1 else 1.0


@lru_cache(maxsize=32)
def shuffled(height: int) -> Indices:
    """A bounded sample of row positions, in a scattered order that depends on the height alone."""
    return np.random.default_rng(0).choice(height, min(height, _SAMPLED_ROWS), replace=False)


def nearby(names: Sequence[str], name: str, reach: int = _REACH) -> list[str]:
    """The columns that one is compared with, so that time is linear in a table's width."""
    place = names.index(name)
    if place < LEADING or len(names) <= 2 * reach:
        return [*names[:place], *names[place + 1 :]]
    start = max(place - reach, LEADING)
    return [*names[:LEADING], *names[start:place], *names[place + 1 : place + reach + 1]]
