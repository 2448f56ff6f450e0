"""Faults put into a table, and what the detectors make of them."""

import numpy as np

from scrubgym.detect import SURE, across
from scrubgym.table import Patch, Rules


def put(table, column, cells):
    """The table with new cells, given by position."""
    return table.apply(Patch.of(table.edit(column, np.array(list(cells)), cells.values())))


def found(table, rules=None):
    findings = (f for detector in across.DETECTORS for f in detector(table, rules or Rules()))
    return sorted(findings, key=lambda finding: -finding.confidence)


def sure(table, rules=None):
    return [finding for finding in found(table, rules) if finding.confidence >= SURE]


def repaired(table, rules=None):
    """After the surest finding, for as long as one is sure."""
    for _ in range(30):
        if not (findings := sure(table, rules)):
            return table
        table = table.apply(findings[0].op.run(table).patch)
    raise AssertionError("the repairs do not come to an end")
