"""Confined SQL on a table: statements in, results and a patch out. DuckDB runs in a worker."""

from scrubgym.sql.execution import Limits, Outcome, Scratch, run_sql
from scrubgym.sql.quoting import KEY, identifier, literal, quoted, sql_names
from scrubgym.sql.results import ChangedCell, Result

__all__ = [
    "KEY",
    "ChangedCell",
    "Limits",
    "Outcome",
    "Result",
    "Scratch",
    "identifier",
    "literal",
    "quoted",
    "run_sql",
    "sql_names",
]
