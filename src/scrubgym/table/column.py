"""One column, dictionary-encoded, so that work is done per distinct value and not per cell."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, wraps
from typing import Any, Literal, TypeVar
from weakref import ref

import numpy as np
from numpy.typing import ArrayLike, NDArray

Cell = str | None
Tag = Literal["text", "integer", "number", "boolean", "date"]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]
T = TypeVar("T")

NULL = -1
# Up to this many cells, a loop is quicker than the fixed cost of the array calls.
_FEW = 80


@dataclass(frozen=True, eq=False)
class Column:
    """Cell `i` is `values[codes[i]]`, or null where the code is -1.

    `values` holds each text in use once, in order of first appearance. Equal cells therefore give
    equal codes, and nothing computed from a column can depend on the edits that led to it.
    """

    values: tuple[str, ...]
    codes: NDArray[np.int32]
    tag: Tag = "text"

    def __post_init__(self) -> None:
        self.codes.flags.writeable = False

    @classmethod
    def of(cls, cells: Iterable[Cell], tag: Tag = "text") -> "Column":
        index: dict[str, int] = {}
        codes = [NULL if cell is None else index.setdefault(cell, len(index)) for cell in cells]
        return cls(tuple(index), np.array(codes, dtype=np.int32), tag)

    @classmethod
    def encoded(cls, values: Sequence[str], codes: Indices, tag: Tag = "text") -> "Column":
        """From distinct values in any order, some of which may be unused."""
        size, codes = len(codes), codes.astype(np.intp)  # Else each lookup would convert them.
        first, places = np.full(len(values) + 1, size), np.arange(size)
        np.minimum.at(first, codes, places)
        first[NULL] = size
        order = codes[first[codes] == places]
        recode = np.full(len(values) + 1, NULL, dtype=np.int32)
        recode[order] = places[: len(order)]
        return cls(tuple([values[code] for code in order.tolist()]), recode[codes], tag)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, position: int) -> Cell:
        code = int(self.codes[position])
        return None if code == NULL else self.values[code]

    def cells(self) -> list[Cell]:
        values = (*self.values, None)
        return [values[code] for code in self.codes.tolist()]

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy leaves behind what was remembered."""
        return Column, (self.values, self.codes, self.tag)

    @cached_property
    def results(self) -> dict[object, Any]:
        """What `per_column` functions have worked out, by function."""
        return {}

    def cells_at(self, positions: Indices | Mask | slice) -> list[Cell]:
        values = self.values
        return [None if code < 0 else values[code] for code in self.codes[positions].tolist()]

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        """How many cells hold each of `values`."""
        return np.bincount(self.codes + 1, minlength=len(self.values) + 1)[1:]

    @cached_property
    def nulls(self) -> Mask:
        return self.codes < 0

    @cached_property
    def index(self) -> dict[str, int]:
        """The code of each value."""
        return dict(zip(self.values, range(len(self.values)), strict=True))

    @cached_property
    def digest(self) -> bytes:
        content = json.dumps([self.tag, self.values]).encode() + self.codes.astype("<i4").tobytes()
        return hashlib.blake2b(content, digest_size=16).digest()

    def spread(self, per_value: ArrayLike, null: Any) -> NDArray[Any]:
        """One entry per cell, from one entry per distinct value and one for null."""
        lookup = np.asarray(per_value)
        return (np.concatenate((lookup, [null])) if lookup.size else np.array([null]))[self.codes]

    def holds(self, cells: Iterable[Cell]) -> Mask:
        """Which cells are one of these."""
        wanted = np.zeros(len(self.values) + 1, dtype=bool)
        wanted[
            [NULL if c is None else self.index[c] for c in cells if c is None or c in self.index]
        ] = True
        return wanted[self.codes]

    def differs(self, other: "Column") -> Mask:
        """Which cells have another text in a column of the same length."""
        theirs = other.spread([self.index.get(value, NULL - 1) for value in other.values], NULL)
        return np.asarray(self.codes != theirs)

    def take(self, positions: Indices | Mask) -> "Column":
        if len(codes := self.codes[positions]) <= _FEW:
            return Column.of(self.cells_at(positions), self.tag)
        return Column.encoded(self.values, codes, self.tag)

    def map(self, convert: Callable[[str], Cell]) -> "Column":
        """Converts each distinct value once. Nulls stay null."""
        converted = Column.of(map(convert, self.values))
        codes = self.spread(converted.codes, NULL).astype(np.int32)
        return Column(converted.values, codes, self.tag)

    def put(self, positions: Indices, cells: "Column") -> "Column":
        values, incoming = self._merge(cells)
        codes = self.codes.copy()
        codes[positions] = incoming
        return Column.encoded(values, codes, self.tag)

    def insert(self, positions: Indices, cells: "Column") -> "Column":
        """Puts each new cell before the cell that is now at its position."""
        values, incoming = self._merge(cells)
        return Column.encoded(values, np.insert(self.codes, positions, incoming), self.tag)

    def _merge(self, other: "Column") -> tuple[tuple[str, ...], Indices]:
        """Both vocabularies as one, and the other column's codes in it."""
        index = self.index.copy()
        codes = [index.setdefault(value, len(index)) for value in other.values]
        return tuple(index), other.spread(codes, NULL)


def per_column(compute: Callable[[Column], T]) -> Callable[[Column], T]:
    """Remembers a result for as long as its column lives.

    A patch shares the columns that it does not touch, so their results carry over from step to
    step. A result should not refer to its column, or both wait for the garbage collector.
    """

    @wraps(compute)
    def remembered(column: Column) -> T:
        # On the column itself: weak references to it cost a sixth of a repair step.
        if compute not in (results := column.results):
            results[compute] = compute(column)
        result: T = results[compute]
        return result

    return remembered


def per_pair(compute: Callable[[Column, Column], T]) -> Callable[[Column, Column], T]:
    """Like `per_column`, for a result that depends on two columns."""
    results: dict[tuple[int, int], tuple[T, ref[Column], ref[Column]]] = {}

    @wraps(compute)
    def remembered(left: Column, right: Column) -> T:
        if (known := results.get(key := (id(left), id(right)))) is None:
            forget = partial(results.pop, key)
            known = results[key] = compute(left, right), ref(left, forget), ref(right, forget)
        return known[0]

    return remembered
