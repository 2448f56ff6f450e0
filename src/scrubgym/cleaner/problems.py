"""What should stop a pipeline: a broken rule or key, a new value, or drift."""

from collections.abc import Iterator
from dataclasses import dataclass

from scrubgym.cleaner.changes import row_numbers
from scrubgym.cleaner.enforcement import Enforcement
from scrubgym.errors import ScrubgymError
from scrubgym.files.document import Document
from scrubgym.table import Table
from scrubgym.table.column import Indices
from scrubgym.wording import listed, quote

_KEPT = 100


@dataclass(frozen=True)
class Problem:
    kind: str
    """`rule`, `key`, `new_value` or `drift`."""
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


def in_column(kind: str, name: str, reason: str) -> Problem:
    """A problem of a column as a whole."""
    return Problem(kind, name, f"column {quote(name)}: {reason}")


def in_cells(
    kind: str,
    name: str,
    reason: str,
    ids: Indices,
    table: Table,
    document: Document,
    fatal: bool = False,
) -> Problem:
    """A problem of the cells with these row ids."""
    values, rows = table[name].take(table.positions(ids)).values, row_numbers(document, ids)
    shown = f": {listed([quote(value) for value in values], 3)}" if values else ""
    message = f"column {quote(name)}: {reason}{shown} in row {listed(rows)}"
    return Problem(
        kind, name, message, len(ids), tuple(rows[:_KEPT].tolist()), values[:_KEPT], fatal
    )


def broken_rules(outcome: Enforcement, document: Document) -> Iterator[Problem]:
    for breach in outcome.breaches:
        fatal = breach.on_error == "fail"
        if not breach.key:
            [name] = breach.columns
            yield in_cells(
                "rule", name, breach.reason, breach.rows, outcome.checked, document, fatal
            )
            continue
        key, rows = "+".join(map(quote, breach.columns)), row_numbers(document, breach.rows)
        message = f"the key {key} repeats that of another row in row {listed(rows)}"
        first = tuple(rows[:_KEPT].tolist())
        yield Problem("key", "+".join(breach.columns), message, len(rows), first, fatal=fatal)
