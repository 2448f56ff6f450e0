"""Results that depend on several columns, kept for as long as all of those live."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial, wraps
from typing import Any, TypeVar
from weakref import ref

from scrubgym.table import Table

T = TypeVar("T")


def per_part(compute: Callable[..., T]) -> Callable[..., T]:
    """Turns `compute(part, *settings)` into a remembered `compute(table, names, *settings)`.

    `part` is the table cut down to the named columns, so a result cannot depend on any other.
    It must not refer to a column either, or neither is ever freed.
    """
    results: dict[Hashable, tuple[T, list[ref[Any]]]] = {}

    @wraps(compute)
    def remembered(table: Table, names: Sequence[str], *settings: Hashable) -> T:
        key = (*names, *map(id, map(table.columns.__getitem__, names)), id(table.ids), settings)
        if (known := results.get(key)) is None:
            columns = {name: table.columns[name] for name in names}
            forget = partial(results.pop, key)
            result = compute(Table(columns, table.ids, table.next_id), *settings)
            watched = [ref(anchor, forget) for anchor in (table.ids, *columns.values())]
            known = results[key] = result, watched
        return known[0]

    return remembered
