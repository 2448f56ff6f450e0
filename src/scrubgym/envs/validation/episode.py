"""`validation`: one cell at a time. Fixes are judged by the stated rules, not by the truth."""

import math
from typing import ClassVar

from scrubgym.detect import Finding
from scrubgym.detect.violations import Violation, by_cell, repaired_value
from scrubgym.envs.classic import ClassicEpisode, required
from scrubgym.envs.episode import Grade, Move
from scrubgym.envs.validation import agents
from scrubgym.envs.validation.models import FoundError, ValidationAction, ValidationObservation
from scrubgym.envs.validation.view import ValidationView
from scrubgym.errors import Mistake
from scrubgym.ops.cells import SetCells
from scrubgym.table import Cell
from scrubgym.table.numbers import numbers, plain_number, write_number
from scrubgym.table.rules import NUMERIC
from scrubgym.table.scalars import to_cell, to_records
from scrubgym.truth.instance import Task, Truth

_DESCRIPTIONS: dict[str, str] = {
    Violation.MISSING: "is empty",
    Violation.TYPE: "is not of its type",
    Violation.RANGE: "is out of range",
    Violation.FORMAT: "is not in its format",
    Violation.DUPLICATE: "repeats that of an earlier row",
}
_HINT = (
    "Answer an error of type X with fix_X. Each right value follows from the table and the rules; "
    "fix a field before those that follow from it."
)


class ValidationEpisode(ClassicEpisode[ValidationAction]):
    name = "validation"
    instructions = (
        "Fix each listed error, one cell a step, by the stated rules. Reply with one JSON action, "
        'such as {"action_type": "fix_type", "target_row": 2, "target_field": "price", '
        '"new_value": 4.5}. The action type must match the error: fix_missing, fix_type, '
        "fix_range, fix_format or fix_duplicate."
    )
    action_model = ValidationAction
    view = ValidationView
    observation_model = ValidationObservation
    terms = ("fix", "wrong", "repeat")
    policies: ClassVar = agents.POLICIES
    oracle = agents.oracle
    probes: ClassVar = agents.PROBES
    padding: ClassVar = {"action_type": "skip"}
    revealed = frozenset({"reward", "cumulative_reward"})

    def __init__(self, task: Task, truth: Truth) -> None:
        super().__init__(task, truth)
        self._errors = by_cell(self.findings)
        self._total = len(self._errors)
        self._tried: dict[tuple[object, ...], int] = {}
        """Each fix, and the step at which it was first sent."""
        self._repeated_at: int | None = None

    def act(self, action: ValidationAction) -> Move:
        verb, value = action.action_type, to_cell(action.new_value)
        if verb in ("validate", "skip"):
            count = f"{len(self._errors)} of {self._total} errors remain."
            self.result = count if verb == "validate" else "Skipped."
            return Move()
        fix = (verb, action.target_row, action.target_field, value)
        if self._tried.setdefault(fix, self.steps) < self.steps:
            self._repeated_at = self.steps
        row = required(action.target_row, "target_row", verb)
        field = required(action.target_field, "target_field", verb)
        if not 0 <= row < len(self.table):
            raise Mistake(f"unknown row; the rows are 0 to {len(self.table) - 1}")
        self.table.require(field)
        error = next((f for at, f in self._errors if (at, *f.columns) == (row, field)), None)
        objection = self._fix(error, row, verb, required(value, "new_value", verb))
        self.result = f"Row {row} {field}: {objection or 'fixed'}."
        return self._move(fixed=not objection)

    def refuse(self, message: str) -> Move:
        self.result = f"Error: {message}"
        return self._move(fixed=False)

    def observe(self) -> ValidationObservation:
        dataset, fixed = to_records(self.table), self._total - len(self._errors)
        errors = [
            FoundError(
                error_type=str(finding.kind),
                row=row,
                field=field,
                current_value=dataset[row][field],
                description=f"{field} {_DESCRIPTIONS[finding.kind]}",
            )
            for row, finding in self._errors
            for field in finding.columns
        ]
        return ValidationObservation(
            task_name=self.task.draw.task,
            task_description=self.task.brief,
            dataset=dataset,
            errors_found=errors,
            errors_remaining=len(errors),
            errors_total=self._total,
            errors_fixed=fixed,
            step_count=self.steps,
            max_steps=self.task.budget,
            reward=self.last_reward,
            cumulative_reward=self.total_reward,
            done=self.done,
            last_action_result=self.result,
            task_hint=_HINT,
            progress_pct=round(100 * fixed / self._total, 1),
            field_names=list(self.table.names),
            rules=self.schema,
        )

    def grade(self) -> Grade:
        result = self.score()
        return Grade(result.improvement, result.improvement == 1, result.metrics)

    def _fix(self, error: Finding | None, row: int, verb: str, value: str) -> str | None:
        """Writes the value, or leaves the table as it is and says why."""
        if error is None:
            return "no error there"
        if verb != f"fix_{error.kind}":
            return f"the error is of type {error.kind}"
        [field] = error.columns
        if waiting := self.validator.faulty_sources(self.table, field, row):
            return f"fix {' and '.join(waiting)} first"
        if (cell := self._accepted(error, row, value)) is None:
            return "wrong value"
        self.table, _ = self.after([SetCells(column=field, cells={row: cell})])
        self._errors = by_cell(self.findings)
        return None

    def _accepted(self, error: Finding, row: int, offered: str) -> Cell:
        """The text to write if the value is right: `4.5` is `4.50`, and any unused id is."""
        [field] = error.columns
        rule, right = self.schema.columns[field], repaired_value(self.table, error, row)
        if rule.type not in NUMERIC or right is None:
            return right if offered == right else None
        if (number := plain_number(offered)) is None:
            return None
        if error.kind == Violation.DUPLICATE:
            unused = number not in numbers(self.table[field])
            allowed = number.is_integer() and (rule.min or 0) <= number < 2**53
            return write_number(number) if unused and allowed else None
        # A client that multiplies floats sends 59.970000000000006.
        return right if math.isclose(number, float(right), abs_tol=1e-9) else None

    def _move(self, fixed: bool) -> Move:
        terms = {"fix": 1 / self._total} if fixed else {}
        if self._repeated_at == self.steps:
            terms["repeat"] = -0.10
        return Move(terms or {"wrong": -0.05}, finished=not self._errors)
