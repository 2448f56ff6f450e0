"""From a command line to a call on the workbench, and from its result to words.

Each command reads its whole line before it acts, so that a faulty one changes nothing.
"""

from collections.abc import Callable

from scrubgym.actions import find_command
from scrubgym.detect import Finding
from scrubgym.errors import Mistake
from scrubgym.ops import Effect
from scrubgym.ops.cells import Replace, SetCells
from scrubgym.wording import quote
from scrubgym.workbench import looks
from scrubgym.workbench.commands import VERBS, Arguments, word
from scrubgym.workbench.draft import Draft


def interpret(draft: Draft, reply: str) -> str:
    verb, _, rest = find_command(reply, VERBS).partition(" ")
    return _COMMANDS[verb](draft, Arguments(verb, rest))


def _inspect(draft: Draft, line: Arguments) -> str:
    name = line.column(draft.table)
    line.end()
    return looks.profile(name, draft.table[name], draft.rules.of(name))


def _show(draft: Draft, line: Arguments) -> str:
    finding = _finding(draft, line)
    line.end()
    return looks.evidence(finding, draft.table)


def _rows(draft: Draft, line: Arguments) -> str:
    return looks.listing(
        draft.table, looks.select(draft.table, line.rest or f"0-{draft.table.next_id}")
    )


def _apply(draft: Draft, line: Arguments) -> str:
    finding, spare = _finding(draft, line), []
    if line.rest:
        if line.cell() != "except":
            raise line.misuse("one finding at a time")
        spare.append(line.cell())
        while line.rest:
            spare.append(line.cell())
    return _told(draft.apply(finding, spare))


def _reject(draft: Draft, line: Arguments) -> str:
    finding = _finding(draft, line)
    line.end()
    draft.reject(finding)
    return "rejected"


def _replace(draft: Draft, line: Arguments) -> str:
    name, old, new = line.column(draft.table), line.cell(), line.cell()
    line.end()
    if old is None:
        raise line.misuse("to fill nulls, use set or run fill")
    if old not in draft.table[name].index:
        raise Mistake(f"{word(name)} has no value {quote(old)}")
    return _told(draft.run(Replace(column=name, mapping={old: new})))


def _set(draft: Draft, line: Arguments) -> str:
    row, name, value = line.number(), line.column(draft.table), line.cell()
    line.end()
    return _told(draft.run(SetCells(column=name, cells={row: value})))


def _run(draft: Draft, line: Arguments) -> str:
    op = line.op()
    line.end()
    return _told(draft.run(op))


def _flag(draft: Draft, line: Arguments) -> str:
    row, name = line.number(), line.column(draft.table)
    line.end()
    draft.flag(row, name)
    return "flagged"


def _undo(draft: Draft, line: Arguments) -> str:
    line.end()
    draft.undo()
    return "undone"


def _submit(draft: Draft, line: Arguments) -> str:
    line.end()
    draft.submitted = True
    return "submitted"


def _finding(draft: Draft, line: Arguments) -> Finding:
    number, count = line.number(), len(draft.findings)
    if not 1 <= number <= count:
        raise Mistake(f"no finding {number}; " + (f"use 1 to {count}" if count else "none is open"))
    return draft.findings[number - 1]


def _told(effect: Effect) -> str:
    unhandled = sum(map(len, effect.unhandled.values()))
    return effect.patch.summary() + (f", {unhandled} not understood" if unhandled else "")


_COMMANDS: dict[str, Callable[[Draft, Arguments], str]] = {
    "inspect": _inspect,
    "show": _show,
    "rows": _rows,
    "apply": _apply,
    "reject": _reject,
    "replace": _replace,
    "set": _set,
    "run": _run,
    "flag": _flag,
    "undo": _undo,
    "submit": _submit,
}
