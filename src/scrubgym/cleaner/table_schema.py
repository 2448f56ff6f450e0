"""Rules from a Frictionless Table Schema, of version 1 or 2 (datapackage.org)."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from scrubgym.errors import ScrubgymError
from scrubgym.table.dates import ISO, form_order
from scrubgym.wording import listed, quote

_TYPES = {
    "string": "text",
    "integer": "integer",
    "year": "integer",
    "number": "number",
    "boolean": "boolean",
    "date": "date",
    "datetime": "date",
    "time": "date",
}
_DEFAULT_FORMATS = {"date": ISO, "datetime": f"{ISO}T%H:%M:%S%z", "time": "%H:%M:%S"}
_DECIMAL_BESIDE: dict[str | None, str] = {",": ".", ".": ","}
"""The decimal mark that a grouping mark leaves."""
_CONSTRAINTS = {
    "required": "required",
    "unique": "unique",
    "minimum": "min",
    "maximum": "max",
    "minLength": "min_length",
    "maxLength": "max_length",
    "pattern": "pattern",
    "enum": "allowed",
}


class _Descriptor(BaseModel):
    """Properties that are not listed, such as titles, say nothing about the cells."""

    model_config = ConfigDict(alias_generator=to_camel)

    missing_values: list[Any] | None = None


class _Field(_Descriptor):
    name: str
    type: str = "any"
    format: str = "default"
    constraints: dict[str, Any] = {}
    categories: list[Any] | None = None
    decimal_char: str | None = None
    group_char: str | None = None
    bare_number: bool = True
    true_values: list[str] | None = None
    false_values: list[str] | None = None


class _Schema(_Descriptor):
    fields: list[_Field]
    primary_key: list[str] | str = []
    unique_keys: list[list[str]] = []
    foreign_keys: list[Any] = []


def is_table_schema(declared: object) -> bool:
    """Whether it is a schema, or a data resource or package that should hold one."""
    return isinstance(declared, Mapping) and bool({"fields", "schema", "resources"} & {*declared})


def from_table_schema(declared: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """Takes a schema's JSON. Returns a rules file's content, and a note on what it leaves out."""
    resources = declared.get("resources", [declared])
    if not isinstance(resources, list) or len(resources) != 1:
        raise ScrubgymError("a data package must hold one resource; give that table's schema")
    [resource] = resources
    if isinstance(resource, Mapping):
        resource = resource.get("schema", resource)
    if not isinstance(resource, Mapping):
        raise ScrubgymError("the resource does not hold its schema; give the schema's own file")
    schema = _Schema.model_validate(resource)
    primary = [schema.primary_key] if isinstance(schema.primary_key, str) else schema.primary_key
    ignored = ["foreignKeys"] if schema.foreign_keys else []
    columns = {}
    for field in schema.fields:
        rule, left = _column_rule(field)
        missing = schema.missing_values if field.missing_values is None else field.missing_values
        rule["missing"] = [value for value in _values(missing or []) if value != ""]
        if field.name in primary:
            rule["required"] = True
        columns[field.name] = rule
        ignored += [f"{part} of {quote(field.name)}" for part in left]
    keys = [key for key in (primary, *schema.unique_keys) if key]
    notes = [f"these parts of the schema are not checked: {listed(ignored, 20)}"] if ignored else []
    return {"columns": columns, "keys": keys}, notes


def _column_rule(field: _Field) -> tuple[dict[str, Any], list[str]]:
    """A field's rule, and the parts of the field that no rule stands for."""
    constraints = dict(field.constraints)
    decimal = field.decimal_char or _DECIMAL_BESIDE.get(field.group_char)
    rule: dict[str, Any] = {"type": _TYPES.get(field.type), "decimal": decimal}
    left = [] if field.type in (*_TYPES, "any") else [f"type {field.type}"]
    for name, own_name in _CONSTRAINTS.items():
        is_bound = own_name in ("min", "max")
        if name in constraints and not (is_bound and (left or field.type == "time")):
            rule[own_name] = constraints.pop(name)
    if field.categories and "allowed" not in rule:
        rule["allowed"] = _values(field.categories)
    if field.type in _DEFAULT_FORMATS and field.format != "any":
        # The output should be valid by the schema, so its format is the one that is written.
        form = field.format.removeprefix("fmt:")
        rule["format"] = _DEFAULT_FORMATS[field.type] if form == "default" else form
        rule["date_order"] = form_order(rule["format"])
        for bound in {"min", "max"} & {*rule}:
            with suppress(ValueError, re.error):  # It may be in the field's format, or in ISO.
                rule[bound] = datetime.strptime(str(rule[bound]), rule["format"])
    elif field.format not in ("default", "any"):
        left.append(f"format {field.format}")
    if not field.bare_number:
        left.append("bareNumber")
    if field.type == "boolean" and (field.true_values or field.false_values):
        true = field.true_values or ["true", "True", "TRUE", "1"]
        false = field.false_values or ["false", "False", "FALSE", "0"]
        rule |= {"type": None, "allowed": [*true, *false]}
    return rule, [*left, *constraints]


def _values(entries: list[Any]) -> list[Any]:
    """Version 2 may give each value as an object with a label."""
    return [entry.get("value") if isinstance(entry, Mapping) else entry for entry in entries]
