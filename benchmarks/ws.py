"""What `/ws` adds to a `repair_medium` step, against a step of an empty OpenEnv environment.

All figures are processor time. What `/ws` adds is all of the server's, less what it spends inside
`Environment.step`. The same steps are timed with no server too, to show whether serving slows them;
that figure is not the one subtracted, as two runs of a step differ by more than `/ws` costs.
"""

import asyncio
import json
import random
import statistics
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import httpx
from websockets.asyncio.client import ClientConnection, connect

import scrubgym
from benchmarks.server.process import launched
from scrubgym.actions import as_json
from scrubgym.client.wire import encode

TASK, SESSIONS, ROUNDS = "repair_medium", 32, 10
SERVER = "benchmarks.server.clocked"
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


async def _served(url: str, plays: Plays) -> tuple[float, float]:
    """The server's seconds inside the steps and around them, with all sessions stepping at once."""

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
        http = stack.enter_context(httpx.Client(base_url=url, timeout=60, trust_env=False))
        before = http.get("/clock").json()
        await asyncio.gather(*map(ask, sockets, ["step"] * len(plays), plays.values()))
        spent = {name: now - before[name] for name, now in http.get("/clock").json().items()}
        return spent["stepping"], spent["all"] - spent["stepping"]


def milliseconds() -> dict[str, float]:
    """The means for one step."""
    warm_up, _, observations = _in_process(range(SESSIONS))
    size = statistics.mean(map(len, observations))
    totals, steps = Counter[str](), 0
    with tempfile.TemporaryDirectory() as scratch:
        typical = Path(scratch, "observation.json")
        typical.write_text(min(observations, key=lambda text: abs(len(text) - size)))
        with launched(SERVER) as (ours, _), launched(SERVER, typical) as (empty, _):
            for url in (ours, empty):
                asyncio.run(_served(url, warm_up))
            # In turns, so that a busy spell on the machine falls on all alike.
            for first in range(SESSIONS, SESSIONS * (ROUNDS + 1), SESSIONS):
                plays, alone, _ = _in_process(range(first, first + SESSIONS))
                steps += sum(map(len, plays.values()))
                served, added = asyncio.run(_served(ours, plays))
                totals.update({"step, no server": alone, "step, served": served, "/ws adds": added})
                totals["empty environment"] += asyncio.run(_served(empty, plays))[1]
    return {name: 1000 * seconds / steps for name, seconds in totals.items()}


def _ratio(step: dict[str, float]) -> float:
    return step["/ws adds"] / step["empty environment"]


def measure() -> float:
    return _ratio(milliseconds())


if __name__ == "__main__":
    step = milliseconds()
    print(*(f"{name}: {cost:.3f} ms" for name, cost in step.items()), sep="\n")
    print(f"ratio: {_ratio(step):.2f}")
