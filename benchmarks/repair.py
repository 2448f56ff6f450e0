"""The processor time of a reset and of a step of `repair`, and the share of harmful findings."""

import random
import time
from statistics import fmean

import scrubgym

SEEDS = {"repair_easy": 100, "repair_medium": 100, "repair_hard": 30}


def figures(task: str, seeds: int) -> str:
    """Over the heuristic's episodes. Both times include detection and the text observation."""
    env, rng = scrubgym.make(task), random.Random(0)
    heuristic = env.preset.episode.policies["heuristic"]
    env.reset(seeds)  # Imports, and first calls.
    resets, steps, harmful = [], [], []
    for seed in range(seeds):
        began = time.process_time()
        step = env.reset(seed)
        resets.append(time.process_time() - began)
        episode = env.episode
        dirty, offered = episode.table, episode.bench.findings
        while not step.done:
            action = heuristic(step.observation, rng)
            began = time.process_time()
            step = env.step(action)
            steps.append(time.process_time() - began)
        for finding in offered:
            score = episode.score(dirty.apply(finding.op.run(dirty).patch))
            harmful.append(score.wrong_after > score.wrong_before)
    return (
        f"{task}: reset {1000 * fmean(resets):.1f} ms, step {1000 * fmean(steps):.1f} ms, "
        f"{len(harmful) / seeds:.1f} findings, {fmean(harmful):.0%} harmful"
    )


if __name__ == "__main__":
    for task, seeds in SEEDS.items():
        print(figures(task, seeds))
