"""`quality` as a person sees it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from scrubgym.envs.quality.models import ACTION_TYPES
from scrubgym.envs.view import ClassicView, Controls, Input, Suggestion

if TYPE_CHECKING:
    from scrubgym.envs.quality.episode import QualityEpisode  # noqa: F401

_COLUMN = Input("column", "Column", "column", optional=True)


class QualityView(ClassicView["QualityEpisode"]):
    controls = Controls(
        "object",
        {
            verb: () if verb == "drop_duplicates" else (_COLUMN,)
            for verb in ACTION_TYPES
            if verb != "done"
        },
        submit={"action_type": "done"},
    )

    def suggestions(self) -> Iterator[Suggestion]:
        for issue in self.episode.observe().issues_remaining:
            action = self.advice(issues_remaining=[issue])
            yield Suggestion(issue, apply=action | {"column": issue.rpartition(": ")[0] or None})
