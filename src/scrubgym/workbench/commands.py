"""The words of a command line."""

import json
import re
from typing import Any

from scrubgym.errors import Mistake
from scrubgym.table import Cell, Table
from scrubgym.wording import quote

USAGE = {
    "inspect": "inspect COLUMN",
    "show": "show N",
    "rows": "rows ROW | FIRST-LAST | CONDITION",
    "apply": "apply N [except VALUE]",
    "reject": "reject N",
    "replace": "replace COLUMN OLD NEW",
    "set": "set ROW COLUMN VALUE",
    "run": "run OP NAME=VALUE ...",
    "flag": "flag ROW COLUMN",
    "help": "help OP",
    "undo": "undo",
    "submit": "submit",
}
VERBS = tuple(USAGE)
FORMS = USAGE | {"rows": "rows [CONDITION]", "help": "help [OP]"}
"""What counts as each command in a reply."""

INSTRUCTIONS = (
    "Repair the table without damaging it. Some findings are false alarms, and some faults have "
    f"no finding. Reply with one command: {'; '.join(USAGE.values())}. "
    "To fill blanks: run fill column=COLUMN value=VALUE."
)

_WORD = re.compile(r"""\s*(?:("(?:[^"\\]|\\.)*")(?!\S)|'([^']*)'(?!\S)|(\S+))""")
_PARAMETER = re.compile(r"\s*(\w+)=")


def word(cell: Cell) -> str:
    """A column name or a value, written so that a command reads it back exactly."""
    if cell is not None and cell != "null" and re.fullmatch(r"[\w.+-]+", cell):
        return cell
    return json.dumps(cell, ensure_ascii=False)


class Arguments:
    """Reads what follows a verb. A word with spaces is quoted, and a bare `null` is no text."""

    def __init__(self, verb: str, text: str) -> None:
        self._usage = USAGE[verb]
        self.rest = text.strip()

    def misuse(self, problem: str) -> Mistake:
        return Mistake(f"{problem}; use: {self._usage}")

    def cell(self) -> Cell:
        if not (match := _WORD.match(self.rest)):
            raise self.misuse("an argument is missing")
        self.rest = self.rest[match.end() :].lstrip()
        double, single, bare = match.groups()
        if double:
            return self._unescape(double)
        if bare and bare.startswith('"'):
            raise self.misuse("a quotation mark is not closed")
        return None if bare == "null" else bare or single

    def number(self) -> int:
        text = self.cell() or ""
        if not (match := re.fullmatch(r"#?([0-9]{1,18})\.?", text)):
            raise self.misuse(f"{quote(text)} is not a number")
        return int(match[1])

    def column(self, table: Table) -> str:
        """A name with spaces may also go unquoted; the longest that fits is meant."""
        fitting = [name for name in table.names if f"{self.rest} ".startswith(f"{name} ")]
        if fitting:
            name = max(fitting, key=len)
            self.rest = self.rest[len(name) :].lstrip()
            return name
        name = "null" if (text := self.cell()) is None else text
        table.require(name)
        return name

    def op(self) -> dict[str, Any]:
        """An op as a recipe stores it, from that JSON or from its name and `name=value` pairs."""
        if self.rest.startswith("{"):
            return dict(self._json())
        stored: dict[str, Any] = {"op": self.cell()}
        while match := _PARAMETER.match(self.rest):
            self.rest = self.rest[match.end() :]
            stored[match[1]] = self._json() if self.rest.startswith(("[", "{")) else self.cell()
        return stored

    def end(self) -> None:
        if self.rest:
            raise self.misuse(f"{quote(self.rest)} is left over (quote a value with spaces)")

    def _unescape(self, quoted: str) -> str:
        try:
            text: str = json.loads(quoted, strict=False)
            text.encode()
        except ValueError:
            raise self.misuse("a backslash escape is not valid") from None
        return text

    def _json(self) -> Any:
        try:
            value, end = json.JSONDecoder().raw_decode(self.rest)
            json.dumps(value, ensure_ascii=False).encode()
        except (ValueError, RecursionError):
            raise self.misuse(f"{quote(self.rest)} is not valid JSON") from None
        self.rest = self.rest[end:].lstrip()
        return value
