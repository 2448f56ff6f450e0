"""What holds for the instances of the three levels."""

import json
import os
import subprocess
import sys
from functools import cache
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scrubgym
from scrubgym.envs.repair.presets import LEVELS
from scrubgym.ops import load_op
from scrubgym.seeds import Draw
from scrubgym.truth.grading.cells import find_wrong
from scrubgym.workbench import Workbench

SEEDS = {"repair_easy": 200, "repair_medium": 40, "repair_hard": 10}
every_level = pytest.mark.parametrize("level", LEVELS)

HASHES = """
import json, scrubgym
def content(env, seed):
    text = env.reset(seed, "test").text
    return env.identity.content_hash, env.episode.truth.clean.digest, env.episode.truth.faults, text
levels = [scrubgym.make(f"repair_{level}") for level in ("easy", "medium", "hard")]
print(json.dumps([content(env, seed) for env in levels for seed in range(4)]))
"""
PLUG_IN = """
from scrubgym.truth.corruptions import Site
from scrubgym.truth.domain import Domain
from scrubgym.truth.fields import Lookup, Serial

ZOO = Domain("Zoo animals.", (Serial("tag", "Z"), Lookup("animal", "Okapi; Tapir; Lemur")))

def backwards(state, count):
    sites = [Site(name, lambda text: text[::-1]) for name in state.structure.categories]
    return state.inject("backwards", sites, count)
"""


@cache
def instances(level):
    preset = scrubgym.make(level).preset
    return [preset.build(Draw(level, preset.version, "train", s)) for s in range(SEEDS[level])]


@cache
def python(code, **env):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | env, capture_output=True, check=True).stdout


@every_level
def test_a_level_has_its_rows_and_its_number_of_kinds(level):
    fewest, most = LEVELS[level].kinds
    for task, truth in instances(level):
        # Were copies simply added, the number of rows would give them away.
        assert task.table.ids.tolist() == list(range(LEVELS[level].rows))
        assert not truth.faults or fewest <= len({fault.kind for fault in truth.faults}) <= most


@every_level
def test_the_faults_on_record_are_all_that_is_wrong(level):
    for task, truth in instances(level):
        assert find_wrong(truth, task.table).total == len(truth.faults)


@every_level
def test_the_text_holds_the_whole_brief_and_every_column(level):
    for task, _ in instances(level)[:10]:
        text = Workbench(task.table, task.rules, task.brief).observe(task.budget).render()
        assert task.brief in text and all(name in text for name in task.table.names)


def test_about_one_instance_in_twenty_is_already_clean():
    assert 0.02 <= fmean(not truth.faults for _, truth in instances("repair_easy")) <= 0.09


@pytest.mark.parametrize("level", ["repair_medium", "repair_hard"])
def test_about_a_quarter_of_the_findings_are_harmful(level):
    harmful = [
        find_wrong(truth, task.table.apply(finding.op.run(task.table).patch)).total
        > len(truth.faults)
        for task, truth in instances(level)
        for finding in Workbench(task.table, task.rules).findings
    ]
    assert 0.15 <= fmean(harmful) <= 0.35


def test_training_never_sees_the_domains_of_the_test_split():
    briefs = {task.brief for task, _ in instances("repair_easy")}
    assert not any(brief.startswith(("Books", "Car hire")) for brief in briefs)


@pytest.mark.parametrize(
    ("level", "version", "content_hash"),
    [
        ("repair_easy", 1, "f58461ee2da2850342a8b56f52f5b0ff"),
        ("repair_medium", 1, "8ffed05b67cf3c82f3675639fc75fea4"),
        ("repair_hard", 1, "69c96d310a479b2688063e3c4775ae3e"),
    ],
)
def test_an_instance_changes_only_with_its_version(level, version, content_hash):
    task, _ = instances(level)[1]
    assert (task.draw.version, task.content_hash) == (version, content_hash)


def test_an_instance_is_the_same_in_any_process(capsys):
    exec(HASHES, {})
    here = json.loads(capsys.readouterr().out)
    assert here == json.loads(python(HASHES, PYTHONHASHSEED="1"))
    assert here == json.loads(python(HASHES, PYTHONHASHSEED="2"))


def test_plug_ins_are_used_by_name_and_change_no_built_in_instance(tmp_path):
    (tmp_path / "zoo.py").write_text(PLUG_IN)
    (info := tmp_path / "zoo-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: zoo\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[scrubgym.domains]\nzoo = zoo:ZOO\n[scrubgym.corruptions]\nbackwards = zoo:backwards\n"
    )
    use = """
env = scrubgym.make("repair_easy", domain="zoo", kinds=["backwards"])
env.reset(0)
print(*(env.episode.table[f.column][f.row] for f in env.episode.truth.faults))
"""
    built_in, animals = python(HASHES + use, PYTHONPATH=str(tmp_path)).splitlines()
    assert built_in == python(HASHES, PYTHONHASHSEED="1").strip()
    assert animals and set(animals.split()) <= {b"ipakO", b"ripaT", b"rumeL"}


@settings(max_examples=25)
@given(
    st.integers(0, 2**63 - 1),
    st.lists(st.sampled_from(["apply 1", "apply 1", "apply 2", "reject 1", "undo"]), max_size=10),
)
def test_a_stored_recipe_replays_exactly(seed, commands):
    env = scrubgym.make("repair_medium")
    env.reset(seed)
    for command in commands:
        env.step(command)
    table = env.episode.task.table
    for stored in json.loads(json.dumps([op.dump() for op in env.episode.bench.recipe])):
        table = table.apply(load_op(stored).run(table).patch)
    assert table == env.episode.table
