"""What a column holds and how it writes that, as far as its own cells prove it."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict

from scrubgym.files.document import Document
from scrubgym.table import Column, Table, Tag, per_column
from scrubgym.table.dates import OUTVOTED, date_order, date_orders, read_date, readings
from scrubgym.table.nulls import may_be_null
from scrubgym.table.numbers import (
    DecimalMark,
    is_ambiguous_number,
    is_amount,
    plain_number,
    read_number,
    read_quantity,
)
from scrubgym.table.rules import DateOrder
from scrubgym.table.texts import skeleton_of

ValueKind = Literal["numbers", "dates", "text", "mixed"]

_SAMPLED = 200
_FEW_UNITS = 5
_LEADING_ZERO = re.compile(r"(?m)^([-+ ($€£]*)0")
_DATES_READ = 500
_SIGNED_EXPONENT = re.compile(r"[eE][-+]")
_ZERO_LED = re.compile(r"-?0[0-9]")
_LONGEST_INTEGER = 15
"""A spreadsheet keeps no more digits, and a longer run of them is nearly always a code."""


class Habits(BaseModel):
    """What a recipe remembers of a column, for a later file whose own cells prove less."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    date_orders: dict[str, DateOrder] = {}
    """By the separator of the dates."""
    decimal: DecimalMark | None = None
    unit: str = ""
    """The currency or unit of most of the numbers."""
    currency: str = ""
    """Where most have none, the only one that any has."""


class FileFacts(NamedTuple):
    """What is known about a column's cells from outside the column."""

    epoch: date
    decimal: DecimalMark | None
    """The mark of a column that proves none."""
    habits: Mapping[str, Habits]

    @classmethod
    def of(cls, document: Document, habits: Mapping[str, Habits]) -> "FileFacts":
        # Semicolons separate the fields where commas mark the decimals.
        usual: DecimalMark | None = None if document.settings.separator == ";" else "."
        return cls(document.epoch, table_decimal(document.body) or usual, habits)


@dataclass(frozen=True)
class NumberEvidence:
    """Counts of a column's cells."""

    marks: Counter[DecimalMark] = field(default_factory=Counter)
    """Those that are numbers only with that decimal mark."""
    units: Counter[str] = field(default_factory=Counter)
    """The numbers, by their currency or unit."""


