"""Runs the detectors of single columns over cells written as `a|b|c`."""

from scrubgym.detect import SURE, Kind
from scrubgym.detect.column import DETECTORS
from scrubgym.table import ColumnRule, Rules, Table


def cells(text, times=1):
    return text.split("|") * times


def survey(table, **rule):
    rules = Rules(columns={"a": ColumnRule(**rule)})
    found = [finding for detector in DETECTORS for finding in detector(table, rules)]
    return sorted(found, key=lambda finding: -finding.confidence)


def findings(column, **rule):
    return survey(Table.of({"a": column}), **rule)


def repaired(column, **rule):
    """The cells once every sure repair is made, the surest first."""
    table = Table.of({"a": column})
    for _ in range(20):
        sure = [f for f in survey(table, **rule) if f.confidence >= SURE]
        if not (sure := [f for f in sure if f.kind != Kind.IMPOSSIBLE]):
            return table["a"].cells()
        table = table.apply(sure[0].op.run(table).patch)
    raise AssertionError("the repairs do not come to an end")
