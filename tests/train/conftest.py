import contextlib
import io
import json
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

from scrubgym.train.config import load_config

NOTEBOOK = Path(__file__).parents[2] / "notebooks/smoke.ipynb"

# On a busy machine, threads that wait for each other make small models many times slower.
torch.set_num_threads(1)


@pytest.fixture(scope="session")
def smoke(tmp_path_factory):
    """The `smoke` preset, trained once by running the notebook's cells."""
    folder, names, printed = tmp_path_factory.mktemp("notebook"), {}, io.StringIO()
    with contextlib.chdir(folder), contextlib.redirect_stdout(printed):
        for cell in json.loads(NOTEBOOK.read_text())["cells"]:
            if cell["cell_type"] == "code":
                exec("".join(cell["source"]), names)
    return SimpleNamespace(
        out=folder / names["out"],
        config=names["config"],
        comparison=names["comparison"],
        printed=printed.getvalue(),
    )


@pytest.fixture
def unevaluated():
    """The `smoke` preset without its evaluation, and with any other changes."""
    return lambda **changes: load_config("smoke", **{"evaluation": {"episodes": 0}} | changes)
