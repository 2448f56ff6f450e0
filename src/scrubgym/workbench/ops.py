"""The ops that `run` offers: what each takes and does, and why one changed nothing."""

import json
from typing import Any

import numpy as np

from scrubgym.errors import Mistake
from scrubgym.ops import Effect, Op
from scrubgym.ops.base import ColumnOp, ValueOp, op_types
from scrubgym.ops.cells import Fill, Replace, SetCells
from scrubgym.table import Table
from scrubgym.table.numbers import numbers, write_number
from scrubgym.wording import counted, quote
from scrubgym.workbench.commands import word

_WITHHELD = ("sql", "drop_columns", "rename_columns")
"""They can change the set of columns, which findings, flags and the grader refer to by name."""
_TYPE_WORDS = {"string": "TEXT", "integer": "N", "number": "NUMBER", "boolean": "true|false"}


def offered() -> dict[str, type[Op]]:
    return {name: kind for name, kind in op_types().items() if name not in _WITHHELD}


def find_op(name: str) -> type[Op]:
    """The op of that name. Raises `Mistake`, listing the ops, if it is not offered."""
    if name not in (kinds := offered()):
        raise Mistake(f"unknown op {quote(name)}; the ops are {', '.join(kinds)}")
    return kinds[name]


def describe(kind: type[Op]) -> str:
    """The op's `run` command, with optional parameters in parentheses, and what it does."""
    schema = kind.model_json_schema()
    words = ["run", kind.name]
    for name, field in schema["properties"].items():
        parameter = f"{name}={'COLUMN' if name == 'column' else _placeholder(field)}"
        if name in schema.get("required", ()):
            words.append(parameter)
        elif name != "spare":
            words.append(f"({parameter})")
    return f"{' '.join(words)}\n{_purpose(kind)}"


def why_unchanged(op: Op, effect: Effect, table: Table) -> str:
    """The reason that an op, with this effect on the table, left it as it was."""
    for name, rows in effect.unhandled.items():
        if len(rows):
            example = table[name].take(table.positions(rows[:1].tolist())).cells()[0]
            return f"{counted(len(rows), 'cell')} not understood, such as {quote(example)}"
    if op.spare and op.effect(table).patch:
        return "every row that it would change holds a spared value"
    if isinstance(op, ColumnOp) and (reason := _why_column_unchanged(op, table)):
        return reason
    return f"no row calls for it. {op.name}: {_purpose(type(op))}"


def _why_column_unchanged(op: ColumnOp, table: Table) -> str | None:
    column, name = table[op.column], word(op.column)
    if isinstance(op, SetCells):
        return "the cell already holds that value"
    if isinstance(op, Fill):
        if column.holds([None, ""]).any():
            return "the blanks already hold that value"
        return f"{name} has no null or empty cell"
    if isinstance(op, Replace):
        absent = [value for value in op.mapping if value not in column.index]
        return f"{name} has no value {quote(absent[0])}" if absent else "old and new are the same"
    if not column.values:
        return f"{name} holds only nulls"
    if "min" in type(op).model_fields:
        found = numbers(column)
        if np.isnan(found).all():
            return f"{name} holds no number"
        low, high = write_number(np.nanmin(found)), write_number(np.nanmax(found))
        return f"the numbers of {name} run from {low} to {high}, and it moves none of them"
    if isinstance(op, ValueOp):
        return f"every value of {name} is already as {op.name} would write it"
    return None


def _purpose(kind: type[Op]) -> str:
    return (kind.__doc__ or "").partition("\n")[0]


def _placeholder(field: dict[str, Any]) -> str:
    """A JSON schema in a few characters, such as `lower|upper` or `[TEXT,…]`."""
    if options := field.get("anyOf"):
        return _placeholder(options[0])
    if choices := field.get("enum"):
        return "|".join(
            choice if choice.isidentifier() else json.dumps(choice) for choice in choices
        )
    if items := field.get("prefixItems"):
        return f"[{','.join(map(_placeholder, items))}]"
    if items := field.get("items"):
        return f"[{_placeholder(items)},…]"
    if isinstance(values := field.get("additionalProperties"), dict):
        return f'{{"KEY":{_placeholder(values)},…}}'
    return _TYPE_WORDS.get(field.get("type", ""), "JSON")
