"""A tiny environment that misbehaves on request, and a raw socket to speak to it."""

import json
import threading
from contextlib import contextmanager
from typing import Any

import numpy as np
from websockets.sync.client import connect

from scrubgym.actions import Command
from scrubgym.envs.episode import Episode, Grade, Move, Preset
from scrubgym.errors import Mistake
from scrubgym.observation import Observation
from scrubgym.table import Table
from scrubgym.truth.instance import Task, Truth

stuck, release = threading.Event(), threading.Event()


class Tally(Observation):
    total: int
    said: Any = None

    def render(self):
        return f"total {self.total}"


class Toy(Episode[Command]):
    name = "toy"
    instructions = "Say add, then submit."
    action_model = Command
    observation_model = Tally
    terms = ("added", "bonus")
    policies = {"heuristic": lambda seen, rng: "add"}  # noqa: RUF012

    def __init__(self, task, truth):
        super().__init__(task, truth)
        self.total, self.said = int(task.brief), None

    def parse(self, reply):
        return Command(message=reply)

    def act(self, action):
        match action.message:
            case "add":
                self.total += 1
                return Move({"added": 0.25})
            case "submit":
                return Move(finished=True)
            case "numpy":
                self.said = [np.int64(3), np.bool_(True), np.float32("nan")]
            case "shout":
                self.said = "A" * 4_000_000
            case "nan":
                return Move({"added": float("nan")})
            case "crash":
                raise KeyError("the secret clean value")
            case "hang":
                stuck.set()
                assert release.wait(60)
            case _:
                raise Mistake("say add or submit")
        return Move()

    def refuse(self, message):
        self.said = message
        return Move()

    def observe(self):
        return Tally(total=self.total, said=self.said)

    def grade(self):
        return Grade(0.5, np.bool_(True), {"count": np.int64(self.total)})

    def settle(self, grade):
        return {"bonus": 0.5}


def tasks(offset=0):
    """One task, `toy`, whose tally starts at the seed plus the offset."""

    def build(draw):
        table = Table.of({"a": ["1"]})
        brief = str(draw.seed + offset)
        return Task(draw=draw, table=table, brief=brief, budget=10), Truth(table)

    return {"toy": Preset("toy", Toy, "Counts.", 10, build)}


@contextmanager
def raw_socket(url, **options):
    """Gives `ask`, which sends one frame and reads the answer. `ask.socket` is the connection."""
    with connect(f"ws{url.removeprefix('http')}/ws", proxy=None, **options) as socket:

        def ask(kind=None, data=None, *, frame=None):
            socket.send(json.dumps({"type": kind, "data": data}) if frame is None else frame)
            return json.loads(socket.recv(60))

        ask.socket = socket
        yield ask
