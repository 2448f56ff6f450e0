"""The command loop: SQL, `undo` and `submit`."""

from typing import NamedTuple

from scrubgym.actions import find_sql
from scrubgym.errors import Mistake
from scrubgym.sql import Limits, Outcome, Result, Scratch, run_sql, sql_names
from scrubgym.table import Patch, Table
from scrubgym.workbench.sql.observation import SqlObservation, TableOverview, within_bounds


class SqlStep(NamedTuple):
    """A step that could change something, and has not been undone."""

    number: int
    """Counting from 1, among all steps."""
    sql: str
    patch: Patch
    scratch_before: Scratch
    changed: bool
    """Whether it did change anything: `t`, or the agent's own tables and macros."""


class SqlBench:
    """A table under repair by SQL. A method that raises `Mistake` has changed nothing."""

    def __init__(self, table: Table, brief: str = "", limits: Limits | None = None) -> None:
        self.table, self.brief = table, brief
        self.limits = limits or Limits.for_table(table)
        self.scratch: Scratch = ()
        self.history: list[SqlStep] = []
        self.steps = 0
        self.submitted = False
        self._results: tuple[Result, ...] = ()
        self._error: str | None = None

    def do(self, reply: str) -> None:
        """Carries out the action in a model's reply. The next observation tells what came of it."""
        action = find_sql(reply)
        if action == "submit":
            self.submitted = True
            self._show(Result(kind="done", summary="submitted"))
        elif action == "undo":
            self._show(Result(kind="done", summary=self.undo()))
        else:
            self._show(*self.execute(action).results)

    def execute(self, sql: str) -> Outcome:
        """Runs statements, all or nothing."""
        outcome = run_sql(self.table, sql, self.scratch, self.limits)
        if outcome.writes:
            changed = bool(outcome.patch) or outcome.scratch is not self.scratch
            self.history.append(SqlStep(self.steps + 1, sql, outcome.patch, self.scratch, changed))
        self.table, self.scratch = outcome.table, outcome.scratch
        return outcome

    def undo(self) -> str:
        """Takes back the last step that changed anything, and says which."""
        changes = [at for at, step in enumerate(self.history) if step.changed]
        if not changes:
            raise Mistake("there is nothing to undo")
        step = self.history.pop(changes[-1])
        self.table, self.scratch = self.table.apply(step.patch.inverse()), step.scratch_before
        return f"undid step {step.number}" + (f" ({step.patch.summary()})" if step.patch else "")

    def refuse(self, message: str) -> None:
        """Counts a step, and shows a mistake as its result."""
        self._show()
        self._error = message

    def observe(self, budget_left: int | None) -> SqlObservation:
        """Before the first step an overview of the table, and afterwards the last step's result."""
        observation = SqlObservation(
            brief=self.brief,
            columns=tuple(sql_names(self.table.names).values()),
            row_count=len(self.table),
            steps=self.steps,
            budget_remaining=budget_left,
            overview=None if self.steps else TableOverview.of(self.table),
            results=self._results,
            error=self._error,
        )
        return observation.with_table(self.table)

    def replay_on(self, table: Table) -> tuple[Table, list[tuple[int, str]]]:
        """Runs the history on other rows, in a database of their own.

        Returns the table that results, and the number and error of each step that failed there.
        """
        bench, skipped = SqlBench(table, limits=self.limits), []
        for step in self.history:
            try:
                bench.execute(step.sql)
            except Mistake as mistake:
                skipped.append((step.number, str(mistake)))
        return bench.table, skipped

    def _show(self, *results: Result) -> None:
        self.steps += 1
        self._results, self._error = within_bounds(results), None
