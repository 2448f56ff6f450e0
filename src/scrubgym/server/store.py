"""State that outlives an HTTP request."""

import asyncio
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import HTTPException

from scrubgym.server.settings import Settings

T = TypeVar("T")
R = TypeVar("R")


@dataclass
class _Slot(Generic[T]):
    held: T
    used: float = field(default_factory=time.monotonic)
    callers: int = 0
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Store(Generic[T]):
    """Objects by key, at most `max_sessions` of them, each dropped once idle for too long.

    `needed` tells whether an object holds anything worth a place when another wants one.
    `close` is called with each object that is dropped.
    """

    def __init__(
        self,
        settings: Settings,
        needed: Callable[[T], bool],
        close: Callable[[T], None] = lambda _: None,
    ) -> None:
        self.settings, self._needed, self._close = settings, needed, close
        self._slots: dict[Hashable, _Slot[T]] = {}
        # A thread for each, so that slow objects never take all the threads from the others.
        self._threads = CapacityLimiter(settings.max_sessions)

    async def run(
        self, key: Hashable, work: Callable[[T], R], fresh: Callable[[], T], *, keep: bool = False
    ) -> R:
        """Does blocking work on the key's object, after any that is under way on it.

        With no such object the work gets a `fresh` one, which is stored only if `keep` is set.
        """
        if self.settings.workers > 1:
            raise HTTPException(
                409, "plain HTTP keeps its state in one process: use /ws, or serve with --workers 1"
            )
        self._expire()
        if (slot := self._slots.get(key)) is None:
            slot = _Slot(fresh())
            if keep:
                self._make_room()
                self._slots[key] = slot
        slot.callers += 1
        try:
            async with slot.turn:
                return await to_thread.run_sync(work, slot.held, limiter=self._threads)
        finally:
            slot.callers -= 1
            slot.used = time.monotonic()

    def _expire(self) -> None:
        horizon = time.monotonic() - self.settings.idle_seconds
        for key, slot in list(self._slots.items()):
            if not slot.callers and slot.used <= horizon:
                self._close(self._slots.pop(key).held)

    def _make_room(self) -> None:
        if len(self._slots) < self.settings.max_sessions:
            return
        spare = [k for k, s in self._slots.items() if not (s.callers or self._needed(s.held))]
        if not spare:
            raise HTTPException(
                429,
                f"the server is at its limit of {self.settings.max_sessions} sessions: "
                "finish one, or raise --max-sessions",
            )
        oldest = min(spare, key=lambda key: self._slots[key].used)
        self._close(self._slots.pop(oldest).held)
