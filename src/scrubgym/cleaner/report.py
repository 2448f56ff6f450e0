"""The HTML report."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
from jinja2 import Environment, StrictUndefined

import scrubgym
from scrubgym.cleaner.changes import repair_name
from scrubgym.detect import Change, Finding
from scrubgym.files.document import Document, listed
from scrubgym.table import Patch
from scrubgym.table.column import Indices
from scrubgym.table.groups import first_alike
from scrubgym.workbench import Workbench

_CHANGES_SHOWN = 12
_ENTRIES_SHOWN = 200
_CELL_CHARS = 160
_UNSEEN = re.compile(
    r"(^\s+|\s+$|\s{2,}|[^\S ]|[\x00-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\ufeff])"
)


@dataclass(frozen=True)
class _Entry:
    """A repair that was made, or one that is offered."""

    title: str
    columns: Sequence[str]
    count: int
    finding: Finding | None
    changes: list[tuple[Change, str]]
    """The most common changes, each with the rows where it is made."""
    more: int
    removed: str


def render_report(name: str, document: Document, bench: Workbench, notes: Sequence[str]) -> str:
    patches = [applied.effect.patch for applied in bench.applied]
    repairs = [
        _entry(document, repair_name(applied), applied.finding, applied.effect.patch)
        for applied in bench.applied[:_ENTRIES_SHOWN]
    ]
    offers = [
        _entry(document, finding.kind, finding, finding.op.run(bench.table).patch)
        for finding in bench.findings[:_ENTRIES_SHOWN]
    ]
    changed = cells_changed(document, bench)
    doubted = Counter[str]()
    for finding in bench.findings:
        doubted.update(finding.columns)
    columns = [
        (name, len(column.values), int(column.nulls.sum()), changed[name], doubted[name])
        for name, column in bench.table.columns.items()
    ]
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"count": "{:,}".format, "pieces": _pieces}
    page = environment.from_string((files("scrubgym.cleaner") / "report.html").read_text("utf-8"))
    return page.render(
        name=name,
        version=scrubgym.__version__,
        rows=len(document.table),
        changed=changed.total(),
        removed=len(document.table) - len(bench.table),
        notes=notes,
        repairs=repairs,
        repairs_total=len(patches),
        offers=offers,
        offers_total=len(bench.findings),
        columns=columns,
        kept=bench.keep,
    )


def cells_changed(document: Document, bench: Workbench) -> Counter[str]:
    """By column, how many cells of the rows that remain were edited."""
    edited: dict[str, list[Indices]] = {}
    for applied in bench.applied:
        for edit in applied.effect.patch.edits:
            edited.setdefault(edit.column, []).append(edit.rows)
    rows = {name: np.concatenate(parts) for name, parts in edited.items()}
    return Counter({name: int(np.isin(bench.table.ids, ids).sum()) for name, ids in rows.items()})


def _entry(document: Document, kind: str, finding: Finding | None, patch: Patch) -> _Entry:
    support = {(c.old, c.new): c.support for c in finding.changes} if finding else {}
    changes, distinct = [], 0
    for edit in patch.edits:
        groups = first_alike([edit.old, edit.new])
        firsts, counts = np.unique(groups, return_counts=True)
        distinct += len(firsts)
        for at in firsts[np.argsort(-counts, kind="stable")[:_CHANGES_SHOWN]].tolist():
            places = document.places[edit.rows[groups == at]].tolist()
            pair = edit.old[at], edit.new[at]
            changes.append((Change(*pair, len(places), support.get(pair, 0)), listed(places, 4)))
    return _Entry(
        title=str(kind).replace("_", " ").capitalize(),
        columns=[edit.column for edit in patch.edits] or [retag.column for retag in patch.retags],
        count=patch.cells_changed or patch.rows_removed,
        finding=finding,
        changes=changes,
        more=distinct - len(changes),
        removed=listed(document.places[patch.removed.ids].tolist(), 30) if patch.removed else "",
    )


def _pieces(cell: str) -> list[tuple[str, bool]]:
    """A cell in runs, where characters that would not show are replaced by marks."""
    cut = cell if len(cell) <= _CELL_CHARS else cell[: _CELL_CHARS - 1] + "…"
    return [
        (
            "".join("·" if c == " " else f"‹{ord(c):02X}›" for c in run) if at % 2 else run,
            at % 2 == 1,
        )
        for at, run in enumerate(_UNSEEN.split(cut))
    ]
