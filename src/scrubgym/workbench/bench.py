"""The command loop."""

from scrubgym.workbench.draft import Draft
from scrubgym.workbench.interpreter import interpret
from scrubgym.workbench.view import FINDINGS_SENT, FindingView, WorkbenchObservation


class Workbench(Draft):
    """A draft that also takes command lines and gives observations, as an agent needs."""

    def do(self, reply: str) -> str:
        """Carries out the command in a line or a model's reply, and returns what came of it."""
        self.result = interpret(self, reply)
        return self.result

    def refuse(self, message: str) -> None:
        """Shows a mistake as the last result."""
        self.result = f"error: {message}"

    def observe(self, budget_left: int | None) -> WorkbenchObservation:
        surest = enumerate(self.findings[:FINDINGS_SENT], 1)
        return WorkbenchObservation(
            brief=self.brief,
            result=self.result,
            row_count=len(self.table),
            columns=self.table.names,
            budget_remaining=budget_left,
            findings=tuple(FindingView.of(number, finding) for number, finding in surest),
            findings_total=len(self.findings),
        )
