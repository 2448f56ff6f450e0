"""The routes behind the dashboard."""

import json
import uuid

import httpx
import pytest

import scrubgym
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
    graded = board["last"]["observation"]["metadata"]["metrics"]
    missed = graded["faults"] - graded["repaired"]
    assert counts(board) == {
        "repaired": graded["repaired"],
        "missed": missed,
        "damaged": graded["damaged"],
    }


def test_the_verdict_agrees_with_the_grader(client):
    client.post("/reset", json={"task_id": "repair_medium", "seed": 1})
    for action in ("apply 1", "run drop_rows rows=[0,1,2,3]", "submit"):
        client.post("/step", json=action)
    board = client.get("/board").json()
    found, graded = counts(board), board["last"]["observation"]["metadata"]["metrics"]
    assert min(found.values()) > 0
    assert found["repaired"] + found["missed"] == graded["wrong_before"]
    assert found["missed"] + found["damaged"] == graded["wrong_after"]


def play(client, task, *actions, seed=1, auto=False, **window):
    asked = {"reset": {"task_id": task, "seed": seed}, "actions": actions, "auto": auto}
    return client.put("/board", json=asked, params=window).raise_for_status().json()


@pytest.mark.parametrize("task", ["sql_medium", "sql_hard"])
def test_the_verdict_of_sql_gives_each_incidents_share_as_it_was_graded(client, task):
    env = scrubgym.make(task)
    env.reset(seed=1)
    repair = next(iter(env.preset.episode.oracle(env.episode)))
    board = play(client, task, repair, "DELETE FROM t WHERE _row % 50 = 0", "submit")
    graded = board["last"]["observation"]["metadata"]["metrics"]
    assert counts(board)["damaged"] == graded["damaged"] > 0
    assert len(board["incidents"]) == graded["incidents"] > 0
    for incident in board["incidents"]:
        restored, missed = incident["restored"]["count"], incident["missed"]["count"]
        assert restored / (restored + missed) == pytest.approx(graded[f"share/{incident['kind']}"])
    assert ("damaged" in board["table"]["marked"], "hidden" in board["note"]) == (
        False,
        task == "sql_hard",
    )


def test_the_verdict_of_datacentric_accounts_for_the_change_in_accuracy(client):
    board = play(client, "task_1_easy", "query_cleaner", "apply 1", "submit")
    found, graded = counts(board), board["last"]["observation"]["metadata"]["metrics"]
    env = scrubgym.make("task_1_easy")
    env.reset(seed=1)
    gain = (found["repaired"] - found["damaged"]) / len(env.episode.truth.test)
    assert gain == pytest.approx(graded["accuracy"] - graded["baseline"]) != 0


def test_asking_for_an_episode_again_takes_no_step_twice(client):
    first = play(client, "repair_easy", "rows 0", "rows 1")
    assert play(client, "repair_easy", "rows 0", "rows 1") == first
    other = play(client, "repair_easy", "rows 2")
    assert other["state"]["episode_id"] != first["state"]["episode_id"]
    assert [step["action"] for step in other["steps"]] == ["rows 2"]
    assert play(client, "repair_easy", "submit", "rows 0")["state"]["step_count"] == 1


@pytest.mark.parametrize(
    "episode", dict.fromkeys(preset.episode for preset in presets().values()), ids=lambda e: e.name
)
def test_a_form_offers_only_actions_that_its_environment_knows(episode):
    known = json.dumps(episode.action_model.model_json_schema()) + episode.instructions
    assert [verb for verb in episode.view.controls.verbs if verb not in known] == []


def opened(client, content):
    return client.put("/file", params={"name": "a.csv"}, content=content).raise_for_status().json()


def decide(client, **decision):
    revision = client.get("/file").json()["revision"]
    return client.post("/file/decisions", json={**decision, "revision": revision})


def test_every_change_of_a_finding_can_be_seen(client):
    rows = "".join(f"{n},{' ' * (n < 45)}name {n}\n" for n in range(200))
    (finding,) = opened(client, f"id,name\n{rows}")["findings"]
    asked, seen = {"identity": finding["identity"]}, []
    while len(seen) < finding["cells"]:
        seen += client.get("/file/evidence", params={**asked, "offset": len(seen)}).json()["groups"]
    assert [group["old"] for group in seen] == [f" name {n}" for n in range(45)]
    assert client.get("/file/rows", params={**asked, "only": "changed"}).json()["total"] == 45


def evidence(client, content):
    """The changes of every finding in a file."""
    asked = [{"identity": finding["identity"]} for finding in opened(client, content)["findings"]]
    pages = [client.get("/file/evidence", params=params).json() for params in asked]
    return [group for page in pages for group in page["groups"]]


def test_a_duplicate_shows_both_rows(client):
    rows = [f"A{n},name {n},{n * 7 % 31}\n" for n in range(30)]
    (group,) = evidence(client, "id,name,score\n" + "".join([*rows, rows[4]]))
    shown = [(row["number"], row["marks"]) for row in group["rows"]]
    assert shown == [(32, ["removed"]), (6, ["kept"])]


