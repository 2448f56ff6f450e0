"""The HTML report."""

import re
from collections import Counter
from collections.abc import Sequence
from importlib.metadata import version
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from scrubgym.cleaner.changes import cells_changed
from scrubgym.cleaner.preview import preview
from scrubgym.detect import Finding
from scrubgym.files.document import Document
from scrubgym.wording import cut
from scrubgym.workbench import Workbench

_ENTRIES_SHOWN = 200
_SHOWN = 8
_CELL_CHARS = 160
_UNSEEN = re.compile(
    r"(^\s+|\s+$|\s{2,}|[^\S ]|[\x00-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\ufeff])"
)


def render_report(
    source: str,
    document: Document,
    bench: Workbench,
    findings: Sequence[Finding],
    notes: Sequence[str],
) -> str:
    changed, repairs = cells_changed(bench), bench.applied
    offers = map(bench.trial, findings[:_ENTRIES_SHOWN])
    doubted = Counter(name for finding in findings for name in finding.columns)
    columns = [
        (name, len(column.values), int(column.nulls.sum()), changed[name], doubted[name])
        for name, column in bench.table.columns.items()
    ]
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"count": "{:,}".format, "pieces": _pieces}
    page = environment.from_string((files("scrubgym.cleaner") / "report.html").read_text("utf-8"))
    return page.render(
        name=source,
        version=version("scrubgym"),
        rows=len(document.table),
        changed=changed.total(),
        removed=len(document.body) - len(bench.table),
        notes=notes,
        repairs=[preview(document, repair, _SHOWN) for repair in repairs[:_ENTRIES_SHOWN]],
        repairs_total=len(repairs),
        offers=[preview(document, offer, _SHOWN) for offer in offers],
        offers_total=len(findings),
        columns=columns,
        kept=bench.keep,
    )


def _pieces(cell: str) -> list[tuple[str, bool]]:
    """A cell in runs, where characters that would not show are replaced by marks."""
    runs = _UNSEEN.split(cut(cell, _CELL_CHARS))
    return [(_marks(run), True) if at % 2 else (run, False) for at, run in enumerate(runs)]


def _marks(unseen: str) -> str:
    return "".join("·" if letter == " " else f"‹{ord(letter):02X}›" for letter in unseen)
