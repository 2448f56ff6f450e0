"""From an action of `records` to ops."""

import numpy as np

from scrubgym.envs.classic import refuse_unused, required
from scrubgym.envs.records.issues import FIRST_RECORD
from scrubgym.envs.records.models import RecordsAction
from scrubgym.errors import Mistake
from scrubgym.ops import Op
from scrubgym.ops.cast import Cast
from scrubgym.ops.cells import SetCells
from scrubgym.ops.numbers import Truncate
from scrubgym.ops.rows import DropDuplicates, DropRows
from scrubgym.ops.text import AddScheme, ChangeCase, Trim
from scrubgym.table import Cell, Table, Tag
from scrubgym.table.column import Mask
from scrubgym.table.conditions import parse_condition
from scrubgym.table.rules import Schema
from scrubgym.table.scalars import to_cell

TYPES: dict[str, tuple[Tag, Cell]] = {
    "int": ("integer", "0"),
    "float": ("number", "0.0"),
    "str": ("text", None),
    "bool": ("boolean", "false"),
}
"""Each type's tag, and what a value becomes that cannot be converted."""
FORMATS = ("lowercase", "uppercase", "url_fix", "unknown_default")
ON_RECORDS = ("drop_record", "fill_missing", "fix_invalid")
"""The action types that can be narrowed to some records."""


def ops_for(action: RecordsAction, table: Table, schema: Schema) -> list[Op]:
    """Raises `Mistake` if the action lacks a part, or names what does not exist."""
    verb = action.action_type
    if verb == "no_op":
        return []
    if verb not in ON_RECORDS:
        refuse_unused(action, verb, "target_record_id", "condition")
    if verb == "remove_duplicates":
        return [DropDuplicates(columns=schema.keys[0], normalise=schema.keys_ignore_case)]
    if verb == "drop_record":
        refuse_unused(action, verb, "condition")
        record = required(action.target_record_id, "target_record_id", verb)
        return [DropRows(rows=table.ids[_record(table, record)].tolist())]
    field = required(action.target_field, "target_field", verb)
    column = table[field]
    if verb == "normalize_text":
        return [Trim(column=field), *_restyle(table, field, "lowercase")]
    value = required(to_cell(action.value), "value", verb)
    if verb == "standardize_format":
        return _restyle(table, field, value)
    if verb == "convert_type":
        if value not in TYPES:
            raise Mistake(f"convert_type takes one of {', '.join(TYPES)} as its value")
        tag, fallback = TYPES[value]
        cast = Cast(column=field, to=tag, failures="replace", fallback=fallback)
        return [Truncate(column=field), cast] if value == "int" else [cast]
    chosen = _record(table, action.target_record_id)
    if verb == "fill_missing":
        chosen &= column.holds((None, ""))
    if action.condition or (verb == "fix_invalid" and action.target_record_id is None):
        chosen &= parse_condition(required(action.condition, "condition", verb))(table)
    return [_set(table, field, chosen, value)]


def _record(table: Table, record: int | None) -> Mask:
    """That record alone or, given none, all."""
    chosen = np.array([record in (None, row + FIRST_RECORD) for row in table.ids.tolist()])
    if not chosen.any():
        raise Mistake(f"unknown record {record!s:.20}")
    return chosen


def _set(table: Table, field: str, chosen: Mask, value: str) -> Op:
    return SetCells(column=field, cells=dict.fromkeys(table.ids[chosen].tolist(), value))


def _restyle(table: Table, field: str, style: str) -> list[Op]:
    if style not in FORMATS:
        raise Mistake(f"standardize_format takes one of {', '.join(FORMATS)} as its value")
    if style == "unknown_default":
        return [_set(table, field, table[field].nulls, "unknown")]
    if table[field].tag != "text":
        return []
    if style == "url_fix":
        return [AddScheme(column=field)]
    return [ChangeCase(column=field, case="lower" if style == "lowercase" else "upper")]
