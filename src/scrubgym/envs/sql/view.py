"""`sql` as a person sees it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from scrubgym.actions import find_sql
from scrubgym.envs.view import (
    Controls,
    IncidentReport,
    Judged,
    Printout,
    Spot,
    Verdict,
    View,
)
from scrubgym.sql import Result
from scrubgym.wording import counted

if TYPE_CHECKING:
    from scrubgym.envs.sql.episode import SqlEpisode  # noqa: F401


class SqlView(View["SqlEpisode"]):
    controls = Controls("sql", undo="undo", submit="submit")
    read = staticmethod(find_sql)

    def printouts(self) -> Sequence[Printout]:
        seen = self.episode.observe()
        if seen.overview:
            return [Printout("\n".join(column.render() for column in seen.overview.profiles))]
        return [printout(result) for result in seen.results]

    def verdict(self) -> Verdict:
        score, graded = self.episode.score(), self.episode.graded()
        tables = graded.dirty, graded.final, score.clean
        incidents, kinds = [], dict[Spot, list[str]]()
        wrong: set[Spot] = set()
        for incident in score.restored:
            sides: dict[bool, Judged] = {True: [], False: []}
            for spot, right in incident.cells.items():
                sides[right].append((spot, incident.kind))
                kinds.setdefault(spot, []).append(incident.kind)
            wrong.update(spot for spot, _ in sides[False])
            restored, missed = self.group(sides[True], tables), self.group(sides[False], tables)
            about = incident.kind, incident.columns, incident.description, incident.share
            incidents.append(IncidentReport(*about, restored, missed))
        judged: dict[str, Judged] = {"repaired": [], "missed": []}
        for faulty, names in kinds.items():
            judged["missed" if faulty in wrong else "repaired"].append((faulty, ", ".join(names)))
        judged["damaged"] = [(spot, None) for spot in score.damaged_cells]
        verdict = self.verdict_of(judged, tables)
        # Cells of added rows and columns count too, though they have no place in the clean table.
        amount = counted(score.damaged, "cell", ",")
        damaged = replace(verdict.groups["damaged"], count=score.damaged, amount=amount)
        verdict = replace(
            verdict, groups={**verdict.groups, "damaged": damaged}, incidents=incidents
        )
        if self.episode.truth.delivery is not None:
            note = "The steps were run again on rows that were kept hidden. Only those are graded."
            if graded.skipped:
                note += f" Steps that failed there: {', '.join(str(n) for n, _ in graded.skipped)}."
            return replace(verdict, marks={}, note=note)
        if not incidents:
            return replace(verdict, note="No incident hit this table: it was best left alone.")
        return verdict


class SqlPairView(SqlView):
    def verdict(self) -> Verdict:
        return self.pair_verdict()


def printout(result: Result) -> Printout:
    """One statement's result as a caption and a table."""
    if result.kind == "rows":
        total = ("over " if result.more else "") + counted(result.row_count, "row", ",")
        if len(result.rows) < result.row_count:
            total = f"{len(result.rows):,} of {total}"
        return Printout(total, result.columns, result.rows)
    cells = [(str(cell.row), cell.column, cell.old, cell.new) for cell in result.cells]
    return Printout(result.summary, ("_row", "column", "before", "after") if cells else (), cells)
