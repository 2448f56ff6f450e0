"""The server's memory over 100,000 steps, with a new session and a new seed for each episode."""

import random
from collections.abc import Iterator
from itertools import count, cycle, islice

from benchmarks.server.process import SERVE, launched
from scrubgym.client import connect
from scrubgym.envs.registry import presets

STEPS, READINGS = 100_000, 10
SLOW = ("repair", "datacentric")
MAX_GROWTH = 0.05
"""Over the second half. Bounded caches fill during the first."""


def steps(url: str, tasks: list[str]) -> Iterator[None]:
    """Takes one step each time it is advanced, without end."""
    for seed, task in zip(count(), cycle(tasks)):
        rng = random.Random(seed)
        policy = presets()[task].episode.policies[rng.choice(("random", "heuristic"))]
        with connect(url, task, patience=0) as env:
            step = env.reset(seed)
            while not step.done:
                step = env.step(policy(step.observation, rng))
                yield


def main() -> None:
    # The quick tasks come up four times as often, which keeps the run to a few minutes.
    quick = [task for task, preset in presets().items() if preset.env not in SLOW]
    megabytes = []
    with launched(*SERVE) as (url, server):
        playing = steps(url, [*presets(), *quick * 3])
        for taken in range(STEPS // READINGS, STEPS + 1, STEPS // READINGS):
            list(islice(playing, STEPS // READINGS))
            megabytes.append(server.memory_info().rss / 1e6)
            print(f"{taken:>7,} steps: {megabytes[-1]:.0f} MB", flush=True)
        playing.close()
    growth = megabytes[-1] / megabytes[READINGS // 2 - 1] - 1
    print(f"growth over the second half: {growth:+.1%}")
    raise SystemExit(growth > MAX_GROWTH)


if __name__ == "__main__":
    main()
