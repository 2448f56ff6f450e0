"""What `/ws` adds to a `repair_medium` step, against a step of an empty OpenEnv environment.

All figures are processor time: the server's for a step over the socket, less this process's for
the same step with no socket. Both play each seed for the first time, so neither finds it cached.
"""

import asyncio
import json
import random
import statistics
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import psutil
from websockets.asyncio.client import ClientConnection, connect

import scrubgym
from benchmarks.server.process import SERVE, launched
from scrubgym.actions import as_json
from scrubgym.client.wire import encode

TASK, SESSIONS, ROUNDS = "repair_medium", 32, 15
Plays = dict[int, list[Any]]
"""Each seed's actions."""


def _in_process(seeds: range) -> tuple[Plays, float, list[str]]:
    """The heuristic's actions, the seconds that their steps took, and the observations as JSON."""
    envs = {seed: scrubgym.make(TASK) for seed in seeds}
    last = {seed: env.reset(seed) for seed, env in envs.items()}
    plays: Plays = {seed: [] for seed in seeds}
    seconds, observations = 0.0, []
    while live := [seed for seed in seeds if not last[seed].done]:
        for seed in live:
            episode = envs[seed].episode
            chosen = episode.policies["heuristic"](last[seed].observation, random.Random(seed))
            plays[seed].append(as_json(episode.parse(chosen)))
        began = time.process_time()
        for seed in live:
            last[seed] = envs[seed].step(plays[seed][-1])
        seconds += time.process_time() - began
        observations += [json.dumps(encode(last[seed])["observation"]) for seed in live]
    return plays, seconds, observations


async def _served(url: str, server: psutil.Process, plays: Plays) -> float:
    """The server's seconds for the steps, with all sessions stepping at once."""

    async def ask(socket: ClientConnection, kind: str, messages: list[Any]) -> None:
        for data in messages:
            await socket.send(json.dumps({"type": kind, "data": data}))
            if not (answer := str(await socket.recv())).startswith('{"type":"observation"'):
                raise RuntimeError(answer)

    async with AsyncExitStack() as stack:
        sockets = []
        for seed in plays:
            opening = connect(f"ws{url.removeprefix('http')}/ws", proxy=None)
            sockets.append(await stack.enter_async_context(opening))
            await ask(sockets[-1], "reset", [{"task_id": TASK, "seed": seed}])
        began = sum(server.cpu_times()[:2])
        await asyncio.gather(*map(ask, sockets, ["step"] * len(plays), plays.values()))
        return float(sum(server.cpu_times()[:2]) - began)


def milliseconds() -> dict[str, float]:
    """A mean step in this process, over `/ws`, and of the empty environment."""
    warm_up, _, observations = _in_process(range(SESSIONS))
    size = statistics.mean(map(len, observations))
    totals, steps = dict.fromkeys(("in process", "over /ws", "empty"), 0.0), 0
    with tempfile.TemporaryDirectory() as scratch:
        typical = Path(scratch, "observation.json")
        typical.write_text(min(observations, key=lambda text: abs(len(text) - size)))
        with launched(*SERVE) as ours, launched("benchmarks.server.empty", typical) as empty:
            for server in (ours, empty):
                asyncio.run(_served(*server, warm_up))
            # In turns, so that a busy spell on the machine falls on all three alike.
            for first in range(SESSIONS, SESSIONS * (ROUNDS + 1), SESSIONS):
                plays, seconds, _ = _in_process(range(first, first + SESSIONS))
                steps += sum(map(len, plays.values()))
                totals["in process"] += seconds
                totals["over /ws"] += asyncio.run(_served(*ours, plays))
                totals["empty"] += asyncio.run(_served(*empty, plays))
    return {name: 1000 * seconds / steps for name, seconds in totals.items()}


def _ratio(step: dict[str, float]) -> float:
    return (step["over /ws"] - step["in process"]) / step["empty"]


def measure() -> float:
    return _ratio(milliseconds())


if __name__ == "__main__":
    step = milliseconds()
    print(*(f"{name}: {cost:.3f} ms" for name, cost in step.items()), sep="\n")
    print(f"ratio: {_ratio(step):.2f}")
