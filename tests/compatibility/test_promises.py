import json
import tomllib
from random import Random

import pytest

import scrubgym
from scrubgym.cleaner import Cleaning, Recipe
from scrubgym.runs.folder import RunFolder
from scrubgym.runs.rollout import replay
from scrubgym.table import Rules, Table
from scrubgym.train.config import load_config
from scrubgym.truth.corruptions import Scene, Site
from scrubgym.truth.domain import Original
from tests.compatibility.promises import HERE, RECORD, instances, recorded

STORED = HERE / "stored"


def each(pattern):
    return pytest.mark.parametrize("path", sorted(STORED.glob(pattern)), ids=lambda p: p.name)


def holds(loaded, stored):
    """Whether all that was stored is still there. Later versions may add to it."""
    if isinstance(stored, dict):
        return all(key in loaded and holds(loaded[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(loaded) == len(stored) and all(map(holds, loaded, stored))
    return loaded == stored


def test_a_corruption_written_with_the_released_names_still_works():
    scene = Scene(Original(Table.of({"plot": ["Hilltop"] * 9}), "Plots.", Rules()), Random(0))
    site = Site("plot", str.upper, alike=("plot",))
    damage = scene.corrupt(lambda scene, count: scene.spoil("shouted", [site], count), 2)
    assert len(damage.faults) == scene.dirty["plot"].cells().count("HILLTOP") == 2
    assert scene.spoiled == {("shouted", "plot")}


def test_a_task_version_always_has_the_same_instances():
    known = recorded("instances")
    assert set(instances()) == known, f"raise the task's version; then, {RECORD}"
    assert len({tuple(line.split()[:2]) for line in known}) == len(known)


@each("run-*")
def test_a_stored_run_opens_whole(path):
    folder, lines = RunFolder(path), (path / "traces.jsonl").read_text().splitlines()
    loaded = {
        "config.json": folder.plan().model_dump(mode="json"),
        "summary.json": {
            "format": 1,
            "rows": [r.model_dump(mode="json") for r in folder.summary()],
        },
    }
    for name, content in loaded.items():
        assert holds(content, json.loads((path / name).read_text()))
    traces = [trace.model_dump(mode="json") for trace in folder.traces()]
    assert len(lines) == 5 and holds(traces, [json.loads(line) for line in lines])


@each("run-*")
def test_a_stored_trace_earns_the_same_again(path):
    # In `repair`, `apply 1` means what today's detectors find first, and those improve.
    for trace in (trace for trace in RunFolder(path).traces() if trace.env != "repair"):
        env = scrubgym.make(trace.task, reward=trace.reward)
        assert replay(trace, env).total_reward == pytest.approx(trace.total_reward)


@each("recipe-*")
def test_a_stored_recipe_gives_the_same_file(path, tmp_path):
    recipe = Recipe.load(path / "tidy.recipe.json")
    Cleaning.replayed(recipe, path / "messy.csv").save(tmp_path / "tidy.csv")
    assert (tmp_path / "tidy.csv").read_bytes() == (path / "tidy.csv").read_bytes()


@each("recipe-*")
def test_a_stored_recipe_opens_whole(path):
    stored = path / "tidy.recipe.json"
    assert holds(Recipe.load(stored).model_dump(mode="json"), json.loads(stored.read_text()))


@each("recipe-*/next.csv")
def test_a_stored_recipe_does_the_same_to_a_later_file(path, tmp_path):
    Cleaning.replayed(Recipe.load(path.with_name("tidy.recipe.json")), path).save(
        tmp_path / "o.csv"
    )
    assert (tmp_path / "o.csv").read_bytes() == path.with_name("next.tidy.csv").read_bytes()


@each("training-*")
def test_a_stored_training_config_opens_whole(path):
    stored = tomllib.loads((path / "config.toml").read_text())
    assert holds(tomllib.loads(load_config(path / "config.toml").to_toml()), stored)
