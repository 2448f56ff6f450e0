"""Near misses of the values that a rule allows."""

from collections.abc import Iterator

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from scrubgym.detect.column.fixes import Fix, each_column
from scrubgym.detect.finding import Kind
from scrubgym.table import Column, ColumnRule
from scrubgym.table.nulls import may_be_null
from scrubgym.table.numbers import plain_number
from scrubgym.table.texts import folded


@each_column(Kind.TYPO)
def near_allowed(column: Column, rule: ColumnRule) -> Iterator[Fix]:
    if not rule.allowed:
        return
    allowed = set(rule.allowed)
    for value in column.values:
        if value in allowed:
            continue
        nearest = extract(value, rule.allowed, scorer=OSA.distance, processor=folded, limit=2)
        (meant, distance, _), tied = nearest[0], len({entry[1] for entry in nearest}) < len(nearest)
        if tied:
            continue
        if folded(value) == folded(meant):
            yield Fix(value, meant, 0.98, "allowed value", lossless=True)
        elif not may_be_null(value) and plain_number(value) is None and 3 * distance <= len(meant):
            yield Fix(value, meant, 0.95, "allowed value")
