import json
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from functools import partial

import pytest
import torch
from peft import AutoPeftModelForCausalLM
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from transformers import AutoTokenizer

from scrubgym.agents import weights as loading
from scrubgym.agents.models import load_model_agent
from scrubgym.client import connect
from scrubgym.envs.registry import make, presets
from scrubgym.errors import ScrubgymError
from scrubgym.runs.rollout import Rollout, rollout
from scrubgym.train import rollouts
from scrubgym.train.comparison import Comparison
from scrubgym.train.config import load_config
from scrubgym.train.folder import claimed
from scrubgym.train.pipeline import train
from tests.servers import threaded
from tests.train.notebooks import run_notebook


def weights(adapter):
    tensors = load_file(adapter / "adapter_model.safetensors")
    return {name: tensor.tolist() for name, tensor in tensors.items()}


def logged(out, phase, key):
    steps = json.loads((out / f"logs/{phase}.json").read_text())["steps"]
    return {entry["step"]: entry[key] for entry in steps if key in entry}


def orders(start, end):
    rows = "".join(f"{n},{n * 1.25:.2f},Town {'AB'[n % 2]}\n" for n in range(start, end))
    return f"id,price,town\n{rows}"


def copy_warmup(smoke, out):
    late = shutil.ignore_patterns("adapter", "grpo*", "eval", "plots", "results.json")
    shutil.copytree(smoke.out, out, ignore=late, dirs_exist_ok=True)


def test_the_notebook_trains_compares_and_shows_an_episode(smoke):
    assert "GRPO       success" in smoke.printed
    assert "\nbudget 30\n> " in smoke.printed


def test_a_run_leaves_logs_plots_and_paired_results(smoke):
    for phase, tag in (("sft", "loss"), ("grpo", "held_out/return/task_1_easy")):
        events = EventAccumulator(str(smoke.out / "logs" / phase)).Reload()
        shown = {event.step: event.value for event in events.Scalars(f"train/{tag}")}
        assert shown == pytest.approx(logged(smoke.out, phase, tag))
    assert list(logged(smoke.out, "grpo", "held_out/success/task_1_easy")) == [0, 2, 4]
    for plot in ("curves", "baselines"):
        assert (smoke.out / f"plots/{plot}.png").read_bytes().startswith(b"\x89PNG")
    stored = (smoke.out / "results.json").read_text()
    assert str(smoke.out) not in stored
    assert Comparison.model_validate_json(stored) == smoke.comparison
    pooled = {row.agent: row for row in smoke.comparison.rows[0.0] if row.task == "all"}
    assert list(pooled) == ["random", "playbook", "heuristic", "warm-up", "GRPO", "oracle"]
    assert pooled["GRPO"].versus["warm-up"].seeds == 8


def test_both_phases_change_the_adapter(smoke):
    losses = list(logged(smoke.out, "sft", "loss").values())
    assert sum(losses[-10:]) < sum(losses[:10]) / 3
    assert weights(smoke.out / "adapter") != weights(smoke.out / "warmup")
    divergence = logged(smoke.out, "grpo", "kl")
    assert divergence[1] == 0 < divergence[4]


def test_a_finished_run_is_not_trained_again(smoke):
    written = (smoke.out / "adapter").stat().st_mtime_ns
    assert train(smoke.config, smoke.out) == smoke.comparison
    assert (smoke.out / "adapter").stat().st_mtime_ns == written


