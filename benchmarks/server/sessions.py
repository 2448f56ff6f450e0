"""Many sessions at once, over all tasks, each checked against its replay in this process."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import httpx

import scrubgym
from benchmarks.server.process import SERVE, launched
from scrubgym.agents.base import Scripted
from scrubgym.client import connect
from scrubgym.envs.registry import presets
from scrubgym.runs.rollout import Rollout, replay, rollout
from scrubgym.runs.trace import Trace


def play(url: str, tasks: list[str], sessions: int) -> list[Trace]:
    """No session takes a step until all are open, nor closes until all have finished."""
    together = threading.Barrier(sessions)

    def episode(number: int, task: str) -> Trace:
        # Seeds repeat, as in a training group, so that sessions meet in the server's caches.
        seed, policy = number // (4 * len(tasks)), ("heuristic", "random")[number // len(tasks) % 2]
        if presets()[task].episode.conversational:
            policy = "random"  # There a heuristic reads the whole table, which no client has.
        try:
            # With no patience, a dropped socket fails the check where it would be restored.
            with connect(url, task, patience=0) as env:
                game = Rollout(env, policy, seed, sample=number)
                together.wait()
                (trace,) = rollout([game], Scripted(presets()[task].episode.policies[policy]))
                together.wait()
                return trace
        except Exception:
            together.abort()
            raise

    with ThreadPoolExecutor(sessions) as pool:
        return list(pool.map(episode, range(sessions), cycle(tasks)))


def mismatched(traces: list[Trace]) -> list[Trace]:
    return [trace for trace in traces if replay(trace, scrubgym.make(trace.task)) != trace]


def main() -> None:
    with launched(*SERVE) as (url, _), ThreadPoolExecutor(1) as pool:
        playing, waits = pool.submit(play, url, list(presets()), 256), []
        while not playing.done():
            waits.append(httpx.get(f"{url}/health", timeout=120, trust_env=False).elapsed)
            time.sleep(0.1)
        traces = playing.result()
    wrong = mismatched(traces)
    steps = sum(len(trace.steps) for trace in traces)
    print(f"{len(traces)} sessions, {steps:,} steps: {len(wrong)} differ from their replay")
    median, worst = (sorted(waits)[place].total_seconds() for place in (len(waits) // 2, -1))
    print(f"/health meanwhile: median {median:.3f} s, worst {worst:.3f} s")
    raise SystemExit(bool(wrong))


if __name__ == "__main__":
    main()
