"""Runs the detectors over one column, of cells written as `a|b|c`."""

from scrubgym.detect import SURE, Kind, detect
from scrubgym.table import ColumnRule, Rules, Table


def cells(text, times=1):
    return text.split("|") * times


def survey(table, original=None, **rule):
    found = detect(table, Rules(columns={"a": ColumnRule(**rule)}), original)
    return [finding for finding in found if finding.columns]


def findings(column, **rule):
    return survey(Table.of({"a": column}), **rule)


def repaired(column, **rule):
    """The cells once every sure repair is made, the surest first."""
    table = original = Table.of({"a": column})
    for _ in range(20):
        sure = [f for f in survey(table, original, **rule) if f.confidence >= SURE]
        if not (sure := [f for f in sure if f.kind != Kind.IMPOSSIBLE]):
            return table["a"].cells()
        table = table.apply(sure[0].op.run(table).patch)
    raise AssertionError("the repairs do not come to an end")
