"""The classic reward of `records`."""

from collections import Counter
from collections.abc import Iterable

from scrubgym.envs.episode import Components
from scrubgym.envs.records.issues import Issue


def progress_terms(before: Iterable[Issue], after: Iterable[Issue], changed: bool) -> Components:
    """Issues are counted by cell, so one bad value in place of another is neither fixed nor new."""
    had, has = (Counter((i.record, i.field) for i in issues) for issues in (before, after))
    terms = {}
    if fixed := (had - has).total():
        terms["fixed"] = 0.20 if fixed >= 3 else 0.10
    if has - had:
        terms["new_issues"] = -0.20
    return terms or ({"changed": 0.05} if changed else {})


def final_terms(score: float, steps: int, budget: int) -> Components:
    if score >= 0.95 and steps <= 0.75 * budget:
        return {"completion": 0.30 if steps <= 0.5 * budget else 0.15}
    return {"completion": 0.05} if score >= 0.80 else {}
