"""`datacentric` as a person sees it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from scrubgym.actions import find_command
from scrubgym.envs.datacentric.models import FORMS
from scrubgym.envs.view import (
    Controls,
    Gauge,
    Input,
    Printout,
    Region,
    Suggestion,
    Verdict,
    VerdictGroup,
    View,
)
from scrubgym.table import Table
from scrubgym.table.column import Mask
from scrubgym.truth.labelled.forest import Forest
from scrubgym.wording import counted

if TYPE_CHECKING:
    from scrubgym.envs.datacentric.episode import DatacentricEpisode

_NUMBER = Input("number", "Recommendation", "number")


class DatacentricView(View["DatacentricEpisode"]):
    controls = Controls(
        "command",
        {
            "query_analyst": (),
            "query_cleaner": (),
            "query_balancer": (),
            "query_validator": (),
            "query_augmenter": (Input("class", "Class", "raw", optional=True),),
            "apply": (_NUMBER,),
            "reject": (_NUMBER,),
            "validate": (),
            "inspect_dataset": (),
            "inspect_model": (),
        },
        undo="undo",
        submit="submit",
    )

    def __init__(self, episode: "DatacentricEpisode") -> None:
        super().__init__(episode)
        data = episode.data
        self.classes: Mapping[str, int] = dict(
            zip(data.encoder.classes, data.counts.tolist(), strict=True)
        )

    @staticmethod
    def read(reply: str) -> str:
        return find_command(reply, FORMS)

    def suspects(self) -> Iterator[Region]:
        data, ids = self.episode.data, self.episode.table.ids
        for feature, values in zip(data.encoder.features, data.sample.columns, strict=True):
            yield feature.name, ids[np.isnan(values)]
        yield None, ids[~data.distinct]

    def suggestions(self) -> Iterator[Suggestion]:
        for offer in self.episode.observe().recommendations:
            detail = f"{offer.detail} ({offer.rows} rows, estimated gain {offer.impact:+z.0%})"
            yield Suggestion.numbered(offer.number, offer.cure, detail, offer.confidence)

    def gauges(self) -> Mapping[str, Sequence[Gauge]]:
        seen = self.episode.observe()
        target, held_out = seen.target_accuracy, "Test" if self.episode.done else "Validation"
        accuracies = {
            "at the start": seen.baseline_accuracy,
            "now" if seen.validated else "last validated": seen.current_accuracy,
        }
        most = max(*self.classes.values(), 1)
        return {
            f"{held_out} accuracy, against the target of {target:.1%}": [
                Gauge(label, share, f"{share:.1%}", target) for label, share in accuracies.items()
            ],
            "Class balance": [
                Gauge(name, rows / most, counted(rows, "usable row"))
                for name, rows in self.classes.items()
            ],
        }

    def printouts(self) -> Sequence[Printout]:
        return [Printout(self.episode.observe().response)] if self.episode.steps else []

    def verdict(self) -> Verdict:
        before, after = self._hits(self.episode.task.table), self._hits(self.episode.table)
        masks = {
            "repaired": after & ~before,
            "missed": ~after & ~before,
            "damaged": before & ~after,
        }
        counts = {name: int(mask.sum()) for name, mask in masks.items()}
        return Verdict(
            {
                name: VerdictGroup(count, counted(count, "prediction"))
                for name, count in counts.items()
            },
            note="The grader trains a classifier on the table, and scores it on held-out rows.",
        )

    def _hits(self, table: Table) -> Mask:
        """Which test rows the classifier gets right, if it is trained on this table."""
        test = self.episode.truth.test
        forest = Forest.fit(self.episode.task.encoder.read(table))
        return np.asarray(forest.probabilities(test).argmax(axis=0) == test.labels)
