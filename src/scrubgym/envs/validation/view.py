"""`validation` as a person sees it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from scrubgym.detect.violations import by_cell, repaired_value
from scrubgym.envs.validation.models import ACTION_TYPES
from scrubgym.envs.view import ClassicView, Controls, Input, Suggestion
from scrubgym.wording import quote

if TYPE_CHECKING:
    from scrubgym.envs.validation.episode import ValidationEpisode  # noqa: F401

_FIX = (
    Input("target_row", "Row", "row"),
    Input("target_field", "Column", "column"),
    Input("new_value", "Value", "cell"),
)


class ValidationView(ClassicView["ValidationEpisode"]):
    controls = Controls(
        "object", {verb: _FIX if verb.startswith("fix_") else () for verb in ACTION_TYPES}
    )

    def suggestions(self) -> Iterator[Suggestion]:
        table = self.episode.table
        for row, finding in by_cell(self.episode.findings):
            [field], kind = finding.columns, finding.kind
            title, old = f"{kind}: row {row}, {field}", quote(table[field][row])
            if (value := repaired_value(table, finding, row)) is None:
                yield Suggestion(title, f"{old}; it follows from a field that is still wrong")
            else:
                target = {"target_row": row, "target_field": field, "new_value": value}
                action = {"action_type": f"fix_{kind}", **target}
                yield Suggestion(title, f"{old} -> {quote(value)}", apply=action)
