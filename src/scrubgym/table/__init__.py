"""Immutable tables of text, the patches that change them, and the parsers of their cells."""

from scrubgym.table.column import Cell, Column, Tag, per_column, per_pair
from scrubgym.table.patch import Edit, Patch, Rename, Retag, Rows, WholeColumn
from scrubgym.table.rules import ColumnRule, Rules
from scrubgym.table.table import Table

__all__ = [
    "Cell",
    "Column",
    "ColumnRule",
    "Edit",
    "Patch",
    "Rename",
    "Retag",
    "Rows",
    "Rules",
    "Table",
    "Tag",
    "WholeColumn",
    "per_column",
    "per_pair",
]
