import subprocess
import sys

import pytest

from scrubgym.errors import ScrubgymError
from scrubgym.train.config import load_config
from scrubgym.train.folder import claimed, resumed


@pytest.mark.parametrize("preset", ["smoke", "cpu", "gpu"])
@pytest.mark.parametrize("env", ["datacentric", "repair", "quality", "records", "sql"])
def test_a_stored_config_reads_back_the_same(preset, env, tmp_path):
    config = load_config(preset, env=env)
    assert {level.env for level in config.levels()} == {env}
    (tmp_path / "stored.toml").write_text(config.to_toml())
    assert load_config(tmp_path / "stored.toml") == config


def test_a_file_changes_only_what_it_names_of_its_preset(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('preset = "gpu"\r\n[grpo]\r\nsteps = 7\r\n', encoding="utf-8-sig")
    config = load_config(path)
    assert (config.grpo.steps, config.grpo.generations, config.warmup.examples) == (7, 8, 9480)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[grpo]\nstesp = 3", "grpo.stesp: no such setting"),
        ("[grpo]\ngenerations = 1", "grpo.generations: .* 2"),
        ("[warmup]\nlearning_rate = nan", "warmup.learning_rate"),
        ("[warmup]\nteacher = 'oracle'", "no teacher 'oracle'; use random"),
        ("[warmup]\nvariety = {random = 0.6, playbook = 0.6}", "add up to more than 1"),
        ("env = 'chess'", "unknown environment 'chess'"),
        ("env = 'repair'\nreward = 'classic'", "repair has no reward 'classic'"),
        ("env = 'datacentric'\ntasks = ['null_hunter']", "datacentric has no task 'null_hunter'"),
        ("env = 'sql'\n[warmup]\nteacher = 'heuristic'", "heuristic acts on what the obs"),
        ("[warmup]\nteacher = 'herustic'", "no teacher 'herustic'; .* or the folder"),
        ("[warmup]\nteacher = 'none'\n[control]", "needs a teacher"),
        ("[grpo.vllm]\nbeta = 1", "only use_vllm and"),
        ("[model]\nlayers = [[0, 1]]\n[grpo.vllm]\nuse_vllm = true", "every layer"),
        ("for = 3", r"as in \[for.sql.model\]"),
        ("model = 'gpt2'", "model: "),
        ("format = 2", "format: "),
        ("steps: 3", "is not TOML"),
    ],
)
def test_a_bad_setting_is_named(text, message, tmp_path):
    (tmp_path / "bad.toml").write_text(f"preset = 'smoke'\n{text}")
    with pytest.raises(ScrubgymError, match=message):
        load_config(tmp_path / "bad.toml")


@pytest.mark.parametrize(
    ("given", "env", "first"),
    [
        ({}, "datacentric", "task_1_easy"),
        ({"corpus": "tables"}, "sql", "sql_easy"),
        ({"table": "a.csv"}, "sql", "sql_easy"),
        ({"table": "a.csv", "target": "y"}, "datacentric", "task_1_easy"),
        ({"pair": "folder"}, "repair", "repair_easy"),
        ({"tasks": ["repair_easy,rows=50"]}, "repair", "repair_easy,rows=50"),
    ],
)
def test_the_environment_follows_from_the_tasks_or_the_data(given, env, first):
    config = load_config("gpu", **given)
    assert (config.env, config.tasks[0]) == (env, first)
    assert config.warmup.teacher == ("oracle" if env == "sql" else "heuristic")


def test_data_moves_a_preset_to_the_environment_that_plays_it():
    assert load_config("smoke", corpus="tables").tasks == ("sql_easy",)


def test_a_reward_that_can_be_farmed_is_only_trained_on_when_asked_for():
    assert load_config("smoke", env="quality").reward == "outcome"
    assert load_config("smoke", env="quality", reward="classic").reward == "classic"
    assert load_config("smoke").reward == "classic"


def test_a_stored_run_keeps_the_defaults_that_it_began_with(tmp_path):
    began = load_config("smoke", env="quality", reward="classic", model={"completion_tokens": 12})
    with claimed(tmp_path, began):
        (tmp_path / "logs/grpo").mkdir(parents=True)
    assert resumed(tmp_path, load_config("smoke", env="quality")) == began
    asked = resumed(tmp_path, load_config("smoke", env="quality", reward="outcome"))
    with pytest.raises(ScrubgymError, match=r"other settings \(reward\)"), claimed(tmp_path, asked):
        pass


def test_an_unknown_preset_lists_the_presets(cli):
    result = cli("train", "tpu")
    assert result.returncode == 2
    assert result.stderr == "scrubgym: 'tpu' is neither a file nor a preset (cpu, gpu, smoke)\n"


def test_a_missing_extra_gives_the_install_command(tmp_path):
    hidden = "import sys; sys.modules.update(datasets=None); import scrubgym.cli.app as a; a.main()"
    command = [sys.executable, "-c", hidden, "train", "smoke"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 2
    assert 'pip install ".[train]"' in result.stderr
    assert not list(tmp_path.iterdir())
