"""Where work runs: in this process, in local worker processes, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from scrubgym.errors import ScrubgymError, missing_extra

Job = TypeVar("Job")
Item = TypeVar("Item")

_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Workers:
    count: int = 1
    cluster: str | None = None
    """The address of a Dask scheduler."""

    def run(self, work: Callable[[Job], Iterable[Item]], jobs: Iterable[Job]) -> Iterator[Item]:
        """The results of every job, in the jobs' order wherever they ran.

        `work` must pickle. A cluster runs a job again if its worker dies.
        """
        if self.count == 1 and self.cluster is None:
            for job in jobs:
                yield from work(job)
            return
        with _on_cluster(self.cluster) if self.cluster else _local(self.count) as executor:
            for results in executor.map(partial(_collect, work), list(jobs)):
                yield from results


def _collect(work: Callable[[Job], Iterable[Item]], job: Job) -> list[Item]:
    return list(work(job))


@contextmanager
def _local(count: int) -> Iterator[Executor]:
    # A forked child would inherit the locks of Polars' and PyTorch's threads, and can hang.
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _serve_parent)
    try:
        yield pool
    except BrokenExecutor:
        raise ScrubgymError("a worker process died; what was finished is kept") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _serve_parent() -> None:
    """Leaves Ctrl-C to the parent, and ends the worker if the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    exit_with_parent()


def exit_with_parent() -> None:
    """In a process that `multiprocessing` started, ends it as soon as its parent has gone."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _on_cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise missing_extra("cluster", "--cluster") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ScrubgymError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        yield client.get_executor(pure=False)
