"""Running the application on uvicorn, in one process or several."""

import gc
import socket
import sys
from contextlib import suppress
from functools import partial

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from scrubgym.envs.episode import Preset
from scrubgym.errors import ScrubgymError
from scrubgym.runs.workers import exit_with_parent
from scrubgym.server.settings import MAX_MESSAGE_BYTES, Settings


def serve(settings: Settings) -> None:
    """Serves until interrupted."""
    if settings.token and not (settings.token.isascii() and settings.token.isprintable()):
        raise ScrubgymError("the token must be printable ASCII")
    tasks = settings.tasks()  # Before any worker starts, so that a bad file is reported once.
    with _listen(settings) as listener:
        _announce(settings, listener.getsockname()[1], len(tasks))
        if settings.workers > 1:
            Multiprocess(configure(partial(_load, settings), settings.workers), [listener]).run()
        else:
            with suppress(KeyboardInterrupt):
                uvicorn.Server(configure(partial(_load, settings, tasks))).run([listener])


def configure(factory: "partial[ASGIApp]", workers: int = 1) -> uvicorn.Config:
    return uvicorn.Config(
        factory,
        factory=True,
        workers=workers,
        log_level="warning",
        # Up to this size a message over the limit gets an answer. Beyond it, the socket closes.
        ws_max_size=16 * MAX_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        # A trainer that is busy generating misses pings. The idle limit clears dead peers.
        ws_ping_interval=None,
        timeout_graceful_shutdown=5,
        timeout_worker_healthcheck=60,
    )


def _load(settings: Settings, tasks: dict[str, Preset] | None = None) -> ASGIApp:
    if settings.workers > 1:
        exit_with_parent()
    from scrubgym.server.app import create_app  # OpenEnv takes seconds, and the parent needs none.

    app = create_app(settings, tasks)
    gc.freeze()  # Or each full collection would walk all that OpenEnv has imported.
    return app


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        raise ScrubgymError(
            f"cannot listen on {settings.host}, port {settings.port}: {error.strerror}"
        ) from None
    # asyncio sets this only on sockets of its own making. Without it a request takes 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _announce(settings: Settings, port: int, tasks: int) -> None:
    if not settings.is_local and not settings.token:
        print(
            f"scrubgym: warning: {settings.host} is open to other machines and has no token; "
            "set SCRUBGYM_TOKEN",
            file=sys.stderr,
        )
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    print(f"Serving {tasks} tasks at http://{host}:{port}", flush=True)
