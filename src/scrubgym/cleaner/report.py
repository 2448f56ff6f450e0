"""The report, as an HTML page and as JSON."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, StrictUndefined, Template
from markupsafe import Markup, escape
from rapidfuzz.distance import Levenshtein

from scrubgym.cleaner.changes import cells_changed, origins_of
from scrubgym.cleaner.preview import Preview, preview, riskiest_first
from scrubgym.table import Cell
from scrubgym.wording import counted, cut
from scrubgym.workbench import Applied

if TYPE_CHECKING:
    from scrubgym.cleaner.cleaning import Cleaning

CELLS_LISTED = 50_000
"""Past this many changed cells a browser struggles, so the largest repairs are cut."""

_FINDINGS_LISTED = 200
_SHOWN = 20
_LONG = 40
_CONTEXT = 20
_RUN_CHARS = 400
_MOST_RUNS = 40
_UNSEEN = re.compile(
    r"(^\s+|\s+$|\s{2,}|[^\S ]|[\x00-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\ufeff])"
)


@cache
def _template() -> Template:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["count"] = "{:,}".format
    environment.filters["counted"] = lambda count, noun: counted(count, noun, ",")
    return environment.from_string((files("scrubgym.cleaner") / "report.html").read_text("utf-8"))


def render_report(cleaning: "Cleaning", ending: str | None) -> str:
    """`ending` is that of the output beside which the page is saved."""
    bench, document, steps = cleaning.bench, cleaning.document, cleaning.repairs
    table, left, limit = bench.outcome.table, cleaning.left, _limit(steps)
    changed, origins = cells_changed(steps, table), origins_of(document, steps)
    doubted = Counter(name for finding in left for name in finding.columns)
    columns = [
        (name, len(c.values), int(c.nulls.sum()), changed[name], doubted[origins.get(name, name)])
        for name, c in table.columns.items()
    ]
    repairs = [
        (number, preview(document, step, limit, rows=limit if _size(step) <= limit else 3))
        for number, step in riskiest_first(steps)
    ]
    offers = (preview(document, bench.trial(f), _SHOWN) for f in left[:_FINDINGS_LISTED])
    return _template().render(
        name=cleaning.path.name if cleaning.path else "data frame",
        ending=ending,
        version=version("scrubgym"),
        rows=len(document.table),
        width=len(document.table.names),
        changed=changed.total(),
        removed=cleaning.rows_removed,
        notes=cleaning.notes,
        problems=cleaning.problems,
        repairs=repairs,
        offers=list(enumerate(offers)),
        offers_total=len(left),
        columns=columns,
        kept=bench.keep,
        sides=_sides,
    )


def summarise(cleaning: "Cleaning") -> dict[str, Any]:
    """What the page says, as JSON values, with the commonest changes of each repair."""
    document = cleaning.document
    repairs = [
        {"step": number, **_entry(preview(document, step, _SHOWN))}
        for number, step in riskiest_first(cleaning.repairs)
    ]
    return {
        "rows": len(document.table),
        "columns": len(document.table.names),
        "cells_changed": cleaning.cells_changed,
        "rows_removed": cleaning.rows_removed,
        "problems": [asdict(problem) for problem in cleaning.problems],
        "repairs": repairs,
        "findings": [
            _entry(preview(document, cleaning.bench.trial(finding), _SHOWN)) | {"author": None}
            for finding in cleaning.left
        ],
        "warnings": cleaning.notes,
    }


def _entry(shown: Preview) -> dict[str, Any]:
    origin = shown.origin.model_dump(include={"kind", "author", "confidence", "lossless"})
    return {
        **origin,
        "reason": shown.reason,
        "columns": shown.columns,
        "cells": shown.cells,
        "rows_removed": shown.removed,
        "layout": shown.layout,
        "changes": [asdict(difference) for difference in shown.differences],
        "more": shown.more,
    }


def _size(step: Applied) -> int:
    return sum(len(edit.rows) for edit in step.edits) + step.effect.patch.rows_removed


def _limit(steps: Sequence[Applied]) -> int:
    """The most cells that one step may list, so that the small steps are always whole."""
    left, sizes = CELLS_LISTED, sorted(map(_size, steps))
    for done, size in enumerate(sizes):
        if size > (share := left // (len(sizes) - done)):
            return max(share, _SHOWN)
        left -= size
    return CELLS_LISTED


def _sides(old: Cell, new: Cell) -> tuple[Markup, Markup]:
    """Both cells. In long ones the parts that differ are marked, and long equal parts are cut."""
    if not (old and new and max(len(old), len(new)) > _LONG):
        return _cell(old, "old"), _cell(new, "new")
    spans = Levenshtein.opcodes(old, new, score_hint=_CONTEXT)
    if len(spans) > _MOST_RUNS or Levenshtein.normalized_similarity(old, new) < 0.5:
        # Unlike texts have no common thread, so all between their shared ends is what differs.
        start = spans[0].src_end if spans[0].tag == "equal" else 0
        end = len(old) - spans[-1].src_start if spans[-1].tag == "equal" else 0
        middle = (old[start : len(old) - end], new[start : len(new) - end])
        runs = [(old[:start],) * 2, middle, (old[len(old) - end :],) * 2]
    else:
        runs = [(old[s.src_start : s.src_end], new[s.dest_start : s.dest_end]) for s in spans]
    shown = Markup(), Markup()
    for before, after in runs:
        if before != after:
            marked = (Markup("<mark>{}</mark>").format(_visible(run)) for run in (before, after))
        else:
            is_long = len(before) > 3 * _CONTEXT
            same = f"{before[:_CONTEXT]} … {before[-_CONTEXT:]}" if is_long else before
            marked = (escape(same) for _ in shown)
        shown = shown[0] + next(marked), shown[1] + next(marked)
    code = Markup('<code class="{}">{}</code>')
    return code.format("old", shown[0]), code.format("new", shown[1])


def _cell(text: Cell, side: str) -> Markup:
    if text is None:
        return Markup('<span class="null">empty</span>')
    return Markup(f'<code class="{side}">{_visible(text)}</code>')


def _visible(text: str) -> Markup:
    """With marks in place of the characters that would not show."""
    runs = _UNSEEN.split(cut(text, _RUN_CHARS))
    runs[::2] = map(escape, runs[::2])
    runs[1::2] = (f'<span class="unseen">{_marks(run)}</span>' for run in runs[1::2])
    return Markup("".join(runs))


def _marks(unseen: str) -> str:
    return "".join("·" if letter == " " else f"‹{ord(letter):02X}›" for letter in unseen)
