"""A server in a process of its own, on a free loopback port."""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil

SERVE = ("scrubgym", "serve", "--port", "0")


@contextmanager
def launched(
    *arguments: object, env: Mapping[str, str] | None = None, python: str = sys.executable
) -> Iterator[tuple[str, psutil.Process]]:
    """Runs a module whose first line of output ends in its address, and waits until it answers."""
    command = [python, "-m", *map(str, arguments)]
    merged = {**os.environ, "SCRUBGYM_TOKEN": "", **(env or {})}
    root = Path(__file__).parents[2]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True, env=merged, cwd=root) as process:
        try:
            if not (announcement := process.stdout.readline()):
                raise RuntimeError("the server did not start")
            url = announcement.split()[-1]
            httpx.get(f"{url}/health", timeout=180, trust_env=False).raise_for_status()
            yield url, process
        finally:
            process.terminate()
