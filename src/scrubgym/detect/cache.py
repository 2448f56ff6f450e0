"""Results that depend on several columns, kept for as long as all of those live."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial, wraps
from typing import Any, TypeVar
from weakref import ref

from scrubgym.table import Table

T = TypeVar("T")


def per_projection(compute: Callable[..., T]) -> Callable[..., T]:
    """Turns `compute(projection, *settings)` into a cached `compute(table, names, *settings)`.

    The projection is the table cut down to the named columns, so a result cannot depend on any
    other. Neither the result nor a setting may refer to a column, or that is never freed.
    """
    results: dict[Hashable, tuple[T, list[ref[Any]]]] = {}

    @wraps(compute)
    def cached(table: Table, names: Sequence[str], *settings: Hashable) -> T:
        key = (*names, *map(id, map(table.columns.__getitem__, names)), id(table.ids), settings)
        if (known := results.get(key)) is None:
            columns = {name: table.columns[name] for name in names}
            forget = partial(results.pop, key)
            result = compute(Table(columns, table.ids, table.next_id), *settings)
            watched = [ref(anchor, forget) for anchor in (table.ids, *columns.values())]
            known = results[key] = result, watched
        return known[0]

    return cached
