"""Each speed target as a ratio to a baseline of the same run. Name some to run only those."""

import operator
import sys
from collections.abc import Callable, Iterator

from benchmarks import audit_step, clean, datacentric, workers, ws

Figure = tuple[str, float, str, float]
"""What was measured, the result, and the target as a comparison and a bound."""

_COMPARISONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt}


def _datacentric() -> Iterator[Figure]:
    yield "task_1_easy episode, fresh seed / scikit-learn", datacentric.fresh(), "<=", 0.7
    yield "task_1_easy episode, groups of 8 / scikit-learn", datacentric.grouped(), "<=", 0.2


def _audit_step() -> Iterator[Figure]:
    yield "pandas / master_audit step", audit_step.measure(), ">=", 10


def _ws() -> Iterator[Figure]:
    yield "what /ws adds / an empty environment's step", ws.measure(), "<=", 1.2


def _clean() -> Iterator[Figure]:
    (tenth, _), (whole, copy) = clean.costs(clean.ROWS // 10), clean.costs(clean.ROWS)
    yield "clean 1,000,000 rows / Polars' read and write", whole.seconds / copy.seconds, "<=", 30
    yield "clean 1,000,000 rows / 100,000 rows", whole.seconds / tenth.seconds, "<=", 12
    yield "clean 1,000,000 rows, peak GB", whole.peak_gigabytes, "<", 3


def _workers() -> Iterator[Figure]:
    yield "eval with one worker / with two", workers.measure(), ">=", 1.7


BENCHMARKS: dict[str, Callable[[], Iterator[Figure]]] = {
    "datacentric": _datacentric,
    "audit_step": _audit_step,
    "ws": _ws,
    "clean": _clean,
    "workers": _workers,
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(BENCHMARKS):
        sys.exit(f"the benchmarks are {', '.join(BENCHMARKS)}")
    for name in sys.argv[1:] or BENCHMARKS:
        for title, result, comparison, bound in BENCHMARKS[name]():
            verdict = "met" if _COMPARISONS[comparison](result, bound) else "MISSED"
            print(f"{title:<50}{result:>7.2f}   {comparison:<2} {bound:<5} {verdict}", flush=True)
