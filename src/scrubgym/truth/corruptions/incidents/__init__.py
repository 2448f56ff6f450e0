"""Incidents: corruptions that have a cause, and that know their own repair in SQL.

Each is injected only after a check that the evidence in the table, as it then stands, singles out
its cells and gives their right values. A later incident is reversible by its own evidence, so
repairing them from the last to the first recovers every one.
"""

from scrubgym.truth.corruptions.incidents import arithmetic, dependencies, form, order, rows
from scrubgym.truth.corruptions.state import Corruption

WITHIN_COLUMN: dict[str, Corruption] = {
    **form.KINDS,
    "misspelt_label": rows.misspelt_label,
    "misspellings": rows.misspellings,
    "truncation": rows.truncation,
    "flattened_case": rows.flattened_case,
}
ACROSS_COLUMNS: dict[str, Corruption] = {
    "exchanged_codes": dependencies.exchanged_codes,
    "stale_value": dependencies.stale_value,
    "shifted_column": dependencies.shifted_column,
    "other_unit": arithmetic.other_unit,
    "offset": arithmetic.offset,
    "transposed_digits": arithmetic.transposed_digits,
    "rotated_values": arithmetic.rotated_values,
    "exchanged_columns": arithmetic.exchanged_columns,
}
AGAINST_ORDER: dict[str, Corruption] = {"day_month": order.day_month, "year_off": order.year_off}
ADDING_ROWS: dict[str, Corruption] = {"repeated_load": rows.repeated_load, "fan_out": rows.fan_out}

INCIDENTS = WITHIN_COLUMN | ACROSS_COLUMNS | AGAINST_ORDER | ADDING_ROWS
