"""Real servers on loopback: the command in a process of its own, or uvicorn in a thread."""

import socket
import threading
import time
from contextlib import contextmanager
from functools import partial

import pytest

from benchmarks.server.process import SERVE, launched


@contextmanager
def serving(*arguments, env=None):
    """Runs `scrubgym serve` on a free port, and gives its address once it answers."""
    with launched(*SERVE, *arguments, env=env) as (url, _):
        yield url


@contextmanager
def threaded(tasks=None, port=0, **settings):
    """Quick to start, for a test that needs tasks or limits of its own."""
    import uvicorn

    from scrubgym.server.app import create_app
    from scrubgym.server.launch import configure
    from scrubgym.server.settings import Settings

    server = uvicorn.Server(configure(partial(create_app, Settings(**settings), tasks)))
    with socket.create_server(("127.0.0.1", port)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            while not server.started:
                assert thread.is_alive(), "the server did not start"
                time.sleep(0.01)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def server_url():
    """One `scrubgym serve` with its defaults, for all tests to share."""
    with serving() as url:
        yield url
