"""The three levels of `sql`, and the variations that a caller may ask for."""

from dataclasses import replace

from scrubgym.errors import ScrubgymError
from scrubgym.truth.corruptions import INCIDENTS
from scrubgym.truth.posing import SqlLevel

# A version of a task names its kinds, so that registering another changes no instance. A kind that
# fits most tables has a low weight, or it would crowd out the others.
_SHOWN_BY_A_PROFILE = {
    "affix": 0.2, "padding": 0.06, "escaping": 0.4, "case": 0.6, "decimal_mark": 0.15,
    "thousands": 0.3, "sign": 0.15, "lost_zeros": 1.0, "date_format": 1.0, "null_token": 1.0,
    "misspelt_label": 1.0, "repeated_load": 1.0,
}  # fmt: skip
_WITHOUT_ORDER = _SHOWN_BY_A_PROFILE | {
    "padding": 0.03, "decimal_mark": 0.07, "thousands": 0.1, "null_token": 0.4, "wrapping": 0.12,
    "mojibake": 1.0, "misspellings": 1.0, "truncation": 1.0, "flattened_case": 0.6, "fan_out": 1.0,
    "exchanged_codes": 0.5, "stale_value": 0.5, "shifted_column": 1.0, "other_unit": 1.0,
    "offset": 2.0, "transposed_digits": 1.0, "rotated_values": 1.0, "exchanged_columns": 0.5,
}  # fmt: skip

_VALUES_TOO = (
    "An incident hits a minority of rows: a batch, a source or a period. It may change a value's "
    "form, or leave a plausible wrong value that only {} expose. The table holds the evidence to "
    "undo each exactly; an oddity that it gives no way to correct is its own."
)
_LATER_DELIVERY = (
    "Several may hit one column. Your steps are then run on a later delivery of this table alone, "
    "which has the same incidents in other rows, with other values and _row keys. Only that is "
    "graded, so write general repairs, by conditions on the data."
)

LEVELS = {
    "sql_easy": SqlLevel(
        rows=120, columns=(3, 4), incidents=(1, 1), kinds=_SHOWN_BY_A_PROFILE, steps=4, plain=True
    ),
    "sql_medium": SqlLevel(
        rows=600,
        columns=(3, 12),
        incidents=(2, 4),
        kinds=_WITHOUT_ORDER | {"day_month": 1.0, "year_off": 0.5},
        steps=12,
        note=_VALUES_TOO.format("other rows, other columns or the order of the rows"),
    ),
    "sql_hard": SqlLevel(
        rows=3000,
        columns=(5, 36),
        incidents=(4, 8),
        kinds=_WITHOUT_ORDER,
        steps=12,
        fewest_rows=200,
        hidden=True,
        note=f"{_VALUES_TOO.format('other rows or other columns')} {_LATER_DELIVERY}",
    ),
}

PARAMETERS = ("rows", "columns", "incidents", "kinds", "steps", "clean")
_RANGES = {"rows": (40, 20_000), "columns": (1, 100), "incidents": (1, 12), "steps": (2, 100)}
_STEPS_BESIDE_REPAIRS = 3


def find_level(task: str | None) -> SqlLevel:
    if task not in LEVELS:
        raise ScrubgymError(f"{task!r} is not a level of sql; use one of {', '.join(LEVELS)}")
    return LEVELS[task]


def varied(level: SqlLevel, parameters: dict[str, object]) -> SqlLevel:
    """The level with any of `PARAMETERS`. Unless `steps` is given, it grows to fit `incidents`."""
    if unknown := parameters.keys() - set(PARAMETERS):
        raise ScrubgymError(f"unknown parameter {min(unknown)!r}; use {', '.join(PARAMETERS)}")
    counts = {name: _count(name, parameters[name]) for name in _RANGES if name in parameters}
    if "kinds" in parameters:
        kinds = _kinds(parameters["kinds"])
        fewest, most = (min(count, len(kinds)) for count in level.incidents)
        level = replace(level, kinds=kinds, incidents=(fewest, most))
    if rows := counts.get("rows"):
        level = replace(level, rows=rows, fewest_rows=min(level.fewest_rows, rows // 2))
    if columns := counts.get("columns"):
        level = replace(level, columns=(columns if level.plain else 1, columns))
    if incidents := counts.get("incidents"):
        if incidents > len(level.kinds):
            raise ScrubgymError(f"{incidents} incidents need as many kinds, since none repeats")
        steps = max(level.steps, incidents + _STEPS_BESIDE_REPAIRS)
        level = replace(level, incidents=(incidents, incidents), steps=steps)
    clean = parameters.get("clean", level.clean)
    if isinstance(clean, bool) or not isinstance(clean, int | float) or not 0 <= clean <= 1:
        raise ScrubgymError("clean is the share of instances with no incident, from 0 to 1")
    return replace(level, steps=counts.get("steps", level.steps), clean=clean)


def _count(name: str, given: object) -> int:
    low, high = _RANGES[name]
    if type(given) is not int or not low <= given <= high:
        raise ScrubgymError(f"{name} must be a whole number from {low} to {high:,}")
    return given


def _kinds(given: object) -> dict[str, float]:
    listed = given if isinstance(given, list | tuple) and given else [given]
    for kind in listed:
        if not isinstance(kind, str) or kind not in INCIDENTS:
            known = ", ".join(INCIDENTS)
            raise ScrubgymError(f"unknown kind of incident {kind!r}; the kinds are {known}")
    return dict.fromkeys(map(str, listed), 1.0)
