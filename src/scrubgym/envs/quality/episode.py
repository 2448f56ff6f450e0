"""`quality`: whole-column actions on a table of employees."""

from typing import ClassVar

from scrubgym.detect.breaches import Breach
from scrubgym.detect.remedies import remedy
from scrubgym.envs.classic import ClassicEpisode
from scrubgym.envs.episode import Grade, Move
from scrubgym.envs.quality import agents
from scrubgym.envs.quality.models import ACTION_TYPES, QualityAction, QualityObservation
from scrubgym.envs.quality.profile import Profile
from scrubgym.envs.quality.scores import PASS_MARKS, Kind, classic_terms, repaired_share
from scrubgym.envs.quality.view import QualityView
from scrubgym.ops.rows import DropRows
from scrubgym.table import Patch
from scrubgym.truth.instance import Task, Truth

_MENDS: dict[str, tuple[Kind, Breach]] = {
    "fill_missing": ("nulls", Breach.MISSING),
    "fix_dtype": ("types", Breach.TYPE),
    "remove_outliers": ("outliers", Breach.RANGE),
    "normalize_format": ("dates", Breach.FORMAT),
}


class QualityEpisode(ClassicEpisode[QualityAction]):
    name = "quality"
    instructions = (
        "Clean the table until no issue is left. Reply with one JSON action, such as "
        '{"action_type": "fill_missing", "column": "age"}. Leave out "column" to act on all '
        f"columns. The action types are {', '.join(ACTION_TYPES)}."
    )
    action_model = QualityAction
    view = QualityView
    observation_model = QualityObservation
    terms = ("quality", "no_rise", "no_change", "clamp")
    policies: ClassVar = agents.POLICIES
    oracle = agents.oracle
    probes: ClassVar = agents.PROBES
    padding: ClassVar = agents.PADDING
    farmable = True

    def __init__(self, task: Task, truth: Truth) -> None:
        super().__init__(task, truth)
        self._profile = Profile(self.inspector, task.table)
        self._start, self._score = self._profile.counts, 0.0

    def act(self, action: QualityAction) -> Move:
        if action.column:
            self.table.require(action.column)
        before, patch = self._profile, self._patch(action)
        self.result = patch.summary()
        if changed := bool(patch):
            self.table = self.table.apply(patch)
            self._profile = Profile(self.inspector, self.table, before)
            self._score = repaired_share(self._start, self._profile.counts)
        finished = action.action_type == "done" or self._passes()
        return Move(classic_terms(before.quality, self._profile.quality, changed), finished)

    def refuse(self, message: str) -> Move:
        self.result, quality = f"Error: {message}", self._profile.quality
        return Move(classic_terms(quality, quality, changed=False))

    def observe(self) -> QualityObservation:
        return QualityObservation(
            dataset_preview=self._profile.preview,
            column_stats=self._profile.stats,
            issues_remaining=self._profile.issues,
            step_count=self.steps,
            max_steps=self.task.budget,
            task_id=self.task.draw.task,
            task_description=self.task.brief,
            available_actions=list(ACTION_TYPES),
            last_action_result=self.result,
        )

    def grade(self) -> Grade:
        tally, scores = self.tally(), {"quality": self._profile.quality, "score": self._score}
        return Grade(tally.improvement, self._passes(), tally.metrics() | scores)

    def _passes(self) -> bool:
        return self._score > PASS_MARKS[self.task.draw.task]

    def _patch(self, action: QualityAction) -> Patch:
        table, verb = self.table, action.action_type
        if verb == "drop_duplicates" and (repeats := self._profile.repeats):
            return DropRows(rows=table.ids[repeats].tolist()).run(table).patch
        if verb not in _MENDS:
            return Patch()
        kind, breach = _MENDS[verb]
        patches = [
            remedy(self.inspector, table, name, breach)
            for name in ([action.column] if action.column else table.names)
            if kind in self._profile.faults(name)
        ]
        edits = tuple(edit for patch in patches for edit in patch.edits)
        return Patch(edits, retags=tuple(retag for patch in patches for retag in patch.retags))
