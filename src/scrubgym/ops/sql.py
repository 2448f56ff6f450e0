"""The op that runs SQL, so that an agent's statements become a recipe."""

from typing import ClassVar

from scrubgym.ops.base import Effect, Op
from scrubgym.sql import run_sql
from scrubgym.table import Table


class Sql(Op):
    """Runs DuckDB statements on the table, as `t`, all or nothing.

    They are confined as an agent's are, so a recipe from elsewhere can change only the table.
    """

    name: ClassVar[str] = "sql"
    recipe_only: ClassVar[bool] = True
    statements: str
    columns: tuple[str, ...] = ()
    """The columns that they are known to need, so that `replay` can check a file beforehand."""

    def named_columns(self) -> tuple[str, ...]:
        return self.columns

    def effect(self, table: Table) -> Effect:
        return Effect(run_sql(table, self.statements).patch)
