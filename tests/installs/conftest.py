"""Tests that install into new virtual environments. `make test-installs` runs them."""

import subprocess
import venv
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).parents[2]


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    """The folder of programs of a virtual environment that holds only pip."""
    home = tmp_path_factory.mktemp("venv")
    venv.create(home, with_pip=True)
    return home / "bin"


@pytest.fixture(scope="module")
def install(fresh):
    def pip(*arguments):
        command = [fresh / "pip", "install", "--quiet", "--no-compile", *arguments]
        subprocess.run(command, check=True)

    return pip
