import json
import os
import subprocess

import pytest

import scrubgym
from tests.endpoint import endpoint


def player(seen):
    return "submit" if "removed" in seen else "DELETE FROM t WHERE _row = 0"


def test_verifiers_plays_the_example_and_reports_our_reward(
    checkout, fresh, install, server_url, tmp_path
):
    # With no uv on the path, verifiers would download one.
    install("verifiers[openenv]==0.4.0", "uv")
    example = (checkout / "examples/verifiers.toml").read_text()
    (tmp_path / "eval.toml").write_text(example.replace("http://127.0.0.1:8000", server_url))
    with endpoint(player) as model:
        options = ["--model", "scripted", "--client.base-url", model.url]
        env = os.environ | model.env | {"PATH": f"{fresh}{os.pathsep}{os.environ['PATH']}"}
        command = [fresh / "vf-eval", "@", "eval.toml", *options]
        subprocess.run(command, cwd=tmp_path, env=env, check=True, timeout=300)

    (stored,) = tmp_path.glob("outputs/*/traces.jsonl")
    episodes = [json.loads(line) for line in stored.read_text().splitlines()]
    assert len(episodes) == 2
    instructions = scrubgym.make("sql_easy").instructions
    openings = [json.loads(request["messages"][0]["content"]) for request in model.requests]
    assert {seen["observation"]["metadata"]["instructions"] for seen in openings} == {instructions}
    for episode in episodes:
        reset = episode["task"]["data"]["reset"]
        ours = scrubgym.make(reset["task_id"])
        step = ours.reset(reset["seed"], reset["split"])
        while not step.done:
            step = ours.step(player(step.text))
        (trace,) = episode["traces"]
        assert trace["rewards"]["openenv_reward"]["score"] == pytest.approx(step.reward)
        assert episode["ok"] and step.metrics["damaged"] > 0
