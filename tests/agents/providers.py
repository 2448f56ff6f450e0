"""Strict stand-ins for providers: each gives the error that the real one gives for a request."""

import json

from tests.endpoint import Raw

CONTEXT_WORDS = 400


def _error(message, status=400, **fields):
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": None}
    return Raw(status, json.dumps({"error": error | fields}))


def _words(request):
    return sum(len(message["content"].split()) for message in request["messages"])


def _malformed(request):
    """A system message, then user and assistant in turn, and none of them blank."""
    roles = [message["role"] for message in request["messages"]]
    in_turn = roles == ["system", *["user", "assistant"] * (len(roles) // 2 - 1), "user"]
    return not in_turn or not all(message["content"].strip() for message in request["messages"])


def openai_reasoning(request):
    """It names one fault at a time."""
    if "max_tokens" in request:
        return _error(
            "Unsupported parameter: 'max_tokens' is not supported with this model. "
            "Use 'max_completion_tokens' instead.",
            param="max_tokens",
            code="unsupported_parameter",
        )
    if (temperature := request.get("temperature", 1)) > 2:
        message = "Invalid 'temperature': decimal above maximum value."
        return _error(message, param="temperature", code="decimal_above_max_value")
    if temperature != 1:
        return _error(
            f"Unsupported value: 'temperature' does not support {temperature} with this model. "
            "Only the default (1) value is supported.",
            param="temperature",
            code="unsupported_value",
        )
    if _words(request) > CONTEXT_WORDS:
        message = f"This model's maximum context length is {CONTEXT_WORDS} tokens."
        return _error(message, param="messages", code="context_length_exceeded")
    return None


def anthropic(request):
    """It ignores `seed` and unknown fields."""
    if request.get("temperature", 1) != 1:
        return _error("`temperature` is deprecated for this model.")
    if _malformed(request):
        return _error("messages: text content blocks must be non-empty")
    if _words(request) > CONTEXT_WORDS:
        return _error(f"prompt is too long: {_words(request)} tokens > {CONTEXT_WORDS} maximum")
    return None


def gemini(request):
    """Its errors come in a list, and name every unknown field at once."""
    known = {"model", "messages", "temperature", "max_tokens", "reasoning_effort"}
    faults = [
        f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.'
        for name in request.keys() - known
    ]
    if not faults and _words(request) > CONTEXT_WORDS:
        faults = ["The input token count exceeds the maximum number of tokens allowed."]
    error = {"code": 400, "message": "\n".join(faults), "status": "INVALID_ARGUMENT"}
    return Raw(400, json.dumps([{"error": error}])) if faults else None


def choice(finish_reason="stop", **message):
    found = {"finish_reason": finish_reason, **({"message": message} if message else {})}
    return Raw(200, json.dumps({"choices": [found]}))


AZURE_FILTER = _error("The response was filtered.", param="prompt", code="content_filter")
OPENAI_OUTPUT_LIMIT = _error(
    "Could not finish the message because max_tokens or model output limit was reached."
)
