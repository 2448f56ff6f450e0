import subprocess
import sys

import pytest

from scrubgym.errors import ScrubgymError
from scrubgym.train.config import load_config


@pytest.mark.parametrize("preset", ["smoke", "cpu", "gpu"])
@pytest.mark.parametrize("env", ["datacentric", "repair", "quality", "validation", "records"])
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
        ("tasks = ['null_hunter']", "datacentric has no task 'null_hunter'"),
        ("model = 'gpt2'", "model: "),
        ("format = 2", "format: "),
        ("steps: 3", "is not TOML"),
    ],
)
def test_a_bad_setting_is_named(text, message, tmp_path):
    (tmp_path / "bad.toml").write_text(f"preset = 'smoke'\n{text}")
    with pytest.raises(ScrubgymError, match=message):
        load_config(tmp_path / "bad.toml")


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
