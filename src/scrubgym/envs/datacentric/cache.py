"""What the rollouts of one seed share: instances, and the tables and fits reached from them."""

import threading
from collections.abc import Callable, Hashable
from operator import itemgetter
from typing import Any, TypeVar

from cachetools import LRUCache

T = TypeVar("T")


class Cache:
    """Forgets the least recently used entries once their sizes add up to more than `limit`."""

    def __init__(self, limit: int) -> None:
        self._entries = LRUCache[Hashable, tuple[Any, int]](limit, getsizeof=itemgetter(1))
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], T], size: Callable[[T], int]) -> T:
        with self._lock:
            entry: tuple[T, int] | None = self._entries.get(key)
        if entry is None:
            value = make()  # Outside the lock, so that other threads carry on meanwhile.
            entry = value, min(size(value), int(self._entries.maxsize))
            with self._lock:
                self._entries[key] = entry
        return entry[0]

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()


BYTES_PER_CELL = 200
"""An allowance for a cell's text, code and number, and for its part of a forest."""

SHARED = Cache(128 * 2**20)
