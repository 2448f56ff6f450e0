"""The detectors' findings as hints for a model: listed, and shown in full on request."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from scrubgym.cleaner.cleaning import Cleaning
from scrubgym.detect import Finding
from scrubgym.errors import Mistake
from scrubgym.sql import KEY, Result, identifier, sql_names
from scrubgym.table import Cell, Patch
from scrubgym.wording import counted, cut, quote
from scrubgym.workbench import Applied
from scrubgym.workbench.sql.observation import OUTPUT_CHARS, within_bounds

_LINE_CHARS = 220
_CHANGES_LISTED = 200
_ROWS_SHOWN = 4


class Hints:
    """Open findings are F1, F2 and so on, and repairs that have been applied are A1, A2.

    A finding keeps its label for as long as it would do the same. One that a change has altered
    gets a new label, so an old label can never mean something that the model has not seen.
    """

    def __init__(self, cleaning: Cleaning) -> None:
        self._cleaning = cleaning
        self._labels: dict[str, str] = {}

    def open(self, start: int = 1) -> str:
        """A page of the open findings, the surest first, from the `start`th."""
        labelled = self._labelled()
        if not labelled:
            return "No finding is open."
        start = min(max(start, 1), len(labelled))
        lines = [f"{label} {_headline(finding)}" for label, finding in labelled.items()]
        page = _page(lines[start - 1 :], OUTPUT_CHARS)
        if (following := start + len(page)) <= len(lines):
            page.append(f"… {len(lines) - following + 1} more: list findings from {following}")
        return "\n".join([f"{counted(len(lines), 'open finding')}, the surest first:", *page])

    def applied(self) -> str:
        """The repairs made so far, with the inferred ones first; or nothing if there are none."""
        repairs = list(enumerate(self._cleaning.repairs, 1))
        if not repairs:
            return ""
        repairs.sort(key=lambda numbered: numbered[1].origin.lossless)
        lines = [f"A{number} {_account(repair)}" for number, repair in repairs]
        page = _page(lines, OUTPUT_CHARS // 2)
        more = [f"… and {len(lines) - len(page)} more"] * (len(page) < len(lines))
        return "\n".join([f"{counted(len(lines), 'repair')} applied so far:", *page, *more])

    def findings(self, labels: Sequence[str]) -> list[Finding]:
        """The open findings with these labels."""
        if not labels:
            raise Mistake("name a finding, such as F1")
        labelled = self._labelled()
        wanted = dict.fromkeys("F" + label.upper().removeprefix("F") for label in labels)
        for label in wanted:
            if label not in labelled:
                raise Mistake(f"{quote(label)} is not an open finding; list the findings again")
        return [labelled[label] for label in wanted]

    def show(self, labels: Sequence[str], start: int = 1) -> str:
        """The distinct changes of these findings or repairs from the `start`th, and a few rows."""
        repairs = {f"A{number}": step for number, step in enumerate(self._cleaning.repairs, 1)}
        results = []
        for label in [label.upper() for label in labels] or ["F1"]:
            if label in repairs:
                title, patch = _account(repairs[label]), repairs[label].effect.patch
            else:
                [finding] = self.findings([label])
                title, patch = _headline(finding), self._cleaning.bench.trial(finding).effect.patch
            results.append(Result(kind="done", summary=f"{label} {title}"))
            results += [_changes(patch, max(start, 1) - 1)] if patch.edits else []
            results.append(self._rows(patch))
        return "\n\n".join(result.render() for result in within_bounds(results))

    def _labelled(self) -> dict[str, Finding]:
        labelled = {}
        for finding in self._cleaning.findings:
            key = self._cleaning.identity(finding)
            labelled[self._labels.setdefault(key, f"F{len(self._labels) + 1}")] = finding
        return labelled

    def _rows(self, patch: Patch) -> Result:
        """A few of the rows that the patch edits or removes, as they now stand."""
        table = self._cleaning.bench.table
        ids = [edit.rows for edit in patch.edits] + ([patch.removed.ids] if patch.removed else [])
        places = np.flatnonzero(np.isin(table.ids, np.concatenate(ids) if ids else []))
        shown = places[:: max(len(places) // _ROWS_SHOWN, 1)][:_ROWS_SHOWN].tolist()
        return Result(
            kind="rows",
            columns=(KEY, *sql_names(table.names).values()),
            rows=tuple((str(table.ids[at]), *table.row(at).values()) for at in shown),
            row_count=len(places),
        )


def _changes(patch: Patch, skipped: int) -> Result:
    """The distinct changes, the commonest first, each with one of its rows."""
    counts = Counter[tuple[str, Cell, Cell]]()
    rows = {}
    for row, column, old, new in patch.changes():
        counts[column, old, new] += 1
        rows[column, old, new] = row
    commonest = counts.most_common()[skipped:]
    return Result(
        kind="rows",
        columns=("column", "old", "new", "cells", f"a {KEY}"),
        rows=tuple((*c, str(count), str(rows[c])) for c, count in commonest[:_CHANGES_LISTED]),
        row_count=len(commonest),
    )


def _headline(finding: Finding) -> str:
    where = ", ".join(map(identifier, finding.columns)) or "whole rows"
    rows = counted(len(finding.rows), "row")
    line = f"{finding.percent}% {finding.kind} in {where}, {rows}: {finding.evidence()}"
    return cut(line, _LINE_CHARS)


def _account(repair: Applied) -> str:
    if repair.finding:
        return _headline(repair.finding)
    return cut(
        f"{repair.effect.patch.summary()}: {repair.origin.reason or repair.kind}", _LINE_CHARS
    )


def _page(lines: list[str], limit: int) -> list[str]:
    """The first lines, as many as fit in `limit` characters."""
    return lines[: sum(size <= limit for size in accumulate(map(len, lines)))]
