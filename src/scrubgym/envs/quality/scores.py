"""The quality score, the classic reward and the pass mark. All read the visible table alone."""

from collections import Counter
from typing import Literal

from scrubgym.envs.episode import Components, add_up

Kind = Literal["nulls", "duplicates", "types", "outliers", "dates"]
Counts = Counter[Kind]
"""Cells, except for `duplicates` (rows) and `types` (columns)."""

WEIGHTS: dict[Kind, float] = {
    "nulls": 0.30,
    "duplicates": 0.25,
    "types": 0.25,
    "outliers": 0.20,
    "dates": 0.20,
}
PASS_MARKS = {"null_hunter": 0.90, "full_cleanup": 0.85, "master_audit": 0.88}


def quality(counts: Counts, rows: int, columns: int) -> float:
    cells = rows * columns
    sizes: dict[Kind, int] = {
        "nulls": cells,
        "duplicates": rows,
        "types": columns,
        "outliers": cells,
    }
    return add_up(WEIGHTS[kind] * (1 - counts[kind] / size) for kind, size in sizes.items())


def classic_terms(before: float, after: float, changed: bool) -> Components:
    terms = {"quality": after}
    if after <= before:
        terms["no_rise"] = -0.05
    if not changed:
        terms["no_change"] = -0.02
    if (total := add_up(terms.values())) < 0:
        terms["clamp"] = -total
    return terms


def repaired_share(start: Counts, now: Counts) -> float:
    """The weighted share that is gone of each kind of fault that the table began with."""
    shares = {kind: 1 - now[kind] / count for kind, count in start.items() if count}
    return add_up(WEIGHTS[k] * share for k, share in shares.items()) / add_up(
        WEIGHTS[k] for k in shares
    )
