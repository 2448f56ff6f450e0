from types import SimpleNamespace

import pytest
import torch

from scrubgym.train.config import load_config
from scrubgym.train.pipeline import train
from tests.train.notebooks import run_notebook

# On a busy machine, threads that wait for each other make small models many times slower.
torch.set_num_threads(1)


@pytest.fixture(scope="session")
def smoke(tmp_path_factory):
    """The `smoke` preset, trained once by running its notebook."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SCRUBGYM_PREFIX_TREE", "1")
        return run_notebook("smoke", tmp_path_factory.mktemp("notebook"))


@pytest.fixture(scope="session")
def sql_run(tmp_path_factory):
    """The `smoke` preset on `sql`, with a control, and with some domains kept for validation."""
    config = load_config(
        "smoke",
        tasks=["sql_easy,rows=40"],
        warmup={"examples": 16, "curriculum": {"sql_easy,rows=40,columns=1": 16}, "detours": 0.5},
        grpo={"steps": 2, "groups": 1},
        control={},
        validation={"tables": 0.4, "episodes": 1},
        evaluation={"episodes": 1},
    )
    out = tmp_path_factory.mktemp("sql")
    return SimpleNamespace(out=out, config=config, comparison=train(config, out))


@pytest.fixture
def unevaluated():
    """The `smoke` preset without its evaluation, and with any other changes."""
    return lambda **changes: load_config("smoke", **{"evaluation": {"episodes": 0}} | changes)
