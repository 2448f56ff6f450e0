"""Worker processes, and the pool that lends one for the length of a step.

A worker is only a cache: all state is the caller's. So any number of sessions share a few workers,
one that is killed costs only the time to start another, and a session has nothing to close.
"""

import atexit
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Pipe
from pathlib import Path
from typing import Any

from scrubgym.errors import ScrubgymError

MAX_WORKERS = 16
"""For each process that runs SQL. Further steps wait for their turn."""
_START_SECONDS = 120


class Crashed(Exception):
    """The worker ended, or sent what it never should."""


class Worker:
    """A process that runs worker.py. It is a new interpreter, and so holds nothing of this one."""

    def __init__(self, memory: int) -> None:
        if os.name != "posix":
            raise ScrubgymError("SQL needs Linux or macOS, whose process limits confine it")
        self.memory = memory
        self.table: object = None
        """The table that its `t` is known to equal."""
        self.scratch: object = ()
        """The scratch that it is known to hold."""
        self._channel, theirs = Pipe()
        arguments = (theirs.fileno(), os.getpid(), memory)
        with theirs:
            self.process = subprocess.Popen(
                [
                    sys.executable,
                    "-PS",
                    Path(__file__).with_name("worker.py"),
                    *map(str, arguments),
                ],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                cwd="/",
                env=_environment(),
                start_new_session=True,  # Ctrl-C is for the parent to handle.
            )
        try:
            self.receive(time.monotonic() + _START_SECONDS, 100)
        except (Crashed, TimeoutError):
            self.close()
            raise ScrubgymError("the SQL worker did not start: is duckdb installed?") from None

    @property
    def alive(self) -> bool:
        return not self._channel.closed and self.process.poll() is None

    def send(self, **request: Any) -> None:
        try:
            self._channel.send_bytes(json.dumps(request).encode())
        except OSError:
            raise Crashed from None

    def receive(self, deadline: float, most_bytes: int) -> dict[str, Any]:
        """The next message. Raises `TimeoutError` at the deadline, by `time.monotonic`."""
        seconds = deadline - time.monotonic()
        if seconds <= 0 or not self._channel.poll(seconds):
            raise TimeoutError
        try:
            # Never pickle: the worker runs an agent's statements, and is not trusted.
            return dict(json.loads(self._channel.recv_bytes(most_bytes)))
        except (EOFError, OSError, ValueError):
            raise Crashed from None

    def close(self) -> None:
        self._channel.close()
        self.process.kill()
        self.process.wait()


def _environment() -> dict[str, str]:
    """No key, home folder, time zone or locale: only what Python needs to find DuckDB."""
    paths = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path if entry)
    needed = ("LD_LIBRARY_PATH", "PYTHONHOME")
    inherited = {name: os.environ[name] for name in needed if name in os.environ}
    return {**inherited, "PYTHONPATH": paths, "HOME": "/nonexistent", "TZ": "UTC"}


class Pool:
    """Starts a worker only when none is idle."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """Starts afresh, as a forked child must: the workers are still its parent's."""
        self.idle: list[Worker] = []
        self._lock = threading.Lock()
        self._turns = threading.Semaphore(MAX_WORKERS)

    @contextmanager
    def lend(self, memory: int, is_ready: Callable[[Worker], bool]) -> Iterator[Worker]:
        """A worker with this limit on memory: one that is ready, if there is one."""
        with self._turns:
            worker = self._take(memory, is_ready) or Worker(memory)
            try:
                yield worker
            finally:
                if worker.alive:
                    with self._lock:
                        self.idle.append(worker)

    def close(self) -> None:
        """Ends the idle workers. The pool can still be used."""
        with self._lock:
            while self.idle:
                self.idle.pop().close()

    def _take(self, memory: int, is_ready: Callable[[Worker], bool]) -> Worker | None:
        with self._lock:
            if not self.idle:
                return None
            # Among equals, the one that has been idle for longest.
            worker = max(self.idle, key=lambda idle: (idle.memory == memory, is_ready(idle)))
            self.idle.remove(worker)
        if worker.memory == memory and worker.alive:
            return worker
        worker.close()
        return None


POOL = Pool()
atexit.register(POOL.close)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=POOL.forget)
