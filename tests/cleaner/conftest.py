import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from scrubgym.cli.app import app


@pytest.fixture
def orders(tmp_path, monkeypatch):
    """The shipped example, alone in the working folder."""
    shutil.copy(Path(__file__).parents[2] / "examples" / "orders.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    return Path("orders.csv")


@pytest.fixture
def run():
    """The command line in this process, where an error is raised and not printed."""
    return lambda line, typed=None: CliRunner().invoke(app, line, typed, catch_exceptions=False)
