import uuid

import httpx
import pytest

from tests.server import toy
from tests.servers import threaded


@pytest.fixture(scope="module")
def toy_url():
    with threaded(toy.tasks()) as url:
        yield url


@pytest.fixture
def http(server_url):
    """A plain-HTTP caller with an episode of its own."""
    headers = {"X-Session-Id": str(uuid.uuid4())}
    with httpx.Client(base_url=server_url, headers=headers, timeout=120, trust_env=False) as client:
        yield client
