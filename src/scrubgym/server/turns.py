"""The sessions' blocking work, done off the event loop and one job after another.

With a thread for each session, the threads spend more on passing Python's lock around than the
protocol costs, and starve the event loop of it.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

R = TypeVar("R")

SHIFT_SECONDS = 0.1
"""Results are handed back together, which is cheaper, but held for no longer than about this."""
PATIENCE_SECONDS = 0.05
"""A job that outlasts this keeps its thread, and the queue moves on in another."""


def _clock() -> float:
    """Processor time, since a busy machine makes no job heavy; and a little for one that blocks."""
    return time.process_time() + time.monotonic() / 20


@dataclass
class _Job:
    work: Callable[[], Any]
    answer: asyncio.Future[Any]
    result: Any = None
    error: Exception | None = None


@dataclass
class _Shift:
    """One thread's spell at the queue."""

    ends: float
    job_began: float


class Turns:
    def __init__(self, threads: int = 1) -> None:
        self._threads = ThreadPoolExecutor(threads)
        self._waiting: deque[_Job] = deque()
        self._finished: deque[_Job] = deque()
        self._running: set[asyncio.Future[None]] = set()
        self._driver: asyncio.Task[None] | None = None

    async def run(self, work: Callable[[], R]) -> R:
        answer: asyncio.Future[R] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Job(work, answer))
        if self._driver is None or self._driver.done():
            self._driver = asyncio.create_task(self._drive())
        return await answer

    async def _drive(self) -> None:
        while self._waiting:
            shift = _Shift(ends=_clock() + SHIFT_SECONDS, job_began=_clock())
            running = asyncio.get_running_loop().run_in_executor(self._threads, self._work, shift)
            self._running.add(running)
            running.add_done_callback(self._running.discard)
            running.add_done_callback(lambda _: self._hand_back())
            # Beside slow jobs any job is slower, and that must not make it count as one.
            patience = PATIENCE_SECONDS * len(self._running)
            while not running.done() and _clock() - shift.job_began < patience:
                await asyncio.wait([running], timeout=PATIENCE_SECONDS)
            shift.ends = 0
            self._hand_back()
            # Lets those answers go out before the next thread competes for the lock.
            await asyncio.sleep(0)

    def _work(self, shift: _Shift) -> None:
        with suppress(IndexError):
            while True:
                job = self._waiting.popleft()
                try:
                    job.result = job.work()
                except Exception as error:
                    job.error = error
                self._finished.append(job)
                shift.job_began = _clock()
                if shift.job_began > shift.ends:
                    return

    def _hand_back(self) -> None:
        while self._finished:
            job = self._finished.popleft()
            if job.answer.cancelled():
                continue
            if job.error is None:
                job.answer.set_result(job.result)
            else:
                job.answer.set_exception(job.error)
