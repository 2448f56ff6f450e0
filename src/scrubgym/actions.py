"""Reading the action in a model's reply, by one rule for every environment.

Thinking is dropped. The action is then the first of these that the reply holds:

1. its first tool call;
2. the last action that it marks: as a JSON object, in a code fence, or after `Action:`;
3. the first line that is an action and nothing else;
4. the last action that a sentence gives in backticks or after a colon, and does not negate.

A sentence that merely begins with a command's name is never an action.
"""

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from scrubgym.errors import Mistake
from scrubgym.wording import quote

Action = str | Mapping[str, Any] | BaseModel

MAX_REPLY_CHARS = 100_000
_MAX_TRIES = 200
"""Of JSON objects and of labels in a reply, so that the time to read it stays linear."""

_OBJECT_START = re.compile(r'\{\s*"')
_FENCE = re.compile(r"```(?:[\w+-]*[ \t]*\r?\n)?(.*?)(?:```|\Z)", re.DOTALL)
_BULLET = re.compile(r"^(?:[-*>$]|\d+[.)])\s+")
_LABEL = re.compile(r"^[ \t*>-]*(?:action|command)\**:\**\s*", re.IGNORECASE | re.MULTILINE)
_IN_SENTENCE = re.compile(r"`([^`]+)`|: (?!.*: )([^`]+)$")
_NEGATION = re.compile(r"(?:\b(?:not|never|before|than|instead of)|n['\u2019]t)\b", re.IGNORECASE)
_QUOTED = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*+"?""", re.DOTALL)
_THINKING = "(?:think|thinking|thought)"
_WRAPPER = re.compile(f"```|</{_THINKING}>")
_ACTION_PARAMETERS = ("message", "command", "action", "sql", "query", "statement")

_SQL_COMMENT = r"--[^\n]*|/\*.*?(?:\*/|\Z)"
_SQL_PART = re.compile(rf"""'[^']*'|"[^"]*"|{_SQL_COMMENT}|;""", re.DOTALL)
_SQL_START = re.compile(
    rf"(?:\s|\(|{_SQL_COMMENT})*+(select|update|delete|insert|create|drop|alter|with|from|"
    r"describe|summarize|show|explain|pivot|unpivot|merge|truncate|"
    # Those that mostly open sentences count only in capitals or in lower case.
    r"(?!(?-i:[A-Z][a-z]))(?:begin|set|reset|copy|call|pragma|prepare|install|load|attach|use))\b",
    re.IGNORECASE | re.DOTALL,
)
_WORD_BELOW = re.compile(r"[ \t\r]*\n\s*(\w+)")
_SQL_FORMS = {"undo": "undo", "submit": "submit"}


class TooLong(Mistake):
    def __init__(self) -> None:
        super().__init__(f"the action is longer than {MAX_REPLY_CHARS:,} characters")


class Command(BaseModel):
    """The action of an environment that is driven by a command line."""

    model_config = ConfigDict(frozen=True)

    message: str = Field(description="One command, such as 'apply 1' or 'submit'.")


def as_json(action: object) -> Any:
    """The action as plain JSON values, which is all that a socket or a trace can carry."""
    if isinstance(action, BaseModel):
        action = action.model_dump(exclude_unset=True)
    try:
        text = json.dumps(action, ensure_ascii=False, allow_nan=False, default=_plain)
        text.encode()
    except (TypeError, ValueError, RecursionError):
        raise Mistake("the action holds something that JSON cannot") from None
    if len(text) > MAX_REPLY_CHARS:
        raise TooLong
    return json.loads(text)


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else dict(value)


def find_object(reply: str, key: str) -> dict[str, Any] | None:
    """The JSON object in the reply that holds `key`, if any. A tool's name stands for `key`."""
    found = None
    for *_, candidate in _objects(_answer(reply), key):
        if key in candidate:
            found = candidate
        elif key in (arguments := _arguments(candidate)):
            found = arguments
        elif len(arguments) == 1 and (text := _action_text(arguments)):
            found = find_object(text, key) or {key: text}
        else:
            found = {key: candidate["name"], **arguments}
    return found


