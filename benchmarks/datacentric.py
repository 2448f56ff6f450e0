"""A `task_1_easy` episode, reset included, against one fit and prediction of scikit-learn's forest.

All figures are processor time. No seed is played before it is timed.
"""

import time
from collections.abc import Callable
from itertools import count

import numpy as np
from sklearn.ensemble import RandomForestClassifier

import scrubgym
from scrubgym.truth.labelled.population import Population

ACTIONS = ("query_cleaner", "apply 1", "validate", "query_augmenter", "apply 1", "submit")
GROUP, ROUNDS = 8, 100
_seeds = count()


def _seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def milliseconds(group: int) -> tuple[float, float]:
    """A mean episode when each seed is played `group` times, and a mean run of the baseline."""
    env, rng = scrubgym.make("task_1_easy"), np.random.default_rng(0)
    _, pool, _, test = Population(100, 5, 2, 2.6)(rng, None)
    train, held_out = (np.ascontiguousarray(rows.columns.T) for rows in (pool, test))

    def baseline() -> None:
        RandomForestClassifier(20, random_state=0).fit(train, pool.labels).predict(held_out)

    def episodes() -> None:
        seed = next(_seeds)
        for _ in range(group):
            env.reset(seed)
            for action in ACTIONS:
                env.step(action)

    # In turns, so that a busy spell falls on both alike. The first round loads compiled code.
    rounds = [(_seconds(episodes) / group, _seconds(baseline)) for _ in range(ROUNDS + 1)]
    ours, theirs = 1000 * np.mean(rounds[1:], axis=0)
    return float(ours), float(theirs)


def fresh() -> float:
    ours, theirs = milliseconds(1)
    return ours / theirs


def grouped() -> float:
    ours, theirs = milliseconds(GROUP)
    return ours / theirs


if __name__ == "__main__":
    for name, size in (("fresh", 1), (f"in groups of {GROUP}", GROUP)):
        ours, theirs = milliseconds(size)
        print(f"{name}: {ours:.2f} ms, scikit-learn {theirs:.2f} ms, ratio {ours / theirs:.2f}")
