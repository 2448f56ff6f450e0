"""Reading a chat completions endpoint's answers and errors, as different providers word them."""

import json
import re
from collections.abc import Iterable

from pydantic import BaseModel, Field

from scrubgym.actions import tool_call_text
from scrubgym.agents.conversation import FinishReason, Reply

_FINISH_REASONS: dict[FinishReason, str] = {
    "length": "length|max_tokens|context_window",
    # Gemini gives its own reason after `content_filter:`, or in its place.
    "content_filter": "content_filter|safety|recitation|blocklist|prohibited_content|spii",
    "refusal": "refusal",
}
_OVERFLOW = re.compile(
    r"context[ _](length|size|window|limit)"  # OpenAI, vLLM, llama.cpp, Anthropic
    r"|prompt is too long|request_too_large"  # Anthropic
    r"|input token count"  # Gemini
    r"|`inputs` (tokens|must have less)",  # Text Generation Inference
    re.IGNORECASE,
)
_OUT_OF_RANGE = re.compile(r"maximum|minimum|range|between|too large|(less|greater) than")


class _Part(BaseModel):
    text: str = ""
    thinking: "str | list[_Part]" = ""


class _Function(BaseModel):
    name: str
    arguments: str | dict[str, object] | None = None


class _ToolCall(BaseModel):
    function: _Function


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: object = None
    reasoning_content: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    """Gemini leaves it out of a filtered answer."""
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None


class _Completion(BaseModel):
    """The library checks nothing of an answer, and a wrong address answers with anything."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def read_reply(body: bytes) -> Reply:
    """The reply in a chat completion. Raises `ValidationError` if the body is something else."""
    completion = _Completion.model_validate_json(body)
    choice, usage = completion.choices[0], completion.usage or _Usage()
    message, stated = choice.message or _Message(), (choice.finish_reason or "").lower()
    if stated == "error" or not (stated or choice.message):
        return Reply("", failure="the endpoint failed while the model was answering")
    text = _text(message.content)
    thoughts = [message.reasoning_content or message.reasoning]
    if isinstance(message.content, list):
        thoughts += [_text(part.thinking) for part in message.content]
    if message.tool_calls:
        thoughts.append(text)
        call = message.tool_calls[0].function
        arguments = call.arguments
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments or {})
        text = tool_call_text(call.name, arguments)
    reasoning = "\n".join(part for part in thoughts if part and isinstance(part, str)) or None
    written = usage.completion_tokens
    if usage.total_tokens and usage.prompt_tokens:  # Some count thinking in the total alone.
        written = max(written or 0, usage.total_tokens - usage.prompt_tokens)
    if reason := _finish_reason("refusal" if message.refusal else stated):
        partial = message.refusal or text
        return Reply(
            "",
            usage.prompt_tokens,
            written,
            reasoning=reasoning,
            finish_reason=reason,
            partial=partial,
        )
    return Reply(text, usage.prompt_tokens, written, reasoning=reasoning)


def error_message(body: object) -> str:
    """The reason in an error's body, which Gemini wraps in a list."""
    if isinstance(body, list) and body:
        return error_message(body[0])
    if isinstance(body, dict) and (inner := body.get("message") or body.get("error")):
        return error_message(inner)
    return str(body or "")


def incomplete_by_error(body: object) -> FinishReason | None:
    """The reason, where OpenAI or Azure answers with an error in place of an incomplete reply."""
    if isinstance(body, dict) and body.get("code") in ("content_filter", "invalid_prompt"):
        return "content_filter"
    return "length" if "output limit was reached" in error_message(body) else None


def is_overflow(body: object) -> bool:
    """Whether an error says that the messages do not fit the model's context."""
    return bool(_OVERFLOW.search(str(body)))


def refused_parameters(body: object, sent: Iterable[str]) -> set[str]:
    """Those of the sent parameters that an error names. A value out of range is no refusal."""
    message = error_message(body)
    if isinstance(body, dict) and isinstance(body.get("param"), str):
        message += f" {body['param']}"
    if _OUT_OF_RANGE.search(message):
        return set()
    return {name for name in sent if re.search(rf"\b{name}\b", message, re.IGNORECASE)}


def _finish_reason(stated: str) -> FinishReason | None:
    return next((name for name, words in _FINISH_REASONS.items() if re.search(words, stated)), None)


def _text(content: str | list[_Part] | None) -> str:
    if isinstance(content, list):
        return "".join(part.text for part in content)
    return content or ""