@pytest.mark.slow
def test_a_run_that_is_killed_and_then_interrupted_ends_with_the_same_weights(
    smoke, unevaluated, tmp_path
):
    command = ["env", "OMP_NUM_THREADS=1", sys.executable, "-m", "scrubgym", "train", "smoke"]
    command += ["--out", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("SFT steps: 56/"))
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert list(tmp_path.glob("checkpoints/sft/*/complete"))
    torn = tmp_path / "checkpoints/sft/checkpoint-99"
    torn.mkdir()
    (torn / "optimizer.pt").write_bytes(b"cut off")

    @contextmanager
    def interrupting(title):
        def progress(done, total):
            if (title, done) == ("GRPO steps", 3):
                raise KeyboardInterrupt

        yield progress

    with pytest.raises(KeyboardInterrupt):
        train(unevaluated(), tmp_path, bars=interrupting)
    train(unevaluated(), tmp_path)
    assert weights(tmp_path / "adapter") == weights(smoke.out / "adapter")
    assert logged(tmp_path, "grpo", "reward") == logged(smoke.out, "grpo", "reward")


@pytest.mark.slow
def test_a_server_that_goes_away_stops_the_run_and_another_finishes_it(
    smoke, unevaluated, tmp_path, monkeypatch
):
    monkeypatch.setattr(rollouts, "connect", partial(connect, patience=0.2))
    copy_warmup(smoke, tmp_path)
    with ExitStack() as server:
        url = server.enter_context(threaded(max_sessions=16))

        @contextmanager
        def unplugging(_):
            yield lambda done, total: done == 3 and server.close()

        with pytest.raises(ScrubgymError, match=f"server .*at {url}"):
            train(unevaluated(), tmp_path, url, bars=unplugging)
    with pytest.raises(ScrubgymError, match=f"no server answers at {url}"):
        train(unevaluated(), tmp_path / "new", url)
    assert not (tmp_path / "new/warmup.jsonl").exists()
    with threaded(max_sessions=16) as url:
        train(unevaluated(), tmp_path, url)
    assert weights(tmp_path / "adapter") == weights(smoke.out / "adapter")


@pytest.mark.parametrize("env", ["repair", "quality", "validation", "records"])
def test_the_other_environments_train(env, unevaluated, tmp_path):
    task = next(task for task, preset in presets().items() if preset.env == env)
    config = unevaluated(
        env=env,
        tasks=[task],
        model={"completion_tokens": 2},
        warmup={"examples": 4, "epochs": 1},
        grpo={"steps": 1, "groups": 1, "generations": 2},
        validation={"episodes": 1},
    )
    with pytest.warns(UserWarning, match="completion_tokens is 2, but .* replies are longer"):
        train(config, tmp_path)
    assert logged(tmp_path, "grpo", "episode_steps")[1] >= 1
    assert list(logged(tmp_path, "grpo", f"held_out/return/{task}")) == [0, 1]
    assert weights(tmp_path / "adapter")


