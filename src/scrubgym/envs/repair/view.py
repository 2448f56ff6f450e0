"""`repair` as a person sees it."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from scrubgym.actions import find_command
from scrubgym.envs.view import Controls, Input, Printout, Region, Spot, Suggestion, Verdict, View
from scrubgym.table import Table
from scrubgym.truth.grader import Flags, find_wrong
from scrubgym.workbench.commands import FORMS

if TYPE_CHECKING:
    from scrubgym.envs.repair.episode import RepairEpisode  # noqa: F401

_ROW, _COLUMN = Input("row", "Row", "row"), Input("column", "Column", "column")
_FINDING = Input("number", "Finding", "number")


class RepairView(View["RepairEpisode"]):
    controls = Controls(
        "command",
        {
            "inspect": (_COLUMN,),
            "show": (_FINDING,),
            "apply": (_FINDING,),
            "reject": (_FINDING,),
            "rows": (Input("rows", "Range or condition", "raw"),),
            "replace": (_COLUMN, Input("old", "Old", "cell"), Input("new", "New", "cell")),
            "set": (_ROW, _COLUMN, Input("value", "Value", "cell")),
            "flag": (_ROW, _COLUMN),
            "run": (Input("op", "Op and parameters", "raw"),),
        },
        undo="undo",
        submit="submit",
    )

    @staticmethod
    def read(reply: str) -> str:
        return find_command(reply, FORMS)

    def suspects(self) -> Iterator[Region]:
        for finding in self.episode.bench.findings:
            yield from ((name, finding.rows) for name in finding.columns or (None,))

    def suggestions(self) -> Iterator[Suggestion]:
        shown = self.episode.observe().findings
        for seen, finding in zip(shown, self.episode.bench.findings, strict=False):
            title = seen.kind.replace("_", " ")
            if seen.columns:
                title += f" in {' and '.join(seen.columns)}"
            yield Suggestion.numbered(seen.number, title, finding.evidence(3), seen.confidence)

    def printouts(self) -> Sequence[Printout]:
        return [Printout(self.episode.bench.result)]

    def verdict(self) -> Verdict:
        episode = self.episode
        before = self._wrong(episode.task.table, ())
        after = self._wrong(episode.table, episode.bench.flags)
        kinds: dict[Spot, str] = {(f.row, f.column): f.kind for f in episode.truth.faults}
        groups = {"repaired": before - after, "missed": before & after, "damaged": after - before}
        return self.verdict_of(
            {name: [(spot, kinds.get(spot)) for spot in spots] for name, spots in groups.items()}
        )

    def _wrong(self, table: Table, flags: Flags) -> set[Spot]:
        cells, surplus = find_wrong(self.episode.truth, table, flags)
        spots: set[Spot] = {(row, name) for name, rows in cells.items() for row in rows.tolist()}
        return spots | {(row, None) for row in surplus.tolist()}


class PairView(RepairView):
    def verdict(self) -> Verdict:
        return self.pair_verdict()
