"""A server with a `/clock` that tells its processor time: ours, or a stock OpenEnv one.

Given a file, it is the stock one, whose environment only answers with the observation stored there.
"""

import gc
import json
import socket
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI
from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app

from scrubgym.envs import environment
from scrubgym.server.app import create_app
from scrubgym.server.launch import configure

stepping: list[float] = []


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


def stock(observation: Path) -> FastAPI:
    stored = Stored(**json.loads(observation.read_text()), reward=0.0)
    return create_fastapi_app(partial(Empty, stored), Command, Stored, max_concurrent_envs=512)


def ours() -> FastAPI:
    step = environment.Environment.step

    def timed(self: environment.Environment, action: Any) -> environment.Step:
        began = time.thread_time()
        taken = step(self, action)
        stepping.append(time.thread_time() - began)
        return taken

    environment.Environment.step = timed
    return create_app()


async def clock() -> dict[str, float]:
    return {"all": time.process_time(), "stepping": sum(stepping)}


if __name__ == "__main__":
    app = stock(Path(sys.argv[1])) if sys.argv[1:] else ours()
    app.get("/clock")(clock)
    # The tuning of `scrubgym serve` for both, so that the ratio does not owe anything to it.
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    gc.freeze()
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(configure(partial(lambda: app))).run([listener])
