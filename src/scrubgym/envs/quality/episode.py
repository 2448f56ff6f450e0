"""`quality`: whole-column actions on a table of employees."""

from typing import ClassVar

from scrubgym.detect.breaches import Breach
from scrubgym.detect.remedies import remedy
from scrubgym.envs.classic import PREVIEW_ROWS, ClassicEpisode
from scrubgym.envs.episode import Grade, Move
from scrubgym.envs.quality import agents
from scrubgym.envs.quality.models import (
    ACTION_TYPES,
    ColumnStats,
    QualityAction,
    QualityObservation,
)
from scrubgym.envs.quality.scores import (
    PASS_MARKS,
    Counts,
    Kind,
    classic_terms,
    quality,
    repaired_share,
)
from scrubgym.ops.rows import DropDuplicates
from scrubgym.table import Patch, Table, Tag
from scrubgym.table.scalars import to_records
from scrubgym.truth.instance import Task, Truth

_DTYPES: dict[Tag, str] = {
    "text": "object",
    "integer": "int64",
    "number": "float64",
    "date": "datetime64[ns]",
}
_MENDS = {
    "fill_missing": Breach.MISSING,
    "fix_dtype": Breach.TYPE,
    "remove_outliers": Breach.RANGE,
    "normalize_format": Breach.FORMAT,
}
_ISSUES: dict[Breach, tuple[Kind, str]] = {
    Breach.MISSING: ("nulls", "missing values"),
    Breach.RANGE: ("outliers", "outliers"),
    Breach.FORMAT: ("dates", "dates in another format"),
}


class QualityEpisode(ClassicEpisode[QualityAction]):
    name = "quality"
    instructions = (
        "Clean the table until no issue is left. Reply with one JSON action, such as "
        '{"action_type": "fill_missing", "column": "age"}. Leave out "column" to act on all '
        f"columns. The action types are {', '.join(ACTION_TYPES)}."
    )
    action_model = QualityAction
    observation_model = QualityObservation
    terms = ("quality", "no_rise", "no_change", "clamp")
    policies: ClassVar = agents.POLICIES
    oracle = staticmethod(agents.oracle)
    probes: ClassVar = agents.PROBES
    padding: ClassVar = agents.PADDING
    farmable = True

    def __init__(self, task: Task, truth: Truth) -> None:
        super().__init__(task, truth)
        self._survey(task.table)
        self._start = self._counts

    def act(self, action: QualityAction) -> Move:
        if action.column:
            self.table[action.column]  # Refuses an unknown column, whatever the action.
        before, patch = self._quality, self._patch(action)
        self.result = patch.summary()
        if changed := bool(patch):
            self._survey(self.table.apply(patch))
        finished = action.action_type == "done" or self._passes()
        return Move(classic_terms(before, self._quality, changed), finished)

    def refuse(self, message: str) -> Move:
        self.result = f"Error: {message}"
        return Move(classic_terms(self._quality, self._quality, changed=False))

    def observe(self) -> QualityObservation:
        return QualityObservation(
            dataset_preview=self._preview,
            column_stats=self._stats,
            issues_remaining=self._issues,
            step_count=self.steps,
            max_steps=self.task.budget,
            task_id=self.task.draw.task,
            task_description=self.task.brief,
            available_actions=list(ACTION_TYPES),
            last_action_result=self.result,
        )

    def grade(self) -> Grade:
        tally = self.tally()
        scores = {"quality": self._quality, "score": repaired_share(self._start, self._counts)}
        return Grade(tally.improvement, self._passes(), tally.metrics() | scores)

    def _passes(self) -> bool:
        return repaired_share(self._start, self._counts) > PASS_MARKS[self.task.draw.task]

    def _patch(self, action: QualityAction) -> Patch:
        table, verb = self.table, action.action_type
        names = [action.column] if action.column else table.names
        if verb == "drop_duplicates" and self._counts["duplicates"]:
            return DropDuplicates().run(table).patch
        if verb not in _MENDS:
            return Patch()
        if (breach := _MENDS[verb]) == Breach.TYPE:
            due = [name for name in self.inspector.mistyped(table) if name in names]
        else:
            due = [name for name in names if breach in self.inspector.column(table, name)]
        patches = [remedy(self.inspector, table, name, breach) for name in due]
        edits = tuple(edit for patch in patches for edit in patch.edits)
        return Patch(edits, retags=tuple(retag for patch in patches for retag in patch.retags))

    def _survey(self, table: Table) -> None:
        """Adopts the table, and works out all that observations and scores need of it."""
        mistyped, repeats = self.inspector.mistyped(table), len(self.inspector.duplicates(table))
        counts = Counts({"duplicates": repeats, "types": len(mistyped)})
        issues = [f"{repeats} duplicate rows"] if repeats else []
        stats = {}
        for name, column in table.columns.items():
            found = {b: len(at) for b, at in self.inspector.column(table, name).items()}
            notes = ["wrong dtype"] if name in mistyped else []
            for breach, count in found.items():
                kind, words = _ISSUES[breach]
                counts[kind] += count
                notes.append(f"{count} {words}")
            issues += [f"{name}: {note}" for note in notes]
            nulls = found.get(Breach.MISSING, 0)
            stats[name] = ColumnStats(
                dtype=_DTYPES[column.tag],
                null_count=nulls,
                duplicate_count=len(table) - nulls - len(column.values),
                outlier_count=found.get(Breach.RANGE, 0),
            )
        self.table, self._counts, self._issues, self._stats = table, counts, issues, stats
        self._quality = quality(counts, *table.shape)
        self._preview = to_records(table, PREVIEW_ROWS)
