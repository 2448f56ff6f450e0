"""A stock OpenEnv server whose environment does nothing but answer with one stored observation."""

import gc
import json
import socket
import sys
from functools import partial
from pathlib import Path
from typing import Any

import uvicorn
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app

from scrubgym.server.launch import configure


class Command(Action):
    message: str


class Stored(Observation, extra="allow"):
    pass


class Empty(Environment):
    SUPPORTS_CONCURRENT_SESSIONS = True
    state = State()

    def __init__(self, observation: Stored) -> None:
        super().__init__()
        self.observation = observation

    def reset(self, seed: int | None = None, episode_id: str | None = None) -> Stored:
        return self.observation

    def step(self, action: Command, **_: Any) -> Stored:
        return self.observation


if __name__ == "__main__":
    stored = Stored(**json.loads(Path(sys.argv[1]).read_text()), reward=0.0)
    app = create_fastapi_app(partial(Empty, stored), Command, Stored, max_concurrent_envs=512)
    listener = socket.create_server(("127.0.0.1", 0))
    # The same tuning as `scrubgym serve`, so that the ratio does not owe anything to it.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    gc.freeze()
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(configure(partial(lambda: app))).run([listener])
