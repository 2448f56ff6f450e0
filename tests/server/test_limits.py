import json
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from websockets.exceptions import ConnectionClosed

from tests.server import toy
from tests.server.toy import raw_socket
from tests.servers import threaded


def caller(url):
    return httpx.Client(base_url=url, timeout=60, trust_env=False)


def session(name):
    return {"X-Session-Id": name}


def test_the_session_limit_counts_sockets_on_every_path_and_frees_a_closed_one():
    with threaded(toy.tasks(), max_sessions=2) as url, raw_socket(url) as first:
        with raw_socket(f"{url}/envs/toy"), raw_socket(url) as third:
            refusal = third("reset")["data"]
        assert refusal["code"] == "CAPACITY_REACHED"
        assert "limit of 2 sessions" in refusal["message"]
        assert first("reset")["type"] == "observation"
        for _ in range(200):
            with raw_socket(url) as later:
                if later("reset")["type"] == "observation":
                    break
        else:
            pytest.fail("the closed session was never freed")


def test_at_the_limit_a_finished_http_episode_makes_way_and_a_live_one_does_not():
    with threaded(toy.tasks(), max_sessions=2) as url, caller(url) as http:
        for name in "ab":
            http.post("/reset", headers=session(name), json={"seed": 0})
        refused = http.post("/reset", headers=session("c"))
        assert refused.status_code == 429
        assert "limit of 2 sessions" in refused.json()["detail"]
        http.post("/step", headers=session("b"), json="submit")
        assert http.post("/reset", headers=session("c")).status_code == 200
        assert http.post("/auto", headers=session("a")).json()["observation"]["total"] == 1


@pytest.mark.parametrize("mount", ["", "/envs/toy"])
def test_an_idle_session_is_dropped(mount):
    with threaded(toy.tasks(), idle_seconds=0.1) as url, caller(url + mount) as http:
        http.post("/reset")
        with raw_socket(url + mount) as ask, pytest.raises(ConnectionClosed, match="idle for over"):
            ask.socket.recv(60)
        time.sleep(0.1)
        expired = http.post("/step", json="add")
        assert expired.status_code == 409
        assert "expired" in expired.json()["detail"]


@pytest.mark.parametrize("route", ["/step", "/reset", "/scrubgym/tasks"])
@pytest.mark.parametrize("chunked", [False, True])
def test_a_large_body_is_refused_with_the_limit(toy_url, route, chunked):
    body = b" " * (2**20 + 1)
    with caller(toy_url) as http:
        refused = http.post(route, content=iter([body]) if chunked else body)
    assert refused.status_code == 413
    assert "1,048,576 bytes" in refused.json()["detail"]


@pytest.mark.parametrize("over", ["http", "socket"])
def test_a_stuck_session_holds_up_neither_the_others_nor_health(toy_url, over):
    toy.stuck.clear()
    toy.release.clear()
    with caller(toy_url) as http, raw_socket(toy_url) as slow, ThreadPoolExecutor(50) as pool:
        if over == "socket":
            slow("reset")
            waiting = [pool.submit(slow, "step", "hang")]
        else:
            http.post("/reset", headers=session("slow"))
            # More callers than a web framework has threads.
            post = {"url": "/step", "headers": session("slow"), "json": "hang"}
            waiting = [pool.submit(http.post, **post) for _ in range(50)]
        try:
            assert toy.stuck.wait(60)
            assert http.get("/health").json() == {"status": "healthy"}
            assert http.post("/reset", headers=session("quick")).status_code == 200
            with raw_socket(toy_url) as quick:
                assert quick("reset")["type"] == "observation"
            assert not any(call.done() for call in waiting)
        finally:
            toy.release.set()


def test_calls_that_race_on_one_http_episode_each_count_once(toy_url):
    with caller(toy_url) as http, ThreadPoolExecutor(8) as pool:
        http.post("/reset", json={"seed": 0})
        answers = list(pool.map(lambda _: http.post("/auto").json(), range(8)))
    assert sorted(answer["observation"]["total"] for answer in answers) == list(range(1, 9))


def test_a_broken_environment_tells_an_http_caller_nothing(toy_url):
    with caller(toy_url) as http:
        http.post("/reset")
        failed = http.post("/step", json="crash")
    assert failed.status_code == 500
    assert "secret" not in failed.text


def test_a_client_that_stops_reading_loses_its_session_at_the_idle_limit():
    with threaded(toy.tasks(), max_sessions=1, idle_seconds=0.5) as url:
        with raw_socket(url, max_queue=1, close_timeout=0.1) as deaf:
            deaf("reset")
            for _ in range(9):  # Their answers are more than the sockets' buffers hold.
                deaf.socket.send(json.dumps({"type": "step", "data": "shout"}))
            for _ in range(300):
                with raw_socket(url) as later:
                    if later("reset")["type"] == "observation":
                        return
                time.sleep(0.1)
        pytest.fail("the session was never freed")


def test_closing_a_socket_during_a_step_logs_nothing(capfd):
    toy.stuck.clear(), toy.release.clear()
    with threaded(toy.tasks()) as url:
        with raw_socket(url) as ask:
            ask("reset")
            ask.socket.send(json.dumps({"type": "step", "data": "hang"}))
            assert toy.stuck.wait(60)
        toy.release.set()
    toy.stuck.clear(), toy.release.clear()
    assert capfd.readouterr().err == ""
