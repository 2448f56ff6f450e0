"""From a command line to a call on the workbench, and from its result to words.

Each command reads its whole line before it acts, so that a faulty one changes nothing.
"""

from collections.abc import Callable

from scrubgym.actions import find_command
from scrubgym.detect import Finding
from scrubgym.errors import Mistake
from scrubgym.ops import Effect, Op, load_op
from scrubgym.ops.cells import Replace, SetCells
from scrubgym.wording import quote
from scrubgym.workbench import looks, ops
from scrubgym.workbench.commands import FORMS, USAGE, Arguments, word
from scrubgym.workbench.draft import Draft


def interpret(draft: Draft, reply: str) -> str:
    verb, _, rest = find_command(reply, FORMS).partition(" ")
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
    return looks.page(draft.table, line.rest)


def _help(_: Draft, line: Arguments) -> str:
    topic = line.rest.removeprefix("run ").strip().lower()
    if topic in ("", "run"):
        return f"help OP explains one of: {', '.join(ops.offered())}; or a command, such as rows"
    if topic == "rows":
        return looks.ROWS_HELP
    usage = [USAGE[topic]] if topic in USAGE else []
    if topic in ops.offered() or not usage:
        usage.append(ops.describe(ops.find_op(topic)))
    return "\n".join(usage)


def _apply(draft: Draft, line: Arguments) -> str:
    finding, spare = _finding(draft, line), []
    if line.rest:
        line.cell()  # `except`
        while line.rest:
            spare.append(line.cell())
    return _summary(draft.apply(finding, spare))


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
    return _run_op(draft, Replace(column=name, mapping={old: new}))


def _set(draft: Draft, line: Arguments) -> str:
    row, name, value = line.number(), line.column(draft.table), line.cell()
    line.end()
    return _run_op(draft, SetCells(column=name, cells={row: value}))


def _run(draft: Draft, line: Arguments) -> str:
    stored = line.op()
    name = ops.find_op(str(stored.get("op"))).name
    try:
        op = load_op(stored)
    except Mistake as mistake:
        raise Mistake(f"{mistake}; see: help {name}") from None
    line.end()
    return _run_op(draft, op)


def _run_op(draft: Draft, op: Op) -> str:
    effect = draft.run(op)
    if effect.patch:
        return _summary(effect)
    return f"nothing changed: {ops.why_unchanged(op, effect, draft.table)}"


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


def _summary(effect: Effect) -> str:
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
    "help": _help,
    "undo": _undo,
    "submit": _submit,
}
