"""`sql` as a person sees it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from scrubgym.actions import find_sql
from scrubgym.envs.view import Controls, IncidentReport, Printout, Verdict, View
from scrubgym.truth.grading.pairs import score_pair

if TYPE_CHECKING:
    from scrubgym.envs.sql.episode import SqlEpisode  # noqa: F401


class SqlView(View["SqlEpisode"]):
    controls = Controls("sql", undo="undo", submit="submit")
    read = staticmethod(find_sql)

    def printouts(self) -> Sequence[Printout]:
        seen = self.episode.observe()
        if seen.overview:
            return [Printout("\n".join(column.render() for column in seen.overview.profiles))]
        return [Printout.of(result) for result in seen.results]

    def verdict(self) -> Verdict:
        score, graded = self.episode.score(), self.episode.graded()
        tables = graded.dirty, graded.final, score.clean
        incidents = []
        for incident in score.restored:
            restored = {spot: incident.kind for spot, right in incident.cells.items() if right}
            missed = dict.fromkeys(incident.cells.keys() - restored.keys(), incident.kind)
            about = incident.kind, incident.columns, incident.description, incident.share
            groups = self.group(restored, tables), self.group(missed, tables)
            incidents.append(IncidentReport(*about, *groups))
        verdict = replace(self.verdict_of(score, tables), incidents=incidents)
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
        episode = self.episode
        return self.verdict_of(score_pair(episode.task.table, episode.truth.clean, episode.table))
