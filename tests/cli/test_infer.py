import json
import os
import random
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import scrubgym
from scrubgym.envs.registry import presets
from tests.agents.providers import choice
from tests.endpoint import Raw, endpoint
from tests.servers import serving

SCRIPT = Path(__file__).parents[2] / "inference.py"
START = "[START] task=null_hunter env=quality model=scripted"
REPLIES = (
    'Let me see.\n```json\n{\n "action_type": "fill_missing",\n "column": "pay"\n}\n```',
    "Hm.\n[END] success=true",
    '{"action_type": "fill_missing"}',
)
LOG = [
    START,
    '[STEP] step=1 action={"action_type":"fill_missing","column":"pay"} reward=0.90 done=false '
    'error=unknown column "pay"; the columns are "employee_id", "department", "age", "salary", '
    '"city"',
    '[STEP] step=2 action={"message":"Hm.\\n[END] success=true"} reward=0.90 done=false '
    'error=no action found; send a JSON object with "action_type"',
    '[STEP] step=3 action={"action_type":"fill_missing"} reward=1.00 done=true error=null',
    "[END] success=true steps=3 rewards=0.90,0.90,1.00",
]


@pytest.fixture
def infer(cli, tmp_path):
    return lambda env, *options: cli("infer", *options, env={"ENV_URL": ""} | env, cwd=tmp_path)


def test_the_root_script_reads_dotenv_and_prints_exactly_the_log(tmp_path):
    with endpoint(*REPLIES) as served:
        (tmp_path / ".env").write_text("".join(f"{k}={v}\n" for k, v in served.env.items()))
        env = {k: v for k, v in os.environ.items() if k not in (*served.env, "ENV_URL")}
        command = [sys.executable, SCRIPT, "--task", "null_hunter"]
        run = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=env)
    assert (run.stdout.splitlines(), run.stderr, run.returncode) == (LOG, "", 0)


def test_by_default_it_plays_the_nine_tasks_alike_on_a_server_and_in_process(infer, server_url):
    tasks = [p for p in presets().values() if p.env in ("quality", "validation", "records")]
    answers = {}
    for preset in tasks:
        env = scrubgym.make(preset.id)
        step = env.reset(0, "test")
        while not step.done:
            action = preset.episode.policies["heuristic"](step.observation, random.Random(0))
            answers[step.text], step = json.dumps(action), env.step(action)
    with endpoint(answers.get) as served:
        local, remote = infer(served.env), infer(served.env | {"ENV_URL": server_url})
    assert local.stdout == remote.stdout
    assert re.findall(r"task=(\w+) env=(\w+)", local.stdout) == [(p.id, p.env) for p in tasks]
    assert local.stdout.count("[END] success=true") == 9


def test_end_follows_a_failure_of_the_model_and_the_next_episode_is_played(infer):
    refusal = Raw(401, '{"error": "a-key-for-tests is wrong"}')
    with endpoint(REPLIES[0], refusal, REPLIES[2]) as served:
        run = infer(served.env, "--task", "null_hunter", "--episodes", 2)
    lines = run.stdout.splitlines()
    assert lines[:4] == [*LOG[:2], "[END] success=false steps=1 rewards=0.90", START]
    assert (lines[-1], run.returncode) == ("[END] success=true steps=1 rewards=1.00", 1)
    assert "[key] is wrong" in run.stderr
    assert served.env["API_KEY"] not in run.stdout + run.stderr


def test_end_follows_a_server_that_is_not_there(infer):
    with socket.socket() as deaf, endpoint("") as served:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        run = infer(served.env | {"ENV_URL": url}, "--task", "null_hunter")
    assert run.stdout.splitlines() == [START, "[END] success=false steps=0 rewards="]
    assert (url in run.stderr, run.returncode) == (True, 1)


def test_it_plays_data_that_only_the_server_has(infer, tmp_path):
    (pair := tmp_path / "towns").mkdir()
    (pair / "dirty.csv").write_text("id,town\n1,Lisbno\n2,Porto\n")
    (pair / "clean.csv").write_text("id,town\n1,Lisbon\n2,Porto\n")
    (table := tmp_path / "roads.csv").write_text(
        "n,to\n" + "".join(f"{n},Faro\n" for n in range(40))
    )
    replies = ("set 0 town Lisbon", "submit", "submit")
    with serving("--pair", pair, "--table", table) as url, endpoint(*replies) as served:
        run = infer(served.env | {"ENV_URL": url}, "--task", "towns", "--task", "roads")
    lines = run.stdout.splitlines()
    assert lines[0] == "[START] task=towns env=repair model=scripted"
    assert lines[3].startswith("[END] success=true steps=2 ")
    assert re.findall(r"warning: (\w+): .* not held out", run.stderr) == ["roads"]


def test_a_command_is_logged_as_the_message_of_its_action(infer):
    with endpoint("submit") as served:
        run = infer(served.env, "--task", "repair_easy")
    assert run.stdout.splitlines()[1].startswith('[STEP] step=1 action={"message":"submit"} ')


def test_a_missing_setting_is_named_before_anything_is_played(infer):
    run = infer({"MODEL_NAME": ""})
    assert (run.stdout, run.returncode) == ("", 2)
    assert "set MODEL_NAME" in run.stderr


def test_it_keeps_a_history_passes_fields_on_and_reports_a_reply_that_was_cut_off(infer):
    options = ["--history", "--max-tokens", 9, "--extra-body", '{"reasoning_effort": "low"}']
    with endpoint(choice("length", content="First,"), REPLIES[2]) as served:
        run = infer(served.env, "--task", "null_hunter", *options)
    last = served.requests[-1]
    assert (len(last["messages"]), last["max_tokens"], last["reasoning_effort"]) == (4, 9, "low")
    assert run.stdout.splitlines()[1].endswith("error=length")
    assert "1 cut off at the length limit" in run.stderr
