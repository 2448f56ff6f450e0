"""The server as OpenEnv's own client, validator and graders see it."""

import json
import random
import shutil
from pathlib import Path

import jsonschema
import pytest
from openenv.cli.__main__ import app as openenv_command
from openenv.core import GenericEnvClient
from openenv.validation.graders import Subject, runtime
from openenv.validation.parsers.openenv_yaml import OpenEnvYamlParser
from openenv.validation.runtime.collector import collect_runtime_evidence
from openenv.validation.runtime.contracts import RuntimePlan, load_runtime_plan
from typer.testing import CliRunner

import scrubgym
from scrubgym.actions import as_json
from scrubgym.envs.registry import presets
from scrubgym.server.openenv_env import OpenEnvEnvironment
from tests.server import toy

ROOT = Path(__file__).parents[2]
FIRST = {preset.env: task for task, preset in reversed(presets().items())}
MANIFEST = OpenEnvYamlParser().parse(ROOT)


def heuristic_actions(task, seed):
    env, actions = scrubgym.make(task), []
    step = env.reset(seed)
    while not step.done:
        chosen = env.episode.policies["heuristic"](step.observation, random.Random(0))
        actions.append(as_json(env.episode.parse(chosen) if isinstance(chosen, str) else chosen))
        step = env.step(actions[-1])
    return actions


def assert_graders_pass(url, plan, tmp_path):
    evidence = collect_runtime_evidence(url, plan, episode_timeout_s=120)
    subject = Subject(ROOT, MANIFEST, None, None, tmp_path, evidence)
    graders = (runtime.RewardWellFormedGrader, runtime.ObservationSchemaGrader)
    for grader in (*graders, runtime.StateContractGrader):
        result = grader().run(subject)
        assert result.status.value == "pass", result.evidence


@pytest.mark.parametrize("mount", ["", *(f"/envs/{name}" for name in FIRST)])
def test_openenv_validate_passes_against_the_server(server_url, mount):
    arguments = ["validate", "--url", server_url + mount, "--json"]
    result = CliRunner().invoke(openenv_command, arguments)
    assert result.exit_code == 0, result.output
    assert json.loads(result.stdout)["passed"]


def test_openenv_validate_passes_on_the_manifest(tmp_path):
    # On a copy: it fails a tree that changes while it looks, as other tests' caches make this one.
    for name in ("openenv.yaml", "Dockerfile", "pyproject.toml", MANIFEST.execution.probe_path):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    result = CliRunner().invoke(openenv_command, ["validate", str(tmp_path), "--skip-build"])
    assert result.exit_code == 0, result.output


def test_the_runtime_graders_pass_on_the_manifests_probe(server_url, tmp_path):
    assert_graders_pass(server_url, load_runtime_plan(ROOT, MANIFEST.execution), tmp_path)


@pytest.mark.parametrize("name", FIRST)
def test_the_runtime_graders_pass_on_a_whole_episode_of_each_environment(
    server_url, tmp_path, name
):
    plan = RuntimePlan(
        plan_schema_version="1",
        reset={"episode_id": "graded", "seed": 1, "options": {"task_id": FIRST[name]}},
        actions=[{"not": "an action"}, *heuristic_actions(FIRST[name], 1)],
    )
    assert_graders_pass(f"{server_url}/envs/{name}", plan, tmp_path)


@pytest.mark.parametrize("name", FIRST)
def test_each_environment_publishes_its_own_schema(http, name):
    episode = presets()[FIRST[name]].episode
    own = http.get(f"/envs/{name}/schema").json()
    described = {"description": episode.instructions}
    assert own["action"] == episode.action_model.model_json_schema() | described
    assert own["observation"]["properties"].keys() == {
        *episode.observation_model.model_fields,
        "metadata",
    }
    jsonschema.validate(heuristic_actions(FIRST[name], 1)[0], http.get("/schema").json()["action"])


def test_the_task_api_lists_the_splits_and_entries_that_reset_takes(http, server_url):
    assert [split["name"] for split in http.get("/scrubgym/splits").json()] == ["train", "test"]
    test = {"split": "test"}
    listed = http.post("/scrubgym/tasks", json=test).json()["tasks"]
    assert {entry["task_id"] for entry in listed} == presets().keys()
    assert http.post("/scrubgym/num_tasks", json=test).json()["num_tasks"] == len(listed)
    span = http.post("/scrubgym/task_range", json={**test, "start": 5, "stop": 7}).json()
    assert span["tasks"] == listed[5:7]
    assert http.post("/scrubgym/task", json={**test, "index": len(listed)}).status_code == 400
    entry = http.post("/scrubgym/task", json={**test, "index": 5}).json()["task"]
    with GenericEnvClient(base_url=server_url).sync() as client:
        client.reset(**entry)
        assert entry.items() <= client.state().items()


def test_the_stock_client_is_told_why_a_call_was_refused(server_url):
    with GenericEnvClient(base_url=server_url).sync() as client:
        with pytest.raises(RuntimeError, match=r"unknown task 'nope'.*repair_easy"):
            client.reset(task_id="nope")
        with pytest.raises(RuntimeError, match="reset first"):
            client.step({"message": "submit"})


def test_mcp_opens_no_session_and_points_to_the_real_server(http):
    call = {"jsonrpc": "2.0", "id": 1, "method": "openenv/session/create", "params": {}}
    assert "scrubgym mcp" in http.post("/mcp", json=call).json()["error"]["message"]


def test_each_component_is_a_named_rubric_whose_hooks_outlast_a_reset():
    env, paid = OpenEnvEnvironment(toy.tasks()), []
    env.reset(seed=0)
    env.rubric.get_rubric("bonus").register_forward_hook(lambda *call: paid.append(call[-1]))
    env.step("add")
    assert {name: r.last_score for name, r in env.rubric.named_rubrics()} == {
        "added": 0.25,
        "bonus": 0.0,
    }
    env.reset(seed=0)
    assert {rubric.last_score for rubric in env.rubric.rubrics()} == {None}
    env.step("submit")
    assert paid == [0.0, 0.5]


@pytest.mark.parametrize("task", FIRST.values())
@pytest.mark.parametrize("reward", [None, "outcome"])
def test_the_rubrics_are_named_from_the_start_and_add_up_to_the_reward(task, reward):
    env = OpenEnvEnvironment()
    env.reset(task_id=task, seed=1, reward=reward)
    named = dict(env.rubric.named_rubrics())
    for action in heuristic_actions(task, 1):
        paid = env.step(action).reward
        assert sum(rubric.last_score for rubric in named.values()) == pytest.approx(paid)
        assert env.rubric.last_score == pytest.approx(paid)
