import shutil
from pathlib import Path

import pytest


@pytest.fixture
def orders(tmp_path, monkeypatch):
    """The shipped example, alone in the working folder."""
    shutil.copy(Path(__file__).parents[2] / "examples" / "orders.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    return Path("orders.csv")
