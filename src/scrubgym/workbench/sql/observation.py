"""What an agent sees in the SQL loop. Its text has a bounded length whatever the table's size."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Self

from pydantic import BaseModel, ConfigDict, PrivateAttr

from scrubgym.observation import Observation
from scrubgym.sql import KEY, Result, sql_names
from scrubgym.sql.results import fit_together
from scrubgym.table import Table
from scrubgym.table.groups import repeats
from scrubgym.wording import counted, cut, listed
from scrubgym.workbench.sql.profile import ColumnProfile, profile

OUTPUT_CHARS = 4_000
"""About the most that one step shows."""

_BRIEF_CHARS = 1_500
_RESULTS_SHOWN = 40
_NARROW = 4
"""Up to this many columns, the overview is as terse as it can be: small models play those tasks."""
_SAMPLE_CHARS, _NARROW_SAMPLE_CHARS = 1_500, 240


class TableOverview(BaseModel):
    """A table at first sight: a few rows, and a profile of each column."""

    model_config = ConfigDict(frozen=True)

    sample: Result
    repeated_rows: int
    """How many rows equal an earlier one."""
    profiles: tuple[ColumnProfile, ...]
    """Of the first columns, if there is no room for all."""

    @classmethod
    def of(cls, table: Table) -> "TableOverview":
        narrow = len(table.names) <= _NARROW
        shown = range(min(len(table), 2 if narrow else 3))
        sample = Result(
            kind="rows",
            columns=(KEY, *sql_names(table.names).values()),
            rows=tuple((str(table.ids[at]), *table.row(at).values()) for at in shown),
            row_count=len(shown),
        ).fitted(_NARROW_SAMPLE_CHARS if narrow else _SAMPLE_CHARS)
        profiles = profile(table, terse=narrow)
        sizes = accumulate(len(column.render()) + 1 for column in profiles)
        return cls(
            sample=sample.model_copy(update={"row_count": len(sample.rows)}),
            repeated_rows=len(repeats(table.columns.values())) if len(table) else 0,
            profiles=profiles[: sum(size <= OUTPUT_CHARS for size in sizes)],
        )


class SqlObservation(Observation):
    """Incomplete without the earlier ones: only the first describes the table."""

    brief: str
    columns: tuple[str, ...]
    """By their names in SQL, without `_row`."""
    row_count: int
    steps: int
    budget_remaining: int | None
    """None where a person decides how long to go on."""
    overview: TableOverview | None = None
    """In the first observation only."""
    results: tuple[Result, ...] = ()
    """One for each statement of the last step."""
    error: str | None = None
    """Why the last step was refused. It then changed nothing."""
    skipped: tuple[int, ...] = ()
    """At the end, the steps that failed on the hidden rows, if the task has any."""
    _table: Table | None = PrivateAttr(default=None)

    @property
    def table(self) -> Table | None:
        """All of `t`, for scripted agents. It is never sent or stored, and is then None."""
        return self._table

    def with_table(self, table: Table) -> Self:
        self._table = table
        return self

    def __eq__(self, other: object) -> bool:
        """By the fields alone, so that an observation equals its stored copy."""
        return isinstance(other, SqlObservation) and vars(self) == vars(other)

    def render(self) -> str:
        left = (
            ""
            if self.budget_remaining is None
            else f"{counted(self.budget_remaining, 'step')} left"
        )
        if self.overview:
            lines = self._first_lines(self.overview, left)
        elif self.error:
            lines = [f"error: {self.error}", left]
        else:
            lines = ["\n\n".join(result.render() for result in self.results), left]
        if self.skipped:
            lines.append(f"steps that failed on the hidden rows: {listed(self.skipped, 12)}")
        return "\n".join(filter(None, lines))

    def abridged(self) -> str:
        return "\n".join(self._profile_lines(self.overview)) if self.overview else self.render()

    def _first_lines(self, overview: TableOverview, left: str) -> list[str]:
        # The profile comes last, next to the reply that copies from it.
        return [
            cut(self.brief, _BRIEF_CHARS),
            ", ".join(filter(None, [counted(self.row_count, "row"), left])),
            overview.sample.render(),
            *self._profile_lines(overview),
        ]

    def _profile_lines(self, overview: TableOverview) -> list[str]:
        lines = [column.render() for column in overview.profiles]
        if unseen := len(self.columns) - len(overview.profiles):
            lines.append(f"… and {counted(unseen, 'more column')}: see DESCRIBE t")
        if overview.repeated_rows:
            lines.append(f"rows that repeat an earlier row: {overview.repeated_rows}")
        return lines


def within_bounds(results: Sequence[Result]) -> tuple[Result, ...]:
    """A step's results, cut so that together they take about `OUTPUT_CHARS`."""
    if len(results) > _RESULTS_SHOWN:
        note = f"… and {counted(len(results) - _RESULTS_SHOWN, 'more statement')}, not shown"
        results = [*results[:_RESULTS_SHOWN], Result(kind="done", summary=note)]
    return fit_together(results, OUTPUT_CHARS)
