"""The adapters that the repository ships."""

import re
from pathlib import Path
from statistics import fmean

import pytest

from scrubgym.envs.registry import make
from scrubgym.runs.rollout import Rollout, rollout
from scrubgym.runs.roster import load_agent
from scrubgym.train.comparison import Comparison
from scrubgym.train.config import load_config

SHIPPED = sorted(path.parent for path in Path(__file__).parents[2].glob("models/*/config.toml"))
shipped = pytest.mark.parametrize("folder", SHIPPED, ids=lambda folder: folder.name)


@shipped
def test_it_is_small_portable_and_comes_with_its_record(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= 6_000_000
    assert not [path for path in files if re.search(rb"/(tmp|home|root)/", path.read_bytes())]
    assert load_config(folder / "config.toml").env == folder.name
    assert Comparison.model_validate_json((folder / "results.json").read_bytes()).rows


@shipped
def test_it_still_beats_the_playbook_on_todays_observations(folder, monkeypatch, request):
    monkeypatch.setenv("SCRUBGYM_PREFIX_TREE", "1")
    tasks = load_config(folder / "config.toml").tasks
    task = tasks[len(tasks) // 2]
    # Each plays the kind of data that it was trained on.
    data = {"corpus": request.getfixturevalue("corpus")} if folder.name == "sql" else {}
    split = "test" if data else "train"

    def mean_return(name):
        episodes = [Rollout(make(task, **data), name, seed, split) for seed in range(12)]
        agent = load_agent(name, episodes[0].env.preset)
        return fmean(trace.total_reward for trace in rollout(episodes, agent))

    assert mean_return(f"hf:{folder}") > mean_return("playbook") + 0.1
