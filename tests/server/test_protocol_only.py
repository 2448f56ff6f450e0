import json

import httpx
import pytest

import scrubgym
from scrubgym.client import connect
from tests.server.toy import raw_socket
from tests.servers import threaded

SEED = 918273645


@pytest.fixture(scope="module")
def url():
    with threaded(protocol_only=True) as url:
        yield url


@pytest.mark.parametrize(
    "route", ["GET /", "GET /board", "GET /runs", "POST /auto", "POST /envs/repair/auto"]
)
def test_the_routes_that_give_answers_away_are_gone(url, route):
    method, path = route.split()
    assert httpx.request(method, url + path, trust_env=False).status_code == 404


def test_no_answer_holds_the_seed(url):
    request = {"task_id": "repair_easy", "seed": SEED}
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as http, raw_socket(url) as ask:
        answers = [
            http.post("/reset", json=request).json(),
            http.get("/state").json(),
            http.post("/step", json="submit").json(),
            ask("reset", request),
            ask("state"),
            ask("step", "submit"),
        ]
    assert answers[1]["task_id"] == answers[4]["data"]["task_id"] == "repair_easy"
    assert str(SEED) not in json.dumps(answers)


def test_the_typed_client_knows_the_seed_that_it_sent(url):
    local = scrubgym.make("repair_easy")
    with connect(url, "repair_easy") as remote:
        assert remote.reset(SEED).text == local.reset(SEED).text
        assert remote.identity == local.identity
