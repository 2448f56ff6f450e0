"""What the rollouts of one seed share: instances, and the tables and fits reached from them."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Cache:
    """Forgets the least recently used entries once their sizes add up to more than `limit`."""

    def __init__(self, limit: int) -> None:
        self.limit, self.size = limit, 0
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], T], size: Callable[[T], int]) -> T:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                known: T = self._entries[key][0]
                return known
        value = make()  # Outside the lock, so that other threads carry on meanwhile.
        with self._lock:
            if key not in self._entries:
                self._entries[key] = value, size(value)
                self.size += self._entries[key][1]
            while self.size > self.limit:
                self.size -= self._entries.popitem(last=False)[1][1]
        return value

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self.size = 0


BYTES_PER_CELL = 200
"""An allowance for a cell's text, code and number, and for its part of a forest."""

SHARED = Cache(128 * 2**20)
