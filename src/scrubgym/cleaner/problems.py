"""What should stop a pipeline: a broken rule or key, a new value, or drift."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from scrubgym.cleaner.changes import row_numbers
from scrubgym.cleaner.rules import OnError
from scrubgym.errors import ScrubgymError
from scrubgym.files.document import Document
from scrubgym.table import Table
from scrubgym.table.column import Indices
from scrubgym.wording import listed, quote

REPEATS = "repeats that of another row"

_KEPT = 100


@dataclass(frozen=True)
class Problem:
    """A breach as the user reads it."""

    kind: str
    column: str
    message: str
    cells: int = 0
    rows: tuple[int, ...] = ()
    """The first hundred, numbered as in the file."""
    values: tuple[str, ...] = ()
    """The first hundred."""
    fatal: bool = False
    """Whether its rule says `on_error = "fail"`."""


class RulesBroken(ScrubgymError):
    """The table breaks a rule that says `on_error = "fail"`, so there is no output."""

    def __init__(self, problems: list[Problem]) -> None:
        self.problems = problems
        messages = "; ".join(problem.message for problem in problems[:3])
        more = f"; and {len(problems) - 3} more" if len(problems) > 3 else ""
        super().__init__(f'a rule with on_error = "fail" is broken: {messages}{more}')


class Breach(NamedTuple):
    """One way in which a table is not as its rules or its recipe expect."""

    kind: Literal["rule", "key", "new_value", "drift"]
    columns: tuple[str, ...]
    reason: str
    rows: Indices = np.arange(0)
    """The ids of the rows at fault, unless it concerns a column or the table as a whole."""
    blankable: bool = False
    on_error: OnError | None = None

    def problem(self, table: Table, document: Document) -> Problem:
        """In words, with the table's values and the file's row numbers."""
        names, rows = "+".join(map(quote, self.columns)), row_numbers(document, self.rows)
        values: tuple[str, ...] = ()
        if len(self.columns) == 1 and len(rows):
            values = table[self.columns[0]].take(table.positions(self.rows)).values
        if self.kind == "key":
            message = f"the key {names} {self.reason}"
        else:
            shown = f": {listed([quote(value) for value in values], 3)}" if values else ""
            message = f"column {names}: {self.reason}{shown}" if names else self.reason
        return Problem(
            kind=self.kind,
            column="+".join(self.columns),
            message=f"{message} in row {listed(rows)}" if len(rows) else message,
            cells=len(rows),
            rows=tuple(rows[:_KEPT].tolist()),
            values=values[:_KEPT],
            fatal=self.on_error == "fail",
        )