def find_command(reply: str, forms: Mapping[str, str] | Collection[str]) -> str:
    """The command line in the reply, with its verb in lower case. Raises `Mistake` for none.

    `forms` gives each verb's usage, such as `apply N [except VALUE]`: `N` and `ROW` are numbers,
    other capitals are any text, and brackets are optional. Bare verbs take any arguments.
    """
    if not isinstance(forms, Mapping):
        forms = {verb: f"{verb} [TEXT]" for verb in forms}
    misuse = None
    for place in _places(reply, lambda text: "\n" not in text and text.split()[0] in forms):
        for line in place.split("\n"):
            if command := _as_command(line, forms):
                return command
            if misuse is None and (verb := _split(line)[0]) in forms:
                misuse = f"{quote(line.strip())} is not a command; use: {forms[verb]}"
    raise Mistake(misuse or f"no command found; use one of: {', '.join(forms)}")


def find_sql(reply: str) -> str:
    """The SQL statements in the reply, or `undo` or `submit`. Raises `Mistake` for none.

    Only the database can tell SQL from prose for sure. So a reply in which none is recognised is
    returned whole, for the database to accept or to explain.
    """
    for place in map(str.strip, _places(reply, _starts_sql, blocks=True)):
        if command := _as_command(place.partition("\n")[0], _SQL_FORMS):
            return command
        if _starts_sql(place):
            return _without_closing_prose(place)
    answer = _answer(reply)
    marked = [text for text in _marked(answer, blocks=True) if text.strip()]
    if not (text := (marked[0] if marked else answer).strip()):
        raise Mistake("no action found; send SQL, undo or submit")
    # The message of a JSON action or of a tool call may itself be in a fence.
    return find_sql(text) if marked and text.startswith("```") else text


def tool_call_text(name: str, arguments: str) -> str:
    """A native tool call as the text of a reply, which is how traces and histories hold it."""
    try:
        parsed = json.loads(arguments or "{}")
    except (ValueError, RecursionError):
        return arguments
    if isinstance(parsed, dict) and isinstance(parsed.get("message"), str):
        return str(parsed["message"])
    if isinstance(parsed, dict) and "action_type" in parsed:
        return arguments
    return json.dumps({"name": name, "arguments": parsed}, ensure_ascii=False)


def split_thinking(reply: str) -> tuple[str, str]:
    """The reply's thinking and its answer. Thinking that is never closed holds no answer."""
    *closed, rest = re.split(rf"</{_THINKING}>", reply)
    answer, *unclosed = re.split(rf"<{_THINKING}>", rest)
    return re.sub(rf"<{_THINKING}>", "", "".join([*closed, *unclosed])).strip(), answer


def _places(reply: str, is_bare: Callable[[str], bool], blocks: bool = False) -> Iterator[str]:
    """Where an action may stand, in the rule's order. With `blocks`, it may go on for lines."""
    answer, whole = _answer(reply), reply.strip()
    if whole and is_bare(whole) and not _WRAPPER.search(_QUOTED.sub("", whole)):
        yield whole  # Its quoted values may look like any of the marks.
        return
    yield from _marked(answer, blocks)
    raw = answer.split("\n")
    lines = [_BULLET.sub("", line.strip()).strip("*") for line in raw]
    # A capital may only be the start of a sentence, so those lines come last.
    order = sorted(range(len(lines)), key=lambda number: lines[number][:2].istitle())
    for number in (number for number in order if not _is_sentence(lines[number])):
        if not blocks or _split(lines[number])[0] in _SQL_FORMS:
            yield lines[number]
        elif _starts_sql(raw[number]):
            start = number
            while start and raw[start - 1].lstrip().startswith("--"):
                start -= 1
            yield "\n".join(raw[start:])
    for line in reversed(lines):
        for match in reversed(list(_IN_SENTENCE.finditer(line[:2000]))):
            clause = re.split(r"[.,;!?] ", line[: match.start()])[-1]
            # One that opens a sentence which goes on is being spoken of.
            is_subject = not clause.strip() and re.match(r" \w", line[match.end() :])
            if not is_subject and not _NEGATION.search(clause):
                yield match[1] or match[2]


def _marked(answer: str, blocks: bool) -> list[str]:
    """The texts that the answer marks as actions, the last first: models correct themselves."""
    marks = [(start, end, _message(found)) for start, end, found in _objects(answer, "message")]
    marks += [(*fence.span(), fence[1]) for fence in _FENCE.finditer(answer)]
    marks = [mark for mark in marks if not mark[2].lstrip().startswith("{")]
    for label in list(_LABEL.finditer(answer))[-_MAX_TRIES:]:
        text = answer[label.end() :]
        marks.append((*label.span(), text if blocks else text.partition("\n")[0].strip("*` \r")))
    texts, reached = [], 0
    for start, end, text in sorted(marks):
        if start >= reached:  # A mark inside another is part of a value.
            texts.append(text)
            reached = end
    return texts[::-1]


