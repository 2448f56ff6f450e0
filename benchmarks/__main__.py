"""Speed as ratios to a baseline of the same run. Name some benchmarks to run only those."""

import sys
from collections.abc import Callable, Iterator

from benchmarks import clean, datacentric, prefix_tree, sql, workers

Figure = tuple[str, float]
"""What was measured, and the result."""


def _datacentric() -> Iterator[Figure]:
    yield "task_1_easy episode, fresh seed / scikit-learn", datacentric.fresh()
    yield "task_1_easy episode, groups of 8 / scikit-learn", datacentric.grouped()


def _clean() -> Iterator[Figure]:
    (tenth, _), (whole, copy) = clean.costs(clean.ROWS // 10), clean.costs(clean.ROWS)
    yield "clean 1,000,000 rows / Polars' read and write", whole.seconds / copy.seconds
    yield "clean 1,000,000 rows / 100,000 rows", whole.seconds / tenth.seconds
    yield "clean 1,000,000 rows, peak GB", whole.peak_gigabytes


def _sql() -> Iterator[Figure]:
    return (figure[:2] for figure in sql.figures())


def _prefix_tree() -> Iterator[Figure]:
    yield "sql_easy, 12 seeds, plain / prefix tree", prefix_tree.playing(12, 1)
    yield "sql_easy, 2 groups of 6, plain / prefix tree", prefix_tree.playing(2, 6)
    yield "sql_easy, a warm-up step, plain / prefix tree", prefix_tree.learning()


def _workers() -> Iterator[Figure]:
    yield "eval with one worker / with two", workers.measure()


BENCHMARKS: dict[str, Callable[[], Iterator[Figure]]] = {
    "sql": _sql,
    "prefix_tree": _prefix_tree,
    "datacentric": _datacentric,
    "clean": _clean,
    "workers": _workers,
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(BENCHMARKS):
        sys.exit(f"the benchmarks are {', '.join(BENCHMARKS)}")
    for name in sys.argv[1:] or BENCHMARKS:
        for title, result in BENCHMARKS[name]():
            print(f"{title:<50}{result:>7.2f}", flush=True)
