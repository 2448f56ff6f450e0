import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from scrubgym.cli.app import app

pytest_plugins = ["tests.servers"]

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=5000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


@pytest.fixture(scope="session")
def pairs():
    """The folder of real dirty and clean pairs."""
    if not (folder := os.environ.get("SCRUBGYM_PAIRS")):
        pytest.skip("SCRUBGYM_PAIRS is unset; `scrubgym pairs fetch` downloads the real pairs")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def corpus():
    """The folder of real tables as published, with `train`, `test` and `pairs`."""
    if not (folder := os.environ.get("SCRUBGYM_CORPUS")):
        pytest.skip("SCRUBGYM_CORPUS is unset; `scrubgym corpus fetch` downloads the real tables")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def cli():
    """Runs the real command in a process of its own."""

    def run(*arguments, env=None, **options):
        command = [sys.executable, "-m", "scrubgym", *map(str, arguments)]
        merged = {**os.environ, **(env or {})}
        return subprocess.run(command, capture_output=True, text=True, env=merged, **options)

    return run


@pytest.fixture
def run():
    """The command line in this process, where an error is raised and not printed."""
    return lambda line, typed=None: CliRunner().invoke(app, line, typed, catch_exceptions=False)
