import httpx
import pytest
from openenv.core import GenericEnvClient
from websockets.exceptions import InvalidStatus

from tests.server import toy
from tests.server.toy import raw_socket
from tests.servers import threaded

BROWSER = {"User-Agent": "Mozilla/5.0"}


def status(url, method="POST", route="/reset", **options):
    return httpx.request(method, url + route, trust_env=False, verify=False, **options).status_code


@pytest.fixture(scope="module")
def locked_url():
    with threaded(toy.tasks(), token="sesame") as url:
        yield url


@pytest.mark.parametrize("route", ["/tasks", "/envs/toy/schema", "/docs", "/", "/x/health/.."])
def test_with_a_token_all_but_health_is_locked(locked_url, route):
    assert status(locked_url, "GET", route) == 401
    assert status(locked_url, "GET", "/health") == 200


@pytest.mark.parametrize("offered", ["Bearer sesam", "Bearer", "sesame", "Basic !", b"Bearer \xe9"])
def test_a_wrong_token_is_refused(locked_url, offered):
    assert status(locked_url, headers={"Authorization": offered}) == 401


def test_the_token_opens_http_as_a_bearer_or_as_a_browsers_password(locked_url):
    assert status(locked_url, headers={"Authorization": "Bearer sesame"}) == 200
    assert status(locked_url, auth=("anyone", "sesame")) == 200


def test_each_way_to_sign_in_has_a_header_of_its_own(locked_url):
    challenges = httpx.get(locked_url, trust_env=False).headers.get_list("WWW-Authenticate")
    assert [challenge.split()[0] for challenge in challenges] == ["Basic", "Bearer"]


@pytest.mark.parametrize("mount", ["", "/envs/toy"])
def test_the_token_covers_sockets(locked_url, mount):
    with pytest.raises(InvalidStatus, match="401"), raw_socket(locked_url + mount):
        pass
    headers = {"Authorization": "Bearer sesame"}
    with GenericEnvClient(base_url=locked_url + mount, headers=headers).sync() as client:
        assert client.reset(seed=4).observation["total"] == 4


@pytest.mark.parametrize("origin", ["https://other.example", "null", "http://127.0.0.1:1", ""])
def test_a_page_from_another_origin_is_refused(toy_url, origin):
    assert status(toy_url, headers={"Origin": origin}) == 403
    with pytest.raises(InvalidStatus, match="403"), raw_socket(toy_url, origin=origin):
        pass


def test_the_servers_own_page_is_let_in(toy_url):
    assert status(toy_url, headers={"Origin": toy_url, "Sec-Fetch-Site": "same-origin"}) == 200
    for host in ("localhost:9000", "[::1]:9000"):  # As through a forwarded port.
        assert status(toy_url, headers={"Host": host, "Origin": f"http://{host}"}) == 200
    with raw_socket(toy_url, origin=toy_url) as ask:
        assert ask("reset")["type"] == "observation"


@pytest.mark.parametrize("name", ["other.example:8000", "127.0.0.1.other.example", "a:b:c"])
def test_a_name_rebound_to_loopback_is_refused(toy_url, name):
    assert status(toy_url, headers={"Host": name, "Origin": f"http://{name}"}) == 403
    assert status(toy_url, "GET", "/state", headers={"Host": name}) == 403


def test_another_site_may_link_to_a_local_server_but_not_frame_it(toy_url):
    for destination, expected in (("document", 200), ("iframe", 403)):
        headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": destination}
        assert status(toy_url, "GET", "/docs", headers=headers) == expected


def test_beyond_loopback_a_program_may_use_any_name_and_a_browser_only_an_allowed_one():
    # The setting alone: the test's socket stays on loopback.
    with threaded(toy.tasks(), host="0.0.0.0", allowed_hosts=("Gym.example",)) as url:
        assert status(url, headers={"Host": "gpu-box:8000"}) == 200
        assert status(url, "GET", "/state", headers={"Host": "gpu-box:8000", **BROWSER}) == 403
        assert status(url, headers={"Host": "gym.example", "Origin": "https://gym.example"}) == 200
        assert status(url, headers={"Origin": "https://gym.example"}) == 200
