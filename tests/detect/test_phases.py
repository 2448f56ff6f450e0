import numpy as np

from scrubgym.cleaner.levels import next_round
from scrubgym.detect import Finding, Kind, Phase, detect
from scrubgym.ops.text import Trim
from scrubgym.table import Table
from tests.detect.columns import cells, findings


def finding(kind, confidence, lossless=False):
    columns = () if kind == Kind.DUPLICATE else ("a",)
    return Finding(kind, columns, np.arange(1), Trim(column="a"), confidence, lossless=lossless)


def test_the_phase_orders_repairs_and_the_confidence_does_not():
    expected = [
        finding(Kind.ENCODING, 0.81, lossless=True),
        finding(Kind.TEXT_FORM, 0.82, lossless=True),
        finding(Kind.MISPLACED, 0.83),
        finding(Kind.DATE_FORM, 0.84),
        finding("a plug-in's kind", 0.85),
        finding(Kind.DERIVABLE, 0.86),
        finding(Kind.IMPOSSIBLE, 0.87),
        finding(Kind.DUPLICATE, 0.99, lossless=True),
    ]
    left, order = expected[::-1], []
    while left:
        order += (due := next_round(left))
        left = [each for each in left if each not in due]
    assert order == expected


def test_a_repair_that_keeps_the_value_gets_the_cell_before_a_null_does():
    weights = cells("12.5|13.1|9.8|11.0|10.4|14.2|8.9|12.2|10.9|13.7", 3)
    (only,) = findings([*weights, "10400", "12700"], max=100)
    assert only.kind == Kind.UNIT_MIX


def test_a_search_up_to_a_phase_finds_what_the_whole_search_finds_in_it():
    table = Table.of({"a": [*cells("Lisbon|New York", 12), " Lisbon", "New-York", "Lisbno"]})
    early, everything = detect(table, until=Phase.STANDARDISE), detect(table)
    assert [f.changes[0].old for f in early] == [" Lisbon", "New-York"]
    assert [f.evidence() for f in everything if f.kind != Kind.TYPO] == [
        f.evidence() for f in early
    ]
    assert len(everything) == 3
