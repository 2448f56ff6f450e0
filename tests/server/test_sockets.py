import json

import pytest
from websockets.exceptions import ConnectionClosed

from tests.server.toy import raw_socket


@pytest.fixture
def ask(toy_url):
    with raw_socket(toy_url) as ask:
        yield ask


def test_an_observation_has_the_fields_on_top_and_the_rest_in_metadata(ask):
    ask("reset", {"seed": 4})
    ask("step", {"message": "add"})
    answer = ask("step", {"message": "submit"})["data"]
    assert (answer["reward"], answer["done"], answer["observation"]["total"]) == (0.5, True, 5)
    assert answer["metadata"] == answer["observation"]["metadata"]
    assert answer["metadata"] == {
        "text": "total 5",
        "components": {"bonus": 0.5},
        "stop": "finished",
        "success": True,
        "error": None,
        "instructions": None,
        "metrics": {"count": 5, "outcome": pytest.approx(0.49)},
        "identity": None,
    }


@pytest.mark.parametrize(
    "data",
    ["add", {"action": "add"}, {"action": {"message": "add"}}, {"message": "add", "metadata": {}}],
)
def test_an_action_may_be_text_or_an_object_bare_or_wrapped(ask, data):
    ask("reset", {"seed": 0})
    assert ask("step", data)["data"]["observation"]["total"] == 1


@pytest.mark.parametrize(
    "data",
    [
        *(None, 7, [], {}, "dance", {"message": 7}, {"type": []}, {"type": "list_tools"}),
        *({"message": "\ud800"}, {"\ud800": 1}, {"message": float("nan")}),
        pytest.param({"message": "x" * 200_000}, id="long"),
    ],
    ids=ascii,
)
def test_a_malformed_action_is_an_observation_that_costs_a_step(ask, data):
    ask("reset", {"seed": 0})
    answer = ask("step", data)
    assert answer["type"] == "observation"
    assert answer["data"]["metadata"]["error"] == answer["data"]["observation"]["said"] is not None
    assert ask("state")["data"]["step_count"] == 1


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        ("{", "not JSON"),
        ("", "not JSON"),
        (b"\xff\x00\xfe", "not JSON"),
        ("[1]", "an object whose type"),
        ('{"type": "\\ud800"}', "an object whose type"),
        ('{"type": "mcp", "data": {}}', "an object whose type"),
        pytest.param("9" * 5000, "not JSON", id="digits"),
        pytest.param("[" * 33 + "]" * 33, "limit of 32 levels", id="deep"),
        pytest.param("[" * 100_000, "limit of 32 levels", id="bottomless"),
        pytest.param(json.dumps("x" * 2**20), "limit of 1,048,576 bytes", id="large"),
    ],
)
def test_a_message_that_cannot_be_read_gets_its_reason_and_the_episode_lives(ask, frame, cause):
    ask("reset", {"seed": 0})
    assert cause in ask(frame=frame)["data"]["message"]
    assert ask("step", "add")["data"]["observation"]["total"] == 1


def test_a_message_far_over_the_limit_closes_the_socket_as_too_big(ask):
    with pytest.raises(ConnectionClosed):
        ask(frame="x" * (16 * 2**20 + 1))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        *(({"seed": seed}, "seed") for seed in ("abc", "3", -1, 1.5, True, 2**63)),
        ({"split": "dev"}, "'train' or 'test'"),
        ({"reward": "fame"}, "it offers classic, outcome"),
        ({"task_id": "nope"}, "the tasks are toy"),
        ({"task_id": ["toy"]}, "task_id"),
        ({"task_id": "toy", "task": "other"}, "disagree"),
        ({"episode_id": "\ud800"}, "episode_id"),
        ({"\ud800": 1}, "no argument"),
        ({"self": 1}, "no argument 'self'"),
        ([], "must be an object"),
    ],
    ids=ascii,
)
def test_a_bad_reset_names_its_cause_and_leaves_the_episode_in_play(ask, arguments, cause):
    ask("reset", {"seed": 8})
    assert cause in ask("reset", arguments)["data"]["message"]
    assert ask("step", "add")["data"]["observation"]["total"] == 9


@pytest.mark.parametrize("argument", ["pair", "table", "task_id"])
def test_a_client_cannot_name_a_path(ask, tmp_path, argument):
    for name in ("dirty.csv", "clean.csv"):
        (tmp_path / name).write_text("a\n1\n")
    path = tmp_path / "clean.csv" if argument == "table" else tmp_path
    assert ask("reset", {argument: str(path)})["type"] == "error"


@pytest.mark.parametrize("name", ["task_id", "task", "task_name"])
def test_the_task_goes_by_three_names(server_url, name):
    with raw_socket(server_url) as ask:
        ask("reset", {name: "full_cleanup", "seed": 2, "split": "test", "reward": "outcome"})
        state = ask("state")["data"]
    asked = {"task_id": "full_cleanup", "seed": 2, "split": "test", "reward": "outcome"}
    assert asked.items() <= state.items()


def test_a_step_before_reset_or_after_the_end_is_an_error(ask):
    assert "reset first" in ask("step", "add")["data"]["message"]
    ask("reset")
    ask("step", "submit")
    assert "the episode is over" in ask("step", "add")["data"]["message"]


def test_the_state_tells_the_seed_that_was_picked(ask):
    total = ask("reset")["data"]["observation"]["total"]
    assert ask("state")["data"]["seed"] == total


def test_numpy_scalars_are_sent_as_plain_values(ask):
    ask("reset")
    assert ask("step", "numpy")["data"]["observation"]["said"] == [3, True, None]


@pytest.mark.parametrize("action", ["crash", "nan"])
def test_a_broken_environment_loses_its_episode_and_tells_the_client_nothing(ask, action):
    ask("reset")
    message = ask("step", action)["data"]["message"]
    assert "the environment failed" in message
    assert "secret" not in message
    assert "reset first" in ask("step", "add")["data"]["message"]
    assert ask("reset")["type"] == "observation"
