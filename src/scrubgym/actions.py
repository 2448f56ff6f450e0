"""Finding the action in a model's reply: after its thinking, in a code fence, or among prose."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from scrubgym.errors import Mistake

Action = str | Mapping[str, Any] | BaseModel

MAX_REPLY_CHARS = 100_000
_MAX_OBJECT_TRIES = 200
_OBJECT_START = re.compile(r'\{\s*"')
_BULLET = re.compile(r"^(?:[-*>$]|\d+[.)])\s+")
_LABEL = re.compile(r"(?:action|command)\**:\**\s*", re.IGNORECASE)
_INLINE_CODE = re.compile(r"`([^`\n]+)`")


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
    """The last JSON object in the reply that holds `key`; models correct themselves as they go."""
    answer, decoder = _answer(reply), json.JSONDecoder()
    found, position = None, 0
    for _ in range(_MAX_OBJECT_TRIES):
        if not (start := _OBJECT_START.search(answer, position)):
            break
        position = start.end()
        try:
            candidate, end = decoder.raw_decode(answer, start.start())
        except (ValueError, RecursionError):
            continue
        if key in candidate:
            found, position = candidate, end
    return found


def find_command(reply: str, verbs: Collection[str]) -> str:
    """The command line in the reply, with its verb in lower case."""
    for candidate in _command_candidates(reply, verbs):
        verb, *rest = candidate.split(maxsplit=1) or [""]
        if (verb := verb.lower().rstrip(".!")) in verbs:
            return " ".join([verb, *rest]).rstrip()
    raise Mistake(f"no command found; use one of: {', '.join(verbs)}")


def _command_candidates(reply: str, verbs: Collection[str]) -> Iterator[str]:
    """Places where a command may stand, the most deliberate first."""
    answer, bare = _answer(reply), reply.strip()
    if "\n" not in bare and bare.partition(" ")[0] in verbs and not _ends_thinking(bare):
        yield bare  # Its arguments may look like any of the wrappers below.
    wrapped = find_object(answer, "message")
    if wrapped and isinstance(wrapped["message"], str):
        yield wrapped["message"]
    for fenced in reversed(answer.split("```")[1::2]):
        yield from fenced.splitlines()
    lines = [_BULLET.sub("", line.strip()).strip("*") for line in answer.splitlines()]
    yield from (line[label.end() :] for line in lines if (label := _LABEL.match(line)))
    # A capital may only be the start of a sentence, so those lines come last.
    yield from (line for line in lines if line[:1].islower())
    yield from reversed(_INLINE_CODE.findall(answer))
    yield from (line.rpartition(": ")[2] for line in reversed(lines) if ": " in line)
    yield from lines


def _ends_thinking(line: str) -> bool:
    return "</think" in line and '"' not in line


def _answer(reply: str) -> str:
    """The reply less its thinking. Thinking that was cut off holds no answer."""
    if len(reply) > MAX_REPLY_CHARS:
        raise TooLong
    return re.split(r"<think(?:ing)?>", re.split(r"</think(?:ing)?>", reply)[-1])[0]
