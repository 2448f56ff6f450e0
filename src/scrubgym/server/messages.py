"""Reading what a client sends, the same way over HTTP and over a WebSocket."""

import json
from typing import Any

from scrubgym.errors import ScrubgymError
from scrubgym.server.settings import MAX_MESSAGE_BYTES, MAX_NESTING

_TOO_DEEP = f"the JSON is nested deeper than the limit of {MAX_NESTING} levels"
_ENVELOPE = {"action", "metadata", "request_id", "timeout_s"}


def read_json(message: bytes) -> Any:
    if len(message) > MAX_MESSAGE_BYTES:
        raise ScrubgymError(f"the message is over the limit of {MAX_MESSAGE_BYTES:,} bytes")
    try:
        value = json.loads(message)
    except RecursionError:
        raise ScrubgymError(_TOO_DEEP) from None
    except ValueError as error:
        raise ScrubgymError(f"the message is not JSON: {error}") from None
    level = [value]
    for _ in range(MAX_NESTING + 1):
        nests = [node for node in level if isinstance(node, dict | list)]
        if not nests:
            return value
        level = [x for nest in nests for x in (nest.values() if isinstance(nest, dict) else nest)]
    raise ScrubgymError(_TOO_DEEP)


def bare_action(data: Any) -> Any:
    """The action out of `{"action": ...}`, less the `metadata` that OpenEnv's classes add."""
    if isinstance(data, dict) and "action" in data and data.keys() <= _ENVELOPE:
        data = data["action"]
    if isinstance(data, dict):
        return {name: value for name, value in data.items() if name != "metadata"}
    return data
