import httpx
import pytest

import scrubgym
from scrubgym.client import connect
from scrubgym.envs.registry import presets

TASKS = sorted({preset.env: task for task, preset in reversed(presets().items())}.values())


@pytest.mark.parametrize(
    "request_",
    [
        *({"json": {name: "full_cleanup"}} for name in ("task_id", "task_name", "task")),
        *({"params": {name: "full_cleanup"}} for name in ("task_id", "task_name", "task")),
        {"params": {"task_id": "full_cleanup"}, "json": {"seed": 1}},
        {"params": {"task_id": "null_hunter"}, "json": {"task": "full_cleanup"}},
    ],
)
def test_reset_finds_the_task_in_the_body_or_the_query(http, request_):
    answer = http.post("/reset", **request_).json()
    assert answer.keys() == {"observation", "reward", "done"}
    assert answer["observation"]["task_id"] == "full_cleanup"


@pytest.mark.parametrize("body", [b"", b"{}", b"null", b'{"task_id": null, "seed": null}'])
def test_reset_with_no_task_gives_the_first_listed(http, body):
    assert http.post("/reset", content=body).status_code == 200
    assert http.get("/state").json()["task_id"] == http.get("/tasks").json()[0]["id"]


def test_the_query_holds_where_the_body_is_silent(http):
    http.post("/reset?split=test&seed=5", json={"task": "null_hunter"})
    assert {"split": "test", "seed": 5}.items() <= http.get("/state").json().items()


def test_the_task_list_is_the_registrys(http):
    assert http.get("/tasks").json() == [preset.describe() for preset in presets().values()]


@pytest.mark.parametrize("task", TASKS)
def test_auto_plays_an_episode_that_its_actions_reproduce_in_process(http, task):
    local = scrubgym.make(task)
    step = local.reset(seed=2)
    http.post("/reset", json={"task_id": task, "seed": 2})
    while not step.done:
        answer = http.post("/auto").json()
        step = local.step(answer["action"])
        metadata = answer["observation"].pop("metadata")
        assert answer["observation"] == step.observation.model_dump(mode="json")
        assert (answer["reward"], answer["done"]) == (step.reward, step.done)
        assert (metadata["text"], metadata["error"]) == (step.text, None)
    assert metadata["success"] == step.success
    assert http.get("/state").json()["total_reward"] == local.episode.total_reward


def test_callers_without_a_session_id_share_one_episode_and_the_others_do_not(http, server_url):
    def anonymous(route, **options):
        return httpx.post(server_url + route, trust_env=False, timeout=120, **options).json()

    http.post("/reset", json={"task_id": "full_cleanup"})
    anonymous("/reset", json={"task_id": "master_audit"})
    action = {"action_type": "drop_duplicates"}
    shared = anonymous("/step", json={"action": action})["observation"]
    own = http.post("/step", json=action).json()["observation"]
    assert (shared["task_id"], shared["step_count"]) == ("master_audit", 1)
    assert (own["task_id"], own["step_count"]) == ("full_cleanup", 1)


def test_an_environments_own_path_has_its_own_tasks_and_episode(http):
    http.post("/reset", json={"task_id": "full_cleanup"})
    assert http.post("/envs/quality/auto").status_code == 409
    assert {task["env"] for task in http.get("/envs/quality/tasks").json()} == {"quality"}
    assert http.post("/envs/quality/reset", json={"task_id": "repair_easy"}).status_code == 400


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        ("/step", b"apply 1", 400, "not JSON"),
        ("/step", b"", 400, "not JSON"),
        ("/reset", b"task_id=null_hunter", 400, "not JSON"),
        ("/reset", b"\xff\xfe\xfd", 400, "not JSON"),
        ("/reset", b"[]", 400, "must be an object"),
        ("/reset", b'{"task_id": "nope"}', 400, "null_hunter, full_cleanup"),
        ("/reset", b'{"seed": "abc"}', 400, "seed"),
        ("/reset", b'{"pair": "/data"}', 400, "no argument 'pair'"),
        ("/reset?seed=abc", b"", 422, "seed"),
        ("/step", b"[" * 40 + b"]" * 40, 400, "32 levels"),
        ("/step", b"{}", 409, "reset first"),
        ("/auto", b"", 409, "reset first"),
        ("/scrubgym/tasks", b'{"split": "dev"}', 400, "train or test"),
        ("/scrubgym/task", b'{"split": NaN, "\\ud800": 1}', 422, "body"),
    ],
)
def test_a_callers_mistake_gets_a_4xx_that_says_why(http, route, body, status, cause):
    refused = http.post(route, content=body, headers={"Content-Type": "application/json"})
    assert refused.status_code == status
    assert cause in refused.json()["detail"]


def test_a_step_after_the_end_is_refused(http):
    http.post("/reset", json={"task_id": "null_hunter"})
    assert http.post("/step", json={"action_type": "done"}).json()["done"]
    for refused in (http.post("/step", json={"action_type": "done"}), http.post("/auto")):
        assert refused.status_code == 409
        assert "the episode is over" in refused.json()["detail"]


def test_an_agents_mistake_is_an_observation(http):
    http.post("/reset", json={"task_id": "null_hunter"})
    answer = http.post("/step", json={"action_type": "fill_missing", "column": "nowhere"})
    assert "nowhere" in answer.json()["observation"]["metadata"]["error"]
    assert http.get("/state").json()["step_count"] == 1


def test_the_state_before_any_reset_is_empty(http):
    assert {"task_id": None, "step_count": 0}.items() <= http.get("/state").json().items()


@pytest.mark.parametrize("mount", ["", "/envs/quality"])
def test_swagger_loads_nothing_from_another_host(http, mount):
    page = http.get(f"{mount}/docs").text
    assert "://" not in page
    assert f"{mount}/openapi.json" in page
    script = page.split('<script src="')[1].split('"')[0]
    assert "SwaggerUIBundle" in http.get(script).text


def test_a_reset_takes_difficulty_parameters_in_its_body_query_or_id(http, server_url):
    local = scrubgym.make("repair_easy", rows=30, kinds=["typo", "duplicate"])
    expected = local.reset(seed=2).text
    body = {"task_id": "repair_easy", "seed": 2, "rows": 30, "kinds": ["typo", "duplicate"]}
    answers = [
        http.post("/reset", json=body),
        http.post("/reset", json={"task_id": local.preset.id, "seed": 2}),
        http.post("/reset?task_id=repair_easy&seed=2&rows=30&kinds=typo+duplicate"),
    ]
    assert [a.json()["observation"]["metadata"]["text"] for a in answers] == [expected] * 3
    with connect(server_url, local.preset.id) as remote:
        assert (remote.reset(seed=2).text, remote.identity) == (expected, local.identity)


@pytest.mark.parametrize("task", ["repair_easy,table=orders.csv", "repair_easy,task=x"])
def test_an_id_cannot_name_a_file_or_another_argument(http, task):
    assert http.post("/reset", json={"task_id": task}).status_code == 400


@pytest.mark.parametrize("task", ["repair_easy", "task_1_easy", "null_hunter"])
def test_a_client_is_told_the_instructions(http, task):
    env = scrubgym.make(task)
    begun = http.post("/reset", json={"task_id": task, "seed": 0}).json()
    assert begun["observation"]["metadata"]["instructions"] == env.instructions
    own = http.get(f"/envs/{env.preset.env}/schema").json()
    assert own["action"]["description"] == env.instructions
    assert env.instructions in http.get("/schema").json()["action"]["description"]