def test_a_wide_tables_evidence_begins_with_its_column_and_shows_a_removed_row_whole(client):
    rows = [",".join(f"v{n}x{at}" for at in range(12)) for n in range(30)]
    opened(client, "\n".join([",".join("abcdefghijkl"), *rows]))
    for sql, order in {
        "UPDATE t SET l = 'new' WHERE _row = 1": [11, *range(7)],
        "DELETE FROM t WHERE _row = 1": [*range(12)],
    }.items():
        assert client.post("/file/preview", json={"sql": sql}).json()["changes"]["order"] == order


def test_a_change_stands_beside_rows_of_its_own_key(client):
    towns = {"Porto": "north", "Braga": "north", "Faro": "south", "Lagos": "south", "Tomar": "mid"}
    rows = [(town, region) for town, region in towns.items() for _ in range(12)]
    rows += [("Porto", "north")] * 3 + [("Porto", ""), ("Braga", "")]
    content = "id,town,region\n" + "".join(f"{n},{a},{b}\n" for n, (a, b) in enumerate(rows))
    shown = {
        (group["caption"], group["support"]): [
            (row["cells"][1]["text"], row["marks"]) for row in group["rows"]
        ]
        for group in evidence(client, content)
    }
    assert shown == {
        (f'town is "{town}"', support): [(town, []), (town, ["supporting"]), (town, ["supporting"])]
        for town, support in {"Porto": 15, "Braga": 12}.items()
    }


def test_a_new_text_that_no_row_holds_stands_beside_the_most_alike(client):
    streets = ["Elm Road", "Quay", "Mill Lane", "High Street", "Mill Lane South", "Mill Lane East "]
    content = "id,street\n" + "".join(f"{n},{street}\n" for n, street in enumerate(streets))
    (group,) = evidence(client, content)
    beside = {row["cells"][1]["text"] for row in group["rows"] if row["marks"] == ["usual"]}
    assert (group["support"], beside) == (0, {"Mill Lane", "Mill Lane South"})


def test_a_finding_is_named_by_identity_and_the_log_restores_the_work(client):
    content = "id,a,b\n" + "".join(f"{n},{' ' * (n == 1)}x,{' ' * (n == 2)}y\n" for n in range(9))
    first, second = opened(client, content)["findings"]
    decide(client, verb="accept", finding=0)
    assert decide(client, verb="accept", identity=first["identity"]).status_code == 400
    decide(client, verb="reject", identity=second["identity"])
    sql = "INSERT INTO t (id) VALUES ('9'); ALTER TABLE t RENAME b TO c"
    (added,) = client.post("/file/preview", json={"sql": sql}).json()["results"]
    assert (added["columns"], added["rows"]) == (["id", "a", "c"], [["9", None, None]])
    decide(client, verb="sql", sql=sql)
    log, result = client.get("/file").json()["log"], client.get("/file/outputs/table").text
    assert log[0] == {"verb": "accept", "identity": first["identity"]}
    assert client.get("/file/rows", params={"only": "added"}).json()["rows"][0]["number"] == 11
    opened(client, content)
    assert [decide(client, **decision).status_code for decision in log] == [204] * 3
    assert client.get("/file/outputs/table").text == result != content


@pytest.mark.parametrize(
    "decision",
    [
        {"verb": "undo"},
        {"verb": "take_back", "decision": 7},
        {"verb": "edit", "column": "a", "row": 10**30, "value": "x"},
        {"verb": "merge", "column": "nowhere", "values": ["1"], "value": "2"},
        {"verb": "rule", "column": "a", "rule": {"min": "soon"}},
        {"verb": "rule", "column": "nowhere", "rule": {"required": True}},
        {"verb": "sql", "sql": "SELECT 1"},
        {"verb": "sql", "sql": "UPDATE t SET"},
    ],
)
def test_a_decision_that_cannot_be_made_is_explained_and_not_logged(client, decision):
    before = opened(client, "a,b\n1,2\n")
    assert decide(client, **decision).status_code == 400
    assert client.get("/file").json() == before


def test_a_long_file_comes_a_page_at_a_time(client):
    rows = "".join(f"{n + 200_000},{' ' * (n == 70_000)}Lisbon\n" for n in range(100_000))
    client.put("/file", params={"name": "long.csv"}, content=f"id,town\n{rows}")
    last = client.get("/file/rows", params={"offset": 10**9}).json()
    assert (last["total"], len(last["rows"]), last["rows"][-1]["number"]) == (100_000, 25, 100_001)
    (suspect,) = client.get("/file/rows", params={"only": "suspect"}).json()["rows"]
    assert (suspect["number"], suspect["cells"][1]["marks"]) == (70_002, ["suspect"])
    assert client.get("/file/rows", params={"row": 70_002}).json()["offset"] == 70_000
    assert client.get("/file/rows", params={"search": " LIS"}).json()["total"] == 1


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


@pytest.mark.parametrize("route", ["", "/rows", "/decisions", "/outputs/table", "/outputs/report"])
def test_every_route_says_alike_that_the_file_is_gone(client, route):
    assert client.get(f"/file{route}").status_code == 409


def test_only_the_listed_runs_can_be_read(client):
    assert client.get("/runs").json()[:3] == ["runs/first", "runs/killed", "runs/sampled"]
    for name in ("..", "runs", "runs/first/../first"):
        assert client.get("/runs/summary", params={"run": name}).status_code == 404
