"""Results that depend on several columns, kept for as long as all of those live."""

from collections.abc import Callable, Hashable, Iterable
from functools import wraps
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
    def remembered(table: Table, names: Iterable[str], *settings: Hashable) -> T:
        columns = {name: table.columns[name] for name in names}
        key = (*columns, *map(id, columns.values()), id(table.ids), settings)
        if (known := results.get(key)) is None:

            def forget(_: object) -> None:
                results.pop(key, None)

            result = compute(Table(columns, table.ids, table.next_id), *settings)
            watched = [ref(anchor, forget) for anchor in (table.ids, *columns.values())]
            known = results[key] = result, watched
        return known[0]

    return remembered
