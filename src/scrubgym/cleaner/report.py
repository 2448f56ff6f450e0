"""The HTML report."""

import re
from collections import Counter
from importlib.metadata import version
from importlib.resources import files
from typing import TYPE_CHECKING

from jinja2 import Environment, StrictUndefined

from scrubgym.cleaner.changes import cells_changed

if TYPE_CHECKING:
    from scrubgym.cleaner.cleaning import Cleaning

_ENTRIES_SHOWN = 200
_SHOWN = 8
_CELL_CHARS = 160
_UNSEEN = re.compile(
    r"(^\s+|\s+$|\s{2,}|[^\S ]|[\x00-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\ufeff])"
)


def render_report(cleaning: "Cleaning") -> str:
    bench, findings = cleaning.bench, cleaning.findings
    changed = cells_changed(bench)
    doubted = Counter(name for finding in findings for name in finding.columns)
    columns = [
        (name, len(column.values), int(column.nulls.sum()), changed[name], doubted[name])
        for name, column in bench.table.columns.items()
    ]
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"count": "{:,}".format, "pieces": _pieces}
    page = environment.from_string((files("scrubgym.cleaner") / "report.html").read_text("utf-8"))
    return page.render(
        name=cleaning.path.name if cleaning.path else "data frame",
        version=version("scrubgym"),
        rows=len(cleaning.document.table),
        changed=changed.total(),
        removed=cleaning.rows_removed,
        notes=[*cleaning.notes, *cleaning.broken_keys()],
        repairs=[cleaning.preview(repair, _SHOWN) for repair in cleaning.repairs[:_ENTRIES_SHOWN]],
        repairs_total=len(cleaning.repairs),
        offers=[cleaning.preview(finding, _SHOWN) for finding in findings[:_ENTRIES_SHOWN]],
        offers_total=len(findings),
        columns=columns,
        kept=bench.keep,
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