def _objects(answer: str, key: str) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Each JSON object that holds `key` or is a tool call, with where it starts and ends."""
    decoder, position = json.JSONDecoder(strict=False), 0
    for _ in range(_MAX_TRIES):
        if not (start := _OBJECT_START.search(answer, position)):
            return
        position = start.end()
        try:
            candidate, end = decoder.raw_decode(answer, start.start())
        except (ValueError, RecursionError):
            continue
        if key in candidate or candidate.keys() == {"name", "arguments"}:
            yield start.start(), end, candidate
            position = end


def _arguments(call: dict[str, Any]) -> dict[str, Any]:
    """A tool call's arguments by name. They may come as JSON text, or inside one named `action`."""
    given = call["arguments"]
    if isinstance(given, str):
        with suppress(ValueError, RecursionError):
            given = json.loads(given)
    if not isinstance(given, dict):
        return {} if given in (None, "", []) else {"arguments": given}
    return given["action"] if isinstance(given.get("action"), dict) else given


def _action_text(arguments: dict[str, Any]) -> str | None:
    """The argument that is the whole action, if there is one."""
    given = map(arguments.get, _ACTION_PARAMETERS)
    return next((value for value in given if isinstance(value, str)), None)


def _message(candidate: dict[str, Any]) -> str:
    """The command in a JSON action, or in a tool call: `apply` with `{"n": 1}` is `apply 1`."""
    if "message" in candidate:
        return candidate["message"] if isinstance(candidate["message"], str) else ""
    arguments = _arguments(candidate)
    if (text := _action_text(arguments)) is not None:
        return text
    values = (json.dumps(value, ensure_ascii=False) for value in arguments.values())
    return " ".join([str(candidate["name"]), *values])


def _split(line: str) -> tuple[str, str]:
    verb, *rest = line.split(maxsplit=1) or [""]
    return verb.lower().rstrip(".!;"), "".join(rest).rstrip()


def _as_command(line: str, forms: Mapping[str, str]) -> str | None:
    verb, rest = _split(line)
    command = f"{verb} {rest}".rstrip()
    return command if verb in forms and _pattern(forms[verb]).fullmatch(command) else None


@cache
def _pattern(form: str) -> re.Pattern[str]:
    """A usage as a regular expression. From its first free text on, anything goes."""
    pattern, depth = "", 0
    for word in form.split():
        if word.startswith("["):
            pattern, depth = pattern + "(?:", depth + 1
        name = word.strip("[]")
        pattern += r"\s+" if pattern else ""
        if name in ("N", "ROW"):
            pattern += r"#?[0-9]{1,18}\.?"
        elif name.isupper():
            pattern += r"\S.*"
            break
        else:
            pattern += re.escape(name)
        if word.endswith("]"):
            pattern, depth = pattern + ")?", depth - 1
    return re.compile(pattern + ")?" * depth)


def _is_sentence(line: str) -> bool:
    ends = line.rstrip().endswith((".", ":", "!", "?")) and len(line.split()) > 2
    return line[:2].istitle() and (ends or "`" in line)


def _starts_sql(text: str) -> bool:
    match = _SQL_START.match(text)
    return match is not None and not _is_sentence(text[match.start(1) :].partition("\n")[0])


def _without_closing_prose(sql: str) -> str:
    """Drops the lines after a semicolon that go on in words, or with a second action."""
    for part in _SQL_PART.finditer(sql):
        if part[0] == ";" and (after := _WORD_BELOW.match(sql, part.end())):
            is_prose = after[1].istitle() and not _starts_sql(sql[part.end() :])
            if is_prose or after[1].lower() in _SQL_FORMS:
                return sql[: part.end()]
    return sql


def _answer(reply: str) -> str:
    """The reply's first tool call, or else all of it but its thinking."""
    if len(reply) > MAX_REPLY_CHARS:
        raise TooLong
    with suppress(ValueError, RecursionError):
        if isinstance(json.loads(reply), dict):
            return reply  # Its strings may hold any tag.
    _, answer = split_thinking(reply)
    _, called, call = answer.partition("<tool_call>")
    return call.partition("</tool_call>")[0] if called else answer