@pytest.mark.slow
def test_two_processes_share_a_run(unevaluated, tmp_path):
    config = unevaluated(
        tasks=["task_1_easy"],
        model={"completion_tokens": 3},
        warmup={"examples": 64, "epochs": 2},
        grpo={"steps": 2, "groups": 1, "batch": 40},
    )
    (tmp_path / "two.toml").write_text(config.to_toml())
    launch = ["torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    launch += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    command = ["env", "GLOO_SOCKET_IFNAME=lo", sys.executable, "-m", *launch]
    command += ["-m", "scrubgym", "train", "two.toml", "--out", "run"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("Trained agent") == 1
    assert len(logged(tmp_path / "run", "sft", "loss")) == 64 * 2 / (8 * 2)
    assert weights(tmp_path / "run/adapter") != weights(tmp_path / "run/warmup")


@pytest.mark.filterwarnings("ignore:model.completion_tokens")
@pytest.mark.slow
def test_the_gpu_notebook_trains_float32_weights_on_a_four_bit_model(
    sql_run, tmp_path, monkeypatch
):
    """With the tiny model in place of the preset's, in bfloat16 as on a GPU."""
    for split, start in (("train", 100), ("test", 300)):
        (tmp_path / "corpus" / split).mkdir(parents=True)
        (tmp_path / f"corpus/{split}/orders_{start}.csv").write_text(orders(start, start + 80))
    shorter = {
        "tasks": ["sql_easy,steps=2"],
        "model": {"name": str(sql_run.out / "tiny"), "completion_tokens": 2},
        "warmup": {"examples": 3, "accumulation": 1},
        "grpo": {"steps": 2, "groups": 1, "generations": 2},
        "validation": {"episodes": 0, "tables": 0},
        "evaluation": {"episodes": 1, "temperatures": [0], "untrained": 0},
    }
    monkeypatch.setattr("scrubgym.train.config.load_config", partial(load_config, **shorter))
    monkeypatch.setattr(loading, "_fast_at_bfloat16", lambda: True)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    run = run_notebook("gpu", tmp_path)
    assert run.config.model.four_bit and "orders 300" in run.printed
    assert weights(run.out / "adapter") != weights(run.out / "warmup")
    for name in ("warmup", "adapter"):
        for tensor in load_file(run.out / name / "adapter_model.safetensors").values():
            assert tensor.dtype == torch.float32 and not tensor.equal(tensor.bfloat16().float())


def test_plain_peft_and_transformers_load_an_adapter_and_its_tokenizer(smoke):
    model = AutoPeftModelForCausalLM.from_pretrained(smoke.out / "adapter")
    tokenizer = AutoTokenizer.from_pretrained(smoke.out / "adapter")
    env = make("task_1_easy")
    [trace] = rollout([Rollout(env, "", 0)], load_model_agent(f"hf:{smoke.out / 'adapter'}", 0, 12))
    chat = tokenizer.apply_chat_template(
        trace.messages()[:2], add_generation_prompt=True, return_tensors="pt"
    )
    written = model.generate(**chat, max_new_tokens=12)[0, chat["input_ids"].shape[1] :]
    assert tuple(written.tolist()) == trace.steps[0].token_ids


def test_the_control_goes_on_from_the_warm_up_until_it_has_had_grpos_compute(sql_run):
    budget = sum(logged(sql_run.out, "grpo", "seconds").values())
    *earlier, last = logged(sql_run.out, "control", "seconds").values()
    assert sum(earlier) < budget <= sum(earlier) + last + 0.001
    first_loss = logged(sql_run.out, "control", "loss")[1]
    assert first_loss < logged(sql_run.out, "sft", "loss")[1]
    assert weights(sql_run.out / "control") != weights(sql_run.out / "warmup")
    assert logged(sql_run.out, "control", "held_out/return/sql_easy,rows=40")
    rows = {row.agent: row for row in sql_run.comparison.rows[0.0]}
    assert rows["GRPO"].versus["control"].seeds == 1


def test_a_control_for_a_noisy_warm_up_starts_afresh_with_the_compute_of_both(
    smoke, unevaluated, tmp_path
):
    shutil.copytree(smoke.out, tmp_path, dirs_exist_ok=True)
    for phase in ("sft", "grpo"):
        log = {"format": 1, "steps": [{"step": 1, "seconds": 0.2}]}
        (tmp_path / f"logs/{phase}.json").write_text(json.dumps(log))
    train(unevaluated(control={}), tmp_path)
    assert sum(logged(tmp_path, "control", "seconds").values()) >= 0.399
    assert logged(tmp_path, "control", "loss")[1] > logged(smoke.out, "sft", "loss")[1] / 2


def test_a_run_on_one_table_needs_no_warm_up_and_says_that_it_is_not_held_out(cli, tmp_path):
    table = tmp_path / "orders.csv"
    table.write_text(orders(100, 180))
    settings = "[model]\ncompletion_tokens = 3\n[grpo]\nsteps = 1\n[evaluation]\nepisodes = 1"
    (tmp_path / "short.toml").write_text(f"preset = 'smoke'\n{settings}")
    out = tmp_path / "run"
    command = [
        "train",
        tmp_path / "short.toml",
        "--table",
        table,
        "--teacher",
        "none",
        "--out",
        out,
    ]
    result = cli(*command)
    assert result.returncode == 0, result.stderr
    assert "orders:sql_easy" in result.stdout and "--corpus splits by table" in result.stderr
    assert (out / "adapter").exists() and not (out / "warmup").exists()
    table.write_text(orders(100, 181))
    with pytest.raises(ScrubgymError, match="the data has changed"):
        train(load_config(out / "config.toml"), out)


def test_a_run_on_a_pair_is_tested_on_what_it_trained_on_and_says_so(unevaluated, tmp_path):
    (tmp_path / "clean.csv").write_text(orders(100, 140))
    (tmp_path / "dirty.csv").write_text(orders(100, 140).replace("Town A", "town a", 3))
    config = unevaluated(
        pair=tmp_path,
        model={"completion_tokens": 2},
        warmup={"teacher": "none"},
        grpo={"steps": 1, "groups": 1, "generations": 2},
        validation={"episodes": 0},
        evaluation={"episodes": 1},
    )
    rows = train(config, tmp_path / "run").rows[0.0]
    assert "GRPO" in [row.agent for row in rows] and not any(row.held_out for row in rows)


def test_two_gpus_with_no_launcher_are_refused_with_both_remedies(smoke, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    with pytest.raises(ScrubgymError, match=r"CUDA_VISIBLE_DEVICES=0.*accelerate launch"):
        train(smoke.config, tmp_path)


def test_a_model_that_cannot_be_had_is_named_and_can_be_corrected(unevaluated, tmp_path):
    missing = tmp_path / "no-model"
    with pytest.raises(ScrubgymError, match=f"cannot load the model {missing}"):
        train(unevaluated(model={"name": str(missing)}), tmp_path / "run")
    with claimed(tmp_path / "run", unevaluated()):
        assert "no-model" not in (tmp_path / "run/config.toml").read_text()


def test_a_run_goes_on_from_the_adapter_of_another(smoke, unevaluated, tmp_path):
    model = {"name": str(smoke.out / "tiny"), "adapter": smoke.out / "warmup"}
    train(unevaluated(model=model, warmup={"examples": 8}, grpo={"steps": 1}), tmp_path)
    assert logged(tmp_path, "sft", "loss")[1] < logged(smoke.out, "sft", "loss")[1] / 3
    assert load_config(tmp_path / "config.toml").model.adapter == smoke.out / "warmup"


@pytest.mark.parametrize(
    ("folder", "changes", "message"),
    [
        ("warmup", {"rank": 4}, "does not fit"),
        ("warmup", {"frozen_layers": 1}, "does not fit"),
        ("warmup", {"layers": [[1, 2], [0, 1]]}, "does not fit"),
        ("logs", {}, "holds no adapter"),
    ],
)
def test_an_adapter_that_cannot_be_gone_on_from_is_refused(
    folder, changes, message, smoke, unevaluated, tmp_path
):
    model = {"name": str(smoke.out / "tiny"), "adapter": smoke.out / folder, **changes}
    with pytest.raises(ScrubgymError, match=message):
        train(unevaluated(model=model, warmup={"teacher": "none"}), tmp_path)


def test_a_setting_of_speed_alone_may_change_in_a_run(smoke, unevaluated, tmp_path):
    copy_warmup(smoke, tmp_path)
    with claimed(tmp_path, unevaluated(model={"prefix_tree": False})):
        assert "prefix_tree = false" in (tmp_path / "config.toml").read_text()


def test_a_folder_in_other_use_is_refused_and_left_alone(smoke, unevaluated, tmp_path):
    stored = (smoke.out / "config.toml").read_text()
    with pytest.raises(ScrubgymError, match=r"other settings \(seed\)"):
        train(unevaluated(seed=1), smoke.out)
    with claimed(smoke.out, smoke.config), pytest.raises(ScrubgymError, match="another training"):
        train(smoke.config, smoke.out)
    assert (smoke.out / "config.toml").read_text() == stored
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(ScrubgymError, match="files of something else"):
        train(smoke.config, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]
