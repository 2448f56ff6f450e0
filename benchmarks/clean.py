"""`scrubgym clean --level thorough` on a large file, against Polars reading and writing it.

`python -m benchmarks.clean [ROWS]`. Each side is a whole process, with its imports.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

ROWS = 1_000_000
_FAULT_RATE = 0.002
_COPY = (
    "import sys, polars as p; p.read_csv(sys.argv[1], infer_schema=False).write_csv(sys.argv[2])"
)
_MAKE = (
    "import sys; from benchmarks.clean import orders, spoiled; "
    "spoiled(orders(int(sys.argv[2]))).write_csv(sys.argv[1])"
)


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gigabytes: float

    def __str__(self) -> str:
        return "{:.1f} s, {:.1f} CPU s, {:.2f} GB".format(*self)


def orders(rows: int) -> pl.DataFrame:
    """Fifteen columns, from five distinct values to all distinct, with dependencies among them."""
    rng = np.random.default_rng(0)
    syllables = np.array([a + b for a in "bdfgklmnprstvz" for b in "aeiou"])

    def names(count: int) -> pl.Series:
        return pl.Series(list(map("".join, rng.choice(syllables, (count, 4))))).str.to_titlecase()

    def money(cents: np.ndarray) -> pl.Series:
        return pl.Series([f"{amount / 100:.2f}" for amount in cents.tolist()])

    customers = rows // 10
    customer, product = rng.integers(customers, size=rows), rng.integers(500, size=rows)
    place, quantity = rng.integers(2000, size=customers)[customer], rng.integers(1, 20, rows)
    cents = rng.integers(199, 150_000, 500)[product]
    columns = {
        "order": pl.Series(np.arange(rows) + 10_000_000),
        "day": pl.Series(np.datetime64("2022-01-01") + np.sort(rng.integers(1000, size=rows))),
        "customer": "C" + pl.Series(customer + 100_000).cast(pl.String),
        "name": (names(300).sample(customers, with_replacement=True, seed=0) + " ")[customer]
        + names(customers)[customer],
        "zip": pl.Series(place * 37 + 10_000),
        "city": names(400)[place // 5],
        "state": names(40)[place // 50],
        "product": names(500)[product],
        "category": names(20)[product // 25],
        "price": money(cents),
        "quantity": pl.Series(quantity),
        "total": money(cents * quantity),
        "weight": money(rng.lognormal(7, 0.5, rows).round()),
        "status": names(5)[rng.integers(5, size=rows)],
        "tracking": pl.Series([f"{n:012X}" for n in rng.integers(16**12, size=rows).tolist()]),
    }
    return pl.DataFrame(columns).cast(pl.String)


def spoiled(frame: pl.DataFrame) -> pl.DataFrame:
    rng = np.random.default_rng(1)
    faults = [
        ("day", pl.col("day").str.replace(r"^(\d+)-(\d+)-(\d+)$", "$3/$2/$1")),
        ("name", " " + pl.col("name")),
        ("city", pl.col("city").str.replace(r"^(..)(.)(.)", "$1$3$2")),
        ("state", pl.col("state").reverse()),
        ("category", pl.lit(None)),
        ("price", "$" + pl.col("price")),
        ("total", pl.lit(None)),
        ("weight", pl.lit("N/A")),
        ("status", pl.col("status").str.to_uppercase()),
    ]
    for name, fault in faults:
        hit = pl.Series(rng.random(len(frame)) < _FAULT_RATE)
        frame = frame.with_columns(pl.when(hit).then(fault).otherwise(name).alias(name))
    return frame


def _run(*arguments: object) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL) as job:
        _, status, usage = os.wait4(job.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.perf_counter() - start, cpu, usage.ru_maxrss * unit / 1e9)


def costs(rows: int) -> tuple[Cost, Cost]:
    """Of cleaning, and of Polars' copy: the median of three, as it is short."""
    with tempfile.TemporaryDirectory() as scratch:
        source, output = Path(scratch, "orders.csv"), Path(scratch, "out.csv")
        # Made elsewhere, since a child's peak memory starts at that of its parent.
        _run("-c", _MAKE, source, rows)
        copy = sorted(_run("-c", _COPY, source, output) for _ in range(3))[1]
        return _run("-m", "scrubgym", "clean", source, "-o", output, "--level", "thorough"), copy


def _ratio(cost: Cost, base: Cost) -> str:
    return f"{cost.seconds / base.seconds:.1f} ({cost.cpu_seconds / base.cpu_seconds:.1f} by CPU)"


if __name__ == "__main__":
    rows = int(sys.argv[1]) if sys.argv[1:] else ROWS
    (tenth, _), (cleaning, copy) = costs(rows // 10), costs(rows)
    print(f"clean, {rows:,} rows: {cleaning}\nPolars: {copy}\nratio: {_ratio(cleaning, copy)}")
    print(f"clean, {rows // 10:,} rows: {tenth}\nratio to that: {_ratio(cleaning, tenth)}")
