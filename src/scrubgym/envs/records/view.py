"""`records` as a person sees it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from scrubgym.envs.records.edits import FORMATS, TYPES
from scrubgym.envs.records.issues import FIRST_RECORD, Issue
from scrubgym.envs.view import ClassicView, Controls, Input, Suggestion

if TYPE_CHECKING:
    from scrubgym.envs.records.episode import RecordsEpisode  # noqa: F401

_FIELD, _VALUE = Input("target_field", "Column", "column"), Input("value", "Value", "cell")


class RecordsView(ClassicView["RecordsEpisode"]):
    first_row = FIRST_RECORD
    controls = Controls(
        "object",
        {
            "fill_missing": (_FIELD, _VALUE),
            "convert_type": (_FIELD, Input("value", "Type", "choice", choices=tuple(TYPES))),
            "normalize_text": (_FIELD,),
            "fix_invalid": (_FIELD, Input("condition", "Condition", "raw"), _VALUE),
            "standardize_format": (_FIELD, Input("value", "Format", "choice", choices=FORMATS)),
            "drop_record": (Input("target_record_id", "Row", "row"),),
            "remove_duplicates": (),
            "no_op": (),
        },
    )

    def suggestions(self) -> Iterator[Suggestion]:
        groups: dict[tuple[str, str], list[Issue]] = {}
        for issue in map(Issue.read, self.episode.observe().issues):
            groups.setdefault((issue.kind, issue.field), []).append(issue)
        for (kind, field), issues in groups.items():
            action = self.advice(issues=list(map(str, issues)))
            yield Suggestion(
                title=kind.replace("_", " ") + (f" in {field}" if field else ""),
                detail="records " + ", ".join(issue.grouped()[1] for issue in issues),
                apply=None if action == self.episode.padding else action,
            )
