import threading
import time

import pytest

from scrubgym.client import connect
from scrubgym.errors import ScrubgymError
from tests.server import toy
from tests.servers import threaded


def port_of(url):
    return int(url.rpartition(":")[2])


def test_an_episode_carries_on_after_the_server_restarts():
    with threaded(toy.tasks()) as url:
        env = connect(url, "toy")
        start = env.reset().observation.total
        env.step("add")
        env.step("a mistake")
    finished = threading.Event()

    def come_back():
        time.sleep(0.2)
        with threaded(toy.tasks(), port=port_of(url)):
            finished.wait(60)

    returning = threading.Thread(target=come_back)
    returning.start()
    try:
        with env:
            assert env.step("add").observation.total == start + 2
            assert env.step("submit").metrics["outcome"] == pytest.approx(0.5 - 0.05 * 4 / 10)
    finally:
        finished.set()
        returning.join()


def test_an_episode_carries_on_after_the_server_drops_an_idle_socket():
    with threaded(toy.tasks(), idle_seconds=0.2) as url, connect(url, "toy") as env:
        env.reset(0)
        env.step("add")
        time.sleep(0.4)
        assert env.step("add").observation.total == 2


@pytest.mark.parametrize("fault", [ConnectionResetError, KeyboardInterrupt])
def test_an_action_whose_answer_was_lost_counts_once(monkeypatch, fault):
    def fail():
        raise fault

    with threaded(toy.tasks()) as url, connect(url, "toy") as env:
        env.reset(0)
        monkeypatch.setattr(env._link._socket, "recv", fail)
        if fault is KeyboardInterrupt:
            with pytest.raises(KeyboardInterrupt):
                env.step("add")
        assert env.step("add").observation.total == 1


def test_a_server_that_stays_away_is_a_clear_error_and_the_episode_is_kept():
    with threaded(toy.tasks()) as url:
        env = connect(url, "toy", patience=0.2)
        env.reset(0)
        env.step("add")
    with pytest.raises(ScrubgymError, match=rf"lost the server at {url}.*within 0.2 s"):
        env.step("add")
    with threaded(toy.tasks(), port=port_of(url)), env:
        assert env.step("add").observation.total == 2


def test_a_server_that_comes_back_with_other_data_is_not_trusted():
    with threaded(toy.tasks()) as url:
        env = connect(url, "toy")
        env.reset(0)
    with threaded(toy.tasks(offset=1), port=port_of(url)), env:
        for _ in range(2):
            with pytest.raises(ScrubgymError, match="cannot be restored"):
                env.step("add")
        assert env.reset(0).observation.total == 1


def test_connecting_names_what_is_wrong():
    with threaded(toy.tasks(), token="sesame", max_sessions=1) as url:
        with pytest.raises(ScrubgymError, match="401: this server needs its token"):
            connect(url, "toy")
        with pytest.raises(ScrubgymError, match="404"):
            connect(f"{url}/envs/other", "toy", token="sesame")
        with connect(url, "toy", token="sesame") as first:
            first.reset()
            with pytest.raises(ScrubgymError, match="limit of 1 sessions"):
                connect(url, "toy", token="sesame").reset()
    with pytest.raises(ScrubgymError, match=f"no server answers at {url}"):
        connect(url, "toy")


@pytest.mark.parametrize("url", ["", "file:///tmp", "http://127.0.0.1:port", "http://[", "ftp://x"])
def test_an_address_that_is_none_is_refused(url):
    with pytest.raises(ScrubgymError, match="address looks like"):
        connect(url, "toy")


@pytest.fixture(autouse=True)
def toy_installed(monkeypatch):
    monkeypatch.setattr("scrubgym.envs.registry.presets", toy.tasks)
