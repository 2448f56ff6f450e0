"""Faults put into a table, and what the detectors make of them."""

import numpy as np

from scrubgym.cleaner.levels import next_round
from scrubgym.detect import SURE, Kind, detect
from scrubgym.table import Patch


def put(table, column, cells):
    """The table with new cells, given by position."""
    return table.apply(Patch.of(table.edit(column, np.array(list(cells)), cells.values())))


def found(table, rules=None, original=None):
    """All findings but those that only flag a value."""
    return [f for f in detect(table, rules, original) if f.kind != Kind.IMPOSSIBLE]


def sure(table, rules=None, original=None):
    return [finding for finding in found(table, rules, original) if finding.confidence >= SURE]


def repaired(table, rules=None):
    """After the sure findings, phase by phase, for as long as there is one."""
    original = table
    for _ in range(30):
        if not (findings := sure(table, rules, original)):
            return table
        for finding in next_round(findings):
            table = table.apply(finding.op.run(table).patch)
    raise AssertionError("the repairs do not come to an end")
