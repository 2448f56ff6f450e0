import random
import socket

import httpx
import pytest
from openenv.core import GenericEnvClient

from benchmarks.server.process import SERVE, launched
from benchmarks.server.sessions import mismatched, play
from scrubgym.client import connect
from scrubgym.envs.registry import presets
from scrubgym.server import launch
from scrubgym.server.settings import Settings
from tests.servers import serving


@pytest.fixture(scope="module")
def users_url(pairs):
    (penguins,) = (pairs / "penguins").glob("penguins*.csv")
    with serving("--pair", pairs / "hospital", "--table", penguins, "--target", "Species") as url:
        yield url


def test_the_stock_client_repairs_the_hospital_pair(users_url):
    episode = presets()["repair_easy"].episode
    with GenericEnvClient(base_url=users_url).sync() as client:
        result = client.reset(task_id="hospital")
        while not result.done:
            seen = episode.observation_model.model_validate(result.observation)
            result = client.step({"message": episode.policies["heuristic"](seen, random.Random(0))})
    assert result.metadata["metrics"]["f1"] >= 0.80


def test_a_users_data_comes_first_and_under_its_environments_path(users_url):
    pair, table, *_ = httpx.get(f"{users_url}/tasks", trust_env=False).json()
    assert (pair["id"], pair["env"], table["env"]) == ("hospital", "repair", "datacentric")
    with connect(f"{users_url}/envs/datacentric", table["id"]) as env:
        env.reset(0)
        assert env.step("submit").done


def test_several_workers_serve_sockets_only_and_end_with_a_killed_parent(monkeypatch):
    monkeypatch.setenv("SCRUBGYM_TOKEN", "sesame")
    with launched(*SERVE, "--workers", 2, env={"SCRUBGYM_TOKEN": "sesame"}) as (url, parent):
        assert not mismatched(play(url, ["null_hunter"], 8))
        assert httpx.post(f"{url}/reset", trust_env=False).status_code == 401
        refused = httpx.post(f"{url}/reset", auth=("", "sesame"), trust_env=False)
        workers = parent.children()
        parent.kill()
        parent.stdout.read()  # Returns once every worker has let go of the pipe.
    assert len(workers) >= 2
    with pytest.raises(httpx.TransportError):
        httpx.get(f"{url}/health", trust_env=False)
    assert refused.status_code == 409
    assert "--workers 1" in refused.json()["detail"]


def test_a_port_in_use_is_one_line_and_port_comes_from_the_environment(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = cli("serve", env={"PORT": str(port)}, timeout=120)
    assert result.returncode == 2
    assert result.stderr.startswith(f"scrubgym: cannot listen on 127.0.0.1, port {port}: ")


def test_bad_data_stops_the_command_before_it_listens(cli, tmp_path):
    result = cli("serve", "--port", 0, "--pair", tmp_path, timeout=120)
    assert (result.returncode, result.stdout) == (2, "")
    assert "dirty.csv" in result.stderr


@pytest.mark.parametrize(
    ("host", "token", "warned"),
    [("0.0.0.0", None, True), ("gpu-box", None, True), ("0.0.0.0", "t", False), ("::1", "", False)],
)
def test_an_address_beyond_loopback_without_a_token_warns(capsys, host, token, warned):
    launch._announce(Settings(host=host, token=token), 8000, 1)
    assert ("no token" in capsys.readouterr().err) == warned
