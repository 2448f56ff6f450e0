"""`repair` as a person sees it."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from scrubgym.actions import find_command
from scrubgym.envs.view import Controls, Input, Printout, Region, Suggestion, Verdict, View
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
        return self.verdict_of(self.episode.score(self.episode.table))
