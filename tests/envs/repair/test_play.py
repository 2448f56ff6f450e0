from random import Random
from statistics import fmean

import pytest

import scrubgym
from scrubgym.envs.repair.episode import RepairEpisode
from scrubgym.envs.repair.presets import LEVELS
from scrubgym.errors import ScrubgymError
from scrubgym.seeds import Draw
from scrubgym.table import Table
from scrubgym.truth.domains import find_domain
from scrubgym.truth.instance import Fault, Task, Truth


def play(env, agent, seed=0):
    step, rng = env.reset(seed), Random(seed)
    script = env.episode.oracle()
    while not step.done:
        policy = env.episode.policies.get(agent)
        step = env.step(policy(step.observation, rng) if policy else next(script))
        assert agent == "random" or step.error is None
    return step


def begin(dirty, truth):
    env = scrubgym.make("repair_easy")
    env.begin(RepairEpisode(Task(Draw("tiny", 1, "train", 0), dirty, "People.", 10), truth))
    return env


def write_csv(path, table):
    rows = [table.names, *zip(*table.to_dict().values(), strict=True)]
    path.write_text("".join(",".join(c or "NA" for c in row) + "\n" for row in rows), "utf-8")
    return path


def test_the_outcome_is_paid_at_the_end_less_the_steps_used():
    clean = Table.of({"city": ["Lyon", "Oslo", "Rome", "Bern"], "age": ["30", "40", "50", "60"]})
    dirty = Table.of({"city": ["Lyno", "Olso", "Roem", "Bern"], "age": ["30", "40", "50", "600"]})
    faults = (
        *(Fault("typo", row, "city") for row in range(3)),
        Fault("impossible", 3, "age", False),
    )
    env = begin(dirty, Truth(clean, faults))
    commands = ["replace city Lyno Lyon", "set 1 city Oslo", "flag 3 age", "nonsense", "submit"]
    steps = [env.step({"message": command}) for command in commands]
    assert [step.reward for step in steps] == pytest.approx([0, 0, 0, 0, 3 / 4 - 0.05 * 5 / 10])
    assert steps[3].error and not steps[-1].success


@pytest.mark.parametrize(
    ("command", "success"), [("rows 0", True), ("flag 0 city", False), ("set 0 city Nice", False)]
)
def test_a_clean_table_passes_only_if_it_is_left_alone(command, success):
    table = Table.of({"city": ["Lyon", "Oslo"]})
    env = begin(table, Truth(table))
    env.step(command)
    assert env.step("submit").success == success


@pytest.mark.parametrize("level", LEVELS)
def test_the_oracle_repairs_everything_within_the_budget(level):
    env = scrubgym.make(level)
    for seed in range(3):
        step = play(env, "oracle", seed)
        assert step.stop == "finished" and step.metrics["wrong_after"] == 0


@pytest.mark.slow
def test_judgement_pays_on_the_medium_level():
    env = scrubgym.make("repair_medium")
    random, playbook, heuristic, oracle = (
        fmean(play(env, agent, seed).reward for seed in range(40))
        for agent in ("random", "playbook", "heuristic", "oracle")
    )
    assert random < playbook <= heuristic - 0.1 <= oracle - 0.2
    assert oracle >= 0.85


def test_the_filler_repairs_a_stated_default_which_the_heuristic_leaves():
    env = scrubgym.make("repair_medium", kinds=["stated_default"], domain="deliveries")
    last = play(env, "filler", 0)
    assert last.metrics["wrong_after"] == 0 < last.metrics["wrong_before"]
    assert play(env, "heuristic", 0).metrics["wrong_after"] == last.metrics["wrong_before"]


def test_rows_kinds_rate_and_domain_are_parameters():
    env = scrubgym.make("repair_easy", rows=300, kinds=5, rate=0.05, domain="clinic")
    assert env.reset(0).observation.brief.startswith("Clinic visits.")
    assert env.preset.id == "repair_easy,rows=300,kinds=5,rate=0.05,domain=clinic"
    faults, (rows, columns) = env.episode.truth.faults, env.episode.table.shape
    assert rows == 300 and len({fault.kind for fault in faults}) == 5
    assert 0.03 <= len(faults) / (rows * columns) <= 0.07
    assert play(env, "oracle").success


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"rows": 3}, "from 20 to 100,000"),
        ({"rows": "50"}, "whole number"),
        ({"rate": 5}, "share of the cells"),
        ({"rate": float("nan")}, "share of the cells"),
        ({"kinds": 0}, "from 1 to 13"),
        ({"kinds": []}, "list of fault kinds"),
        ({"kinds": ["typos"]}, "unknown fault kind 'typos'; the kinds are .*typo"),
        ({"domain": "zoo"}, "unknown domain 'zoo'; the domains are .*clinic"),
        ({"size": 5}, "unknown parameter 'size'"),
        ({"domain": "clinic", "kinds": "source_conflict"}, "no place for source_conflict"),
    ],
)
def test_a_bad_parameter_is_named(parameters, message):
    with pytest.raises(ScrubgymError, match=message):
        scrubgym.make("repair_easy", **parameters).reset(0)


def test_a_users_table_is_spoiled_afresh_for_each_seed(tmp_path):
    table = find_domain("payroll").draw(150, 0, Random(1)).table
    env = scrubgym.make(table=write_csv(tmp_path / "wages.csv", table))
    hashes = set()
    for seed in range(4):
        assert play(env, "oracle", seed).success
        hashes.add(env.identity.content_hash)
    assert env.preset.id == "wages" and len(hashes) == 4


def test_the_nulls_of_a_users_table_are_not_held_against_the_agent(tmp_path):
    table = Table.of({"mass": [None, *map(str, range(30, 49))], "sex": [*"FM" * 9, None, "None"]})
    env = scrubgym.make(table=write_csv(tmp_path / "birds.csv", table))
    env.reset(0)
    clean = env.episode.truth.clean
    assert "NA" not in (*clean["mass"].values, *clean["sex"].values)
    assert "None" in clean["sex"].values


def test_a_table_too_short_to_hold_evidence_is_refused(tmp_path):
    with pytest.raises(ScrubgymError, match="has 2 rows; a task needs at least 10"):
        scrubgym.make(table=write_csv(tmp_path / "short.csv", Table.of({"a": "xy", "b": "12"})))


def test_a_pair_has_one_instance_in_which_flags_are_neutral(tmp_path):
    (tmp_path / "dirty.csv").write_text("city,age\nLyno,30\nOslo,400\n")
    (tmp_path / "clean.csv").write_text("city,age\nLyon,30\nOslo,40\n")
    env = scrubgym.make(pair=tmp_path)
    assert env.reset(1).text == env.reset(2, "test").text
    for command in ("set 0 city Lyon", "flag 1 age", "flag 0 age"):
        env.step(command)
    metrics = env.step("submit").metrics
    assert [metrics[name] for name in ("precision", "recall", "wrong_after")] == [1, 0.5, 1]


def test_the_heuristic_repairs_the_hospital_pair(pairs):
    assert play(scrubgym.make(pair=pairs / "hospital"), "heuristic").metrics["f1"] >= 0.80
