"""The quality score, the classic reward and the pass mark. All read the visible table alone."""

from collections import Counter
from collections.abc import Iterable

from scrubgym.detect import Finding
from scrubgym.detect.violations import Violation
from scrubgym.envs.episode import Components, add_up

WEIGHTS: dict[str, float] = {
    Violation.MISSING: 0.30,
    Violation.DUPLICATE: 0.25,
    Violation.MISTYPED: 0.25,
    Violation.RANGE: 0.20,
    Violation.FORMAT: 0.20,
}
PASS_MARKS = {"null_hunter": 0.90, "full_cleanup": 0.85, "master_audit": 0.88}


def count_faults(findings: Iterable[Finding]) -> Counter[str]:
    """By kind, the faulty cells; but rows for duplicates, and columns for types."""
    counts = Counter[str]({Violation.DUPLICATE: 0})
    for finding in findings:
        counts[finding.kind] += 1 if finding.kind == Violation.MISTYPED else len(finding.rows)
    return counts


def quality(counts: Counter[str], rows: int, columns: int) -> float:
    cells = rows * columns
    sizes: dict[str, int] = {
        Violation.MISSING: cells,
        Violation.DUPLICATE: rows,
        Violation.MISTYPED: columns,
        Violation.RANGE: cells,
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


def repaired_share(start: Counter[str], now: Counter[str]) -> float:
    """The weighted share that is gone of each kind of fault that the table began with."""
    shares = {kind: 1 - now[kind] / count for kind, count in start.items() if count}
    return add_up(WEIGHTS[k] * share for k, share in shares.items()) / add_up(
        WEIGHTS[k] for k in shares
    )
