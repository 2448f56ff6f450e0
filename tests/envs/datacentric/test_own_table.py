from dataclasses import replace

import numpy as np
import pytest

import scrubgym
from scrubgym.envs.datacentric.presets import PRESETS
from scrubgym.errors import ScrubgymError
from scrubgym.runs.rollout import follow
from scrubgym.seeds import Draw


def pets(folder, signal):
    rng, path = np.random.default_rng(0), folder / "pets.csv"
    lines = ["id,weight,height,coat,kind"]
    for row in range(300):
        weight, height = rng.normal(20 + signal * (row % 2), 2, size=2)
        coat, kind = rng.choice(["red", "tan", "grey"]), ("house cat", "dog")[row % 2]
        lines.append(f"{row},{weight:.1f},{height:.1f},{coat},{kind}")
    path.write_text("\n".join(lines))
    return path


def check_calibration(env, seeds):
    targets = set()
    for seed in seeds:
        targets.add(target := env.reset(seed).observation.target_accuracy)
        assert env.step("submit").metrics["accuracy"] <= target - 0.05
        assert follow(env, env.preset.episode.oracle, "oracle", seed, "train").success
    assert len(targets) > 1


def test_a_users_table_gets_a_target_for_each_instance(tmp_path):
    env = scrubgym.make(table=pets(tmp_path, signal=4), target="kind")
    assert (env.preset.id, env.preset.env) == ("pets", "datacentric")
    assert env.preset.description.endswith("from weight, height, coat.")
    check_calibration(env, range(8))


@pytest.mark.parametrize("target", ["Species", "Sex"])
def test_penguins_pose_calibrated_tasks(pairs, target):
    file = pairs / "penguins" / "penguins_raw.csv"
    check_calibration(scrubgym.make(table=file, target=target), range(8))


def test_a_class_can_be_named_by_its_first_letters(tmp_path):
    env = scrubgym.make(table=pets(tmp_path, signal=4), target="kind")
    env.reset(0)
    assert env.step("query_augmenter House").error is None


def test_a_target_that_nothing_predicts_leaves_no_room(tmp_path):
    with pytest.raises(ScrubgymError, match=r"no room .* even clean, .* a guess at 50%"):
        scrubgym.make(table=pets(tmp_path, signal=0), target="kind")


def test_calibration_gives_up_with_the_cause_if_no_cure_reaches_the_target():
    with pytest.raises(ScrubgymError, match="no room between dirty and reference accuracy"):
        replace(PRESETS[0].build, target=0.999)(Draw("pets", 1, "train", 0))
