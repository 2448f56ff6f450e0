import json
import subprocess
import sys

import pytest

import scrubgym

HEAVY = ("openenv", "gradio", "torch", "numba")


def loaded_by(code):
    program = f"import sys\ntry: {code}\nfinally: print(*sys.modules, file=sys.stderr)"
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return set(result.stderr.split())


def test_help_loads_no_numerical_library():
    loaded = loaded_by("from scrubgym.cli.app import app; app(['--help'])")
    assert "typer" in loaded
    assert not loaded & {*HEAVY, "numpy", "polars", "pydantic"}


def test_playing_repair_loads_no_server_model_or_compiler():
    loaded = loaded_by("import scrubgym; scrubgym.make('repair_easy').reset(seed=0)")
    assert "numpy" in loaded
    assert not loaded & set(HEAVY)


def test_version(cli):
    assert cli("--version").stdout == f"scrubgym {scrubgym.__version__}\n"


def test_tasks_lists_every_environment(cli):
    listed = json.loads(cli("tasks", "--json").stdout)
    environments = {"sql", "repair", "datacentric", "quality", "validation", "records"}
    assert {task["env"] for task in listed} == environments
    table = cli("tasks").stdout
    assert all(task["max_steps"] > 0 and task["id"] in table for task in listed)


def test_a_person_types_the_actions_and_a_mistake_costs_a_step(cli):
    played = cli("play", "repair_easy", "--seed", 4, input="dance\napply 1\nsubmit\n").stdout
    env = scrubgym.make("repair_easy")
    env.reset(seed=4)
    steps = [env.step(action) for action in ("dance", "apply 1", "submit")]
    assert all(step.text in played for step in steps)
    assert f"return {steps[-1].reward:.3f}" in played


def test_the_oracle_can_be_watched(cli):
    played = cli("play", "master_audit", "--seed", 0, "--agent", "oracle").stdout
    assert "finished: success" in played.splitlines()[-1]


def test_eval_prints_only_json_and_writes_a_run_folder(cli, tmp_path):
    chosen = ("--task", "repair_easy", "--agent", "random", "--agent", "oracle", "--episodes", 3)
    random, oracle = json.loads(cli("eval", *chosen, "--json", cwd=tmp_path).stdout)
    assert (random["agent"], oracle["episodes"], oracle["success_rate"]) == ("random", 3, 1)
    assert random["mean_return"] < oracle["mean_return"] and oracle["mean_steps"] > 1
    (run,) = (tmp_path / "runs").iterdir()
    assert {"config.json", "summary.json", "traces.jsonl"} <= {file.name for file in run.iterdir()}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("play repair_simple", "the tasks are repair_easy, repair_medium"),
        ("eval --task repair_easy --agent clever", "unknown agent 'clever'; use random"),
        ("eval --task repair_easy --reward classic", "it offers outcome"),
        ("eval --pair nowhere", "nowhere"),
        ("eval --target label", "--target needs --table"),
        ("audit --task nothing", "unknown task 'nothing'"),
        ("export nowhere -o chat.jsonl", "nowhere"),
    ],
)
def test_a_wrong_argument_gets_one_line_and_leaves_nothing(cli, tmp_path, arguments, message):
    result = cli(*arguments.split(), cwd=tmp_path)
    (line,) = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (2, "")
    assert message in line
    assert not list(tmp_path.iterdir())