@per_column
def content_of(column: Column) -> ValueKind:
    """What most of a column holds, in whatever form, judged from evenly spaced cells."""
    filled = np.flatnonzero(~column.nulls)
    cells = (column[at] or "" for at in filled[:: len(filled) // _SAMPLED + 1].tolist())
    texts = [cell.strip() for cell in cells if not may_be_null(cell)]
    # Amounts share a few units, where addresses such as `12 Elm Street` each have their own.
    units = {amount.unit for text in texts if (amount := read_number(text))}
    if len(units) > max(_FEW_UNITS, len(texts) / _FEW_UNITS):
        return "mixed"
    kinds = Counter(map(_content, texts))
    return next((kind for kind, n in kinds.items() if 3 * n > 2 * kinds.total()), "mixed")


def _content(text: str) -> ValueKind:
    if is_amount(text):
        return "numbers"
    return "dates" if readings(text) else "text"


@per_column
def skeletons(column: Column) -> Column:
    """For each distinct value, its text with nines for digits, so that one is read for many.

    A leading zero stays, since `0,250` is no grouped number and `007` is a code.
    """
    joined = "\n".join(column.values)
    if joined.count("\n") >= len(column.values):
        joined = "\n".join(value.replace("\n", " ") for value in column.values)
    shapes = skeleton_of(_LEADING_ZERO.sub("\\1\0", joined.replace("\0", " "))).replace("\0", "0")
    return Column.of(shapes.split("\n") if column.values else ())


@per_column
def by_skeleton(column: Column) -> dict[str, list[str]]:
    """The values by their pattern, so that one of each is read in place of all."""
    shapes = skeletons(column)
    groups: list[list[str]] = [[] for _ in shapes.values]
    for code, value in zip(shapes.codes.tolist(), column.values, strict=True):
        groups[code].append(value)
    return dict(zip(shapes.values, groups, strict=True))


@per_column
def number_evidence(column: Column) -> NumberEvidence:
    shapes, evidence = skeletons(column), NumberEvidence()
    counts = np.bincount(shapes.codes, column.counts).astype(int).tolist()
    for skeleton, count in zip(shapes.values, counts, strict=True):
        point, comma = read_number(skeleton, "."), read_number(skeleton, ",")
        if amount := point or comma:
            evidence.units[amount.unit] += count
        if bool(point) != bool(comma):
            evidence.marks["." if point else ","] += count
    return evidence


def proven_mark(marks: Counter[DecimalMark]) -> DecimalMark | None:
    """The decimal mark that these proofs settle on, if they do."""
    for mark, count in marks.items():
        if count and count >= OUTVOTED * (marks.total() - count):
            return mark
    return None


def table_decimal(table: Table) -> DecimalMark | None:
    """The decimal mark that a table's columns of numbers prove together."""
    numeric = (column for column in table.columns.values() if content_of(column) == "numbers")
    return proven_mark(sum((number_evidence(column).marks for column in numeric), Counter()))


def habits_of(column: Column) -> Habits:
    if content_of(column) == "text":
        return Habits()
    if content_of(column) == "dates":
        return Habits(date_orders=dict(date_orders(column)))
    evidence = number_evidence(column)
    usual = next((unit for unit, n in evidence.units.items() if 2 * n > evidence.units.total()), "")
    units = [unit for unit in evidence.units if unit]
    has_currency = not usual and len(units) == 1 and read_number(f"{units[0]}1")
    return Habits(
        date_orders=dict(date_orders(column)) if content_of(column) == "mixed" else {},
        decimal=proven_mark(evidence.marks),
        unit=usual,
        currency=units[0] if has_currency else "",
    )


def evident_type(column: Column) -> Tag:
    """The type that every value has, without a guess: `00501` and `$5` are text."""
    if column.values and all(value.lower() in ("true", "false") for value in column.values):
        return "boolean"
    if content_of(column) not in ("numbers", "dates"):
        return "text"
    patterns, mark = by_skeleton(column), habits_of(column).decimal
    # Without a sign, an exponent may be part of a code, as in `12E3`.
    amounts = [
        read_quantity(skeleton, ".")
        if _SIGNED_EXPONENT.search(skeleton)
        else read_number(skeleton, mark or ".")
        for skeleton in patterns
    ]
    if all(a and not a.unit and not _ZERO_LED.match(a.plain) for a in amounts):
        doubtful = (s for s in patterns if plain_number(s) is None and is_ambiguous_number(s))
        if any(s.startswith(("+", "(")) for s in patterns) or (not mark and any(doubtful)):
            return "text"
        if any(amount and amount.decimals for amount in amounts):
            return "number"
        longest = max(len(amount.plain.lstrip("-")) for amount in amounts if amount)
        return "integer" if longest <= _LONGEST_INTEGER else "text"
    order = date_order(column)
    sample = [
        *column.values[:: len(column.values) // _DATES_READ + 1],
        *(v[0] for v in patterns.values()),
    ]
    moments = (read_date(value, order) for value in sample)
    return "date" if all(moment and moment.day for moment in moments) else "text"


def value_form(text: str) -> str | None:
    """How a date or a number is written, whichever it is: `dates like %b %d, %Y`."""
    if amount := read_number(text) or read_number(text, ","):
        if not read_number(text):
            digits = "9.999,9" if amount.thousands else "9,9"
        else:
            digits = f"9{amount.thousands}999" if amount.thousands else "9"
        written = f"{amount.prefix}{digits}{amount.suffix}"
        return f"numbers like ({written})" if "(" in text else f"numbers like {written}"
    if found := readings(text):
        form = re.sub("%[-^]", "%", found[0].form).replace("%B", "%b").replace("%o", "")
        # `04/03/2021` does not show its order, so the two orders are one form.
        return f"dates like {re.sub('%[dm]', '99', form) if found[0].order else form}"
    return None
