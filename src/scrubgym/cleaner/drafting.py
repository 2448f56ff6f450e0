"""A first rules file for a table: what is evident is in force, and the rest is commented out."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import date

import numpy as np

from scrubgym.cleaner.cleaning import Cleaning
from scrubgym.cleaner.drift import profile_of
from scrubgym.cleaner.habits import content_of, evident_type, habits_of
from scrubgym.detect import Finding, Kind
from scrubgym.sql import quoted
from scrubgym.table import Column
from scrubgym.table.dates import date_order, is_ambiguous_date, read_date
from scrubgym.table.groups import repeats
from scrubgym.table.nulls import may_be_null
from scrubgym.table.numbers import plain_number, read_quantity
from scrubgym.wording import counted, cut

_HEAD = """\
# Rules for {name}: scrubgym clean FILE --rules THIS_FILE
# What is evident from the table is in force. Take the # from any other line that you want.
# Columns go by their names in the input, and any of them can also have:
#   missing = ["-1"]              its own markers for an empty cell
#   map = {{ NYC = "New York" }}    values to replace
#   split = {{ by = ", ", into = ["last", "first"] }}
#   rename = "count"              its name in the output
#   drop = true
#   on_error = "report"           or "blank", or "fail"
"""
_LIKELY = 0.5
_LISTED = 20
_SAMPLED = 5000
_SEPARATORS = (", ", " - ", "; ", " | ", " / ")
_RESPELLINGS = (Kind.TYPO, Kind.TEXT_FORM)


def draft_rules(cleaning: Cleaning) -> str:
    """TOML for the table as the safe level leaves it. As drafted, no rule is broken."""
    cleaning.repair("safe")
    table = cleaning.bench.table
    name = _text(cleaning.path.name) if cleaning.path else "a data frame"
    lines = [_HEAD.format(name=name)]
    unique = (n for n, column in table.columns.items() if _is_identifier(column))
    if (key := next(unique, None)) is not None:
        lines.append(f"# keys = [[{_text(key)}]]")
    repeated = counted(len(repeats(cleaning.bench.input.columns.values())), "row", ",")
    lines.append(f"# drop_duplicates = true  # the file has {repeated} like an earlier one")
    lines.append('# missing = ["n/a", "-"]  # in every column')
    lines.append(f"# sql = [{_text(_example_sql(table.names[0]))}]")
    findings = cleaning.findings
    for name, column in table.columns.items():
        lines += ["", f"[columns.{_key(name)}]", _summary(column)]
        if column.values and name not in cleaning.bench.keep:
            own = [finding for finding in findings if finding.columns == (name,)]
            lines += _type_lines(column, cleaning.bench.input[name])
            lines += _value_lines(column, own, cleaning.bench.input[name])
    return "\n".join(lines) + "\n"


def _summary(column: Column) -> str:
    commonest = np.argsort(-column.counts, kind="stable")[:3].tolist()
    examples = ", ".join(_text(cut(column.values[at], 30)) for at in commonest)
    counts = f"{int(column.nulls.sum()):,} empty, {len(column.values):,} distinct"
    return f"# {counts}, such as {examples}" if examples else f"# {counts}"


def _type_lines(column: Column, as_read: Column) -> Iterator[str]:
    """The type, and for dates and numbers how they are read and their present bounds."""
    tag, content = evident_type(column), content_of(column)
    sample = column.values[:: len(column.values) // _SAMPLED + 1]
    if tag != "text":
        yield f'type = "{tag}"'
    if tag == "date" or content == "dates":
        order = date_order(as_read)
        if tag == "text":
            yield '# type = "date"'
        if order and date_order(column) in (None, order):
            yield f'date_order = "{order}"'
        elif any(map(is_ambiguous_date, sample)):
            yield '# date_order = "day_first"  # or "month_first": the column does not show which'
        moments = [moment for value in sample if (moment := read_date(value, order)) and moment.day]
        has_times = any(
            moment.clock and moment.clock.isoformat() != "00:00:00" for moment in moments
        )
        if days := [moment.day or date.min for moment in moments]:
            yield '# format = "%Y-%m-%d %H:%M:%S"' if has_times else '# format = "%Y-%m-%d"'
            yield from (f"# min = {min(days)}", f"# max = {max(days)}")
    elif content == "numbers":
        mark = habits_of(column).decimal
        amounts = [amount for value in sample if (amount := read_quantity(value, mark or "."))]
        if tag == "text" and all(plain_number(value) is not None for value in column.values):
            yield 'type = "text"  # codes, which a number would change'
        elif len({amount.unit for amount in amounts} - {""}) <= 1 and amounts:
            if tag == "text":
                yield '# type = "number"'
            if mark == ",":
                yield 'decimal = ","'
            if places := min(max(amount.decimals for amount in amounts), 20):
                yield f'# format = "0.{"0" * places}"'
            values = [float(amount.plain) for amount in amounts]
            yield from (f"# min = {min(values):.15g}", f"# max = {max(values):.15g}")


def _value_lines(column: Column, findings: list[Finding], as_read: Column) -> Iterator[str]:
    """Suggestions for `missing` and `map` from the findings, and the checks that would hold."""
    nulls = (finding for finding in findings if finding.kind == Kind.DISGUISED_NULL)
    markers = [change.old for finding in nulls for change in finding.changes if change.old]
    markers = [*dict.fromkeys([*markers, *filter(may_be_null, column.values)])][:_LISTED]
    blanked = [v for v in as_read.values if v.strip() and may_be_null(v) and v not in column.index]
    if blanked and evident_type(column) != "text":  # The type holds only without these.
        yield f"missing = {_texts(blanked)}"
    elif markers:
        yield f"# missing = {_texts(markers)}"
    likely = (f for f in findings if f.kind in _RESPELLINGS and f.confidence >= _LIKELY)
    mapping = {c.old: c.new for finding in likely for c in finding.changes if c.old and c.new}
    if pairs := [f"{_key(old)} = {_text(new)}" for old, new in mapping.items()][:_LISTED]:
        yield f"# map = {{ {', '.join(pairs)} }}"
    if content_of(column) == "text":
        values = sorted({*column.values} - {*markers, *mapping})
        if 1 < len(values) <= _LISTED and profile_of(column).values is not None:
            yield f"# allowed = {_texts(values)}"
        elif pattern := _pattern(values):
            yield f"# pattern = '{pattern}'"
        for separator in _SEPARATORS:
            if values and all(value.count(separator) == 1 for value in values):
                yield f'# split = {{ by = "{separator}", into = ["first part", "second part"] }}'
    if not (markers or column.nulls.any()):
        yield "# required = true"


def _pattern(values: list[str]) -> str | None:
    """The one pattern of a column of codes, such as `[A-Z]{2}-[0-9]{4}`."""
    shapes = {re.sub("[0-9]", "9", re.sub("[A-Z]", "A", value)) for value in values[:_SAMPLED]}
    if len(shapes) != 1 or not re.fullmatch("[A9_/-]*9[A9_/-]*", shape := shapes.pop()):
        return None
    classes = {"A": "[A-Z]", "9": "[0-9]"}
    return re.sub("A+|9+", lambda run: f"{classes[run[0][0]]}{{{len(run[0])}}}", shape)


def _is_identifier(column: Column) -> bool:
    return len(column.values) == len(column) > 1 and evident_type(column) != "number"


def _example_sql(name: str) -> str:
    return f"DELETE FROM t WHERE {quoted(name)} IS NULL"


def _text(text: str) -> str:
    """A TOML string that is also safe on a terminal."""
    letters = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08X}" for c in letters)


def _texts(texts: Iterable[str]) -> str:
    return f"[{', '.join(map(_text, texts))}]"


def _key(name: str) -> str:
    return name if re.fullmatch("[A-Za-z0-9_-]+", name) else _text(name)
