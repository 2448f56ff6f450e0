"""How many times faster the whole `scrubgym eval` command is with two workers than with one."""

import subprocess
import sys
import tempfile
import time

EPISODES = 20


def _seconds(workers: int) -> float:
    with tempfile.TemporaryDirectory() as run:
        options = ["--episodes", str(EPISODES), "--workers", str(workers), "--out", run]
        began = time.perf_counter()
        command = [sys.executable, "-m", "scrubgym", "eval", *options]
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - began


def measure() -> float:
    return _seconds(1) / _seconds(2)
