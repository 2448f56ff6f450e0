"""Text in the wrong field: two cells swapped, or one run into its neighbour."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from scrubgym.detect.across.memory import per_part
from scrubgym.detect.across.merged import merged
from scrubgym.detect.across.swapped import swapped
from scrubgym.detect.finding import SURE, Finding
from scrubgym.table import Rules, Table

_APART = 2


def misplaced_fields(table: Table, rules: Rules) -> list[Finding]:
    return _misplaced(table, table.names)


@per_part
def _misplaced(table: Table) -> list[Finding]:
    found = []
    for place, left in enumerate(table.names):
        for right in table.names[place + 1 : place + 1 + _APART]:
            found += swapped(table, left, right)
            found += merged(table, left, right)
    return found


def after_moves(table: Table, findings: Iterable[Finding]) -> Iterator[Finding]:
    """Ranks findings below a sure move of the same cells, which they would leave half done."""
    moves = [move for move in _misplaced(table, table.names) if move.confidence >= SURE]
    for finding in findings:
        for move in moves:
            shared = finding.confidence > move.confidence and finding.columns[0] in move.columns
            if shared and np.isin(finding.rows, move.rows).any():
                finding = replace(finding, confidence=move.confidence)
        yield finding
