"""The routes behind the dashboard."""

import uuid

import httpx
import pytest

from scrubgym.envs.registry import presets

CLASSIC = [task for task, p in presets().items() if p.env in ("quality", "validation", "records")]


@pytest.fixture
def client(url):
    headers = {"X-Session-Id": uuid.uuid4().hex}
    with httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as client:
        yield client


def counts(board):
    return {name: group["count"] for name, group in board["verdict"].items()}


@pytest.mark.parametrize("task", CLASSIC)
def test_applying_the_listed_issues_one_by_one_repairs_everything(client, task):
    client.post("/reset", json={"task_id": task, "seed": 2})
    while not (board := client.get("/board").json())["state"]["done"]:
        assert board["verdict"] is None and board["table"]["marked"]["suspect"]
        action = next(cue["apply"] for cue in board["cues"] if cue["apply"])
        assert client.post("/step", json=action).json()["observation"]["metadata"]["error"] is None
    assert board["last"]["observation"]["metadata"]["success"]
    assert counts(board)["repaired"] > counts(board)["missed"] + counts(board)["damaged"]


def test_the_verdict_agrees_with_the_grader(client):
    client.post("/reset", json={"task_id": "repair_medium", "seed": 1})
    for action in ("apply 1", "run drop_rows rows=[0,1,2,3]", "submit"):
        client.post("/step", json=action)
    board = client.get("/board").json()
    found, graded = counts(board), board["last"]["observation"]["metadata"]["metrics"]
    assert min(found.values()) > 0
    assert found["repaired"] + found["missed"] == graded["wrong_before"]
    assert found["missed"] + found["damaged"] == graded["wrong_after"]


def test_a_long_file_comes_a_page_at_a_time(client):
    rows = "".join(f"{n + 200_000},{' ' * (n == 70_000)}Lisbon\n" for n in range(100_000))
    client.put("/file", params={"name": "long.csv"}, content=f"id,town\n{rows}")
    last = client.get("/file/rows", params={"offset": 10**9}).json()
    assert (last["total"], len(last["rows"]), last["rows"][-1]["number"]) == (100_000, 25, 100_001)
    (suspect,) = client.get("/file/rows", params={"only": "suspect"}).json()["rows"]
    assert (suspect["number"], suspect["cells"][1]["marks"]) == (70_002, ["suspect"])


def test_a_decision_on_findings_that_have_changed_is_refused(client):
    opened = client.put("/file", params={"name": "a.csv"}, content="a,b\n x,y \nx,y\n").json()
    decision = {"verb": "accept", "revision": opened["revision"]}
    assert [client.post("/file/decisions", json=decision).status_code for _ in "12"] == [204, 409]


@pytest.mark.parametrize("name", ["../up.csv", "..", "", "nul\0.csv", "é" * 900 + ".csv"])
def test_a_files_name_is_never_a_path(client, name):
    assert client.put("/file", params={"name": name}, content="a,b\n1,2\n").status_code == 200
    assert client.get("/file/outputs/table").text == "a,b\n1,2\n"
    refusal = client.put("/file", params={"name": name}, content="")
    assert refusal.status_code == 400 and "/" not in refusal.json()["detail"]


def test_only_the_listed_runs_can_be_read(client):
    assert client.get("/runs").json() == ["runs/first", "runs/trained"]
    for name in ("..", "runs", "runs/first/../first"):
        assert client.get("/runs/summary", params={"run": name}).status_code == 404
