"""The issue strings of `records`, written from a table's findings and read back by agents."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from scrubgym.detect import Finding
from scrubgym.detect.violations import Validator, Violation
from scrubgym.table import Table
from scrubgym.table.rules import PYTHON_TYPES
from scrubgym.table.scalars import to_scalar
from scrubgym.wording import quote

FIRST_RECORD = 1
"""The id of the record whose row id is 0. A record keeps its id even if its `id` cell is edited."""

_WRITTEN = re.compile(r"(\w+):record=(\d+)(?::field=(\w+))?:?(.*)", re.DOTALL)


class Issue(NamedTuple):
    kind: str
    record: int
    field: str = ""
    detail: str = ""
    """The rest of the string, such as `value=-5`."""

    def __str__(self) -> str:
        parts = (self.kind, f"record={self.record}", self.field and f"field={self.field}")
        return ":".join(filter(None, (*parts, self.detail)))

    @classmethod
    def read(cls, text: str) -> "Issue":
        kind, record, field, detail = _WRITTEN.findall(text)[0]
        return cls(kind, int(record), field, detail)

    def grouped(self) -> tuple[str, str]:
        """What it shares with similar issues, and what is its own."""
        key, _, value = self.detail.partition("=")
        if key == "value":
            return f"{self.kind} {self.field}", f"{self.record} {quote(value)}"
        if key == "matches":
            return self.kind, f"{self.record} (of {value})"
        return f"{self.kind} {self.field} {self.detail.replace(':', ' ')}".strip(), str(self.record)


def list_issues(validator: Validator, table: Table, findings: Iterable[Finding]) -> list[Issue]:
    """Record by record."""
    records = (table.ids + FIRST_RECORD).tolist()
    found = set()
    for finding in findings:
        for name in finding.columns:
            positions = table.positions(finding.rows).tolist()
            if finding.kind == Violation.MISTYPED:
                # In a column of the wrong type, every cell that holds a value is of the wrong type.
                found |= {(at, name, Violation.TYPE) for at in positions if table[name][at]}
            else:
                found |= {(at, name, Violation(finding.kind)) for at in positions}
    issues = []
    for position, name, violation in sorted(found, key=lambda c: (table.names.index(c[1]), c[2])):
        rule = validator.schema.columns[name]
        value = to_scalar(table[name][position], table[name].tag)
        if violation == Violation.MISSING:
            kind, detail = "missing_value" if value is None else "empty_string", ""
        elif violation == Violation.TYPE:
            kind = "invalid_type"
            detail = f"found={type(value).__name__}:expected={PYTHON_TYPES[rule.type]}"
        elif violation == Violation.FORMAT and rule.format == "url":
            kind, detail = "broken_url", ""
        else:
            kind = "inconsistent_format" if violation == Violation.FORMAT else "invalid_value"
            detail = f"value={value}"
        issues.append(Issue(kind, records[position], name, detail))
    for later, first in validator.duplicates(table).items():
        issues.append(Issue("duplicate_record", records[later], detail=f"matches={records[first]}"))
    return sorted(issues, key=lambda issue: issue.record)
