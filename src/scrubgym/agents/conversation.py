"""The message list of an episode, which agents, traces, the chat export and training share."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from scrubgym.actions import Action, as_json

ChatMessage = dict[str, str]
FinishReason = Literal["length", "content_filter", "refusal"]
"""Why a reply is incomplete: it was cut off, the provider filtered it, or the model refused."""

INCOMPLETE: Mapping[FinishReason, str] = {
    "length": "cut off at the length limit",
    "content_filter": "stopped by the provider's filter",
    "refusal": "refused by the model",
}


@dataclass(frozen=True)
class Reply:
    """An agent's answer to one turn. For a model, `action` is its raw text."""

    action: Action
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    token_ids: tuple[int, ...] | None = None
    logprobs: tuple[float, ...] | None = None
    failure: str | None = None
    """Set when the agent could not answer at all. The episode is then errored, not scored."""
    reasoning: str | None = None
    """The model's reasoning, where the endpoint sends it apart from the text."""
    finish_reason: FinishReason | None = None
    """Set on an incomplete reply, whose `action` is empty: half a statement could do harm."""
    partial: str | None = None
    """The text of an incomplete reply."""
    omitted: int = 0
    """How many earlier steps were left out of the prompt, to fit the model's context."""
    request: Mapping[str, Any] | None = None
    """The fields of the request that an endpoint answered, but for the messages."""

    @property
    def text(self) -> str:
        """What the agent said, as the content of an assistant message."""
        if isinstance(self.action, str):
            return self.partial or self.action
        return json.dumps(as_json(self.action))


@dataclass(frozen=True)
class Exchange:
    """One earlier step: the text that the agent was shown, and its reply."""

    text: str
    reply: Reply


@dataclass(frozen=True)
class Conversation:
    """The prompt of one step: the instructions, the earlier steps and the latest observation."""

    instructions: str
    text: str
    history: tuple[Exchange, ...] = ()
    omitted: int = 0
    """How many of the oldest replies are left out, each with the observation that followed it."""

    def messages(self) -> list[ChatMessage]:
        """A system message, then user and assistant in turn, ending with the user."""
        opening, later = self.parts()
        messages = [_message("system", self.instructions), _message("user", opening)]
        for reply, text in later:
            # Providers refuse a message with no content.
            said = reply.text if reply.text.strip() else "(no reply)"
            messages += [_message("assistant", said), _message("user", text)]
        return messages

    def parts(self) -> tuple[str, list[tuple[Reply, str]]]:
        """The first user message, then each reply that is kept with the user message after it."""
        opening, *following = [*(exchange.text for exchange in self.history), self.text]
        later = []
        for exchange, text in zip(self.history, following, strict=True):
            if reason := exchange.reply.finish_reason:
                text = f"[Your reply was {INCOMPLETE[reason]}, and was not carried out.]\n{text}"
            later.append((exchange.reply, text))
        if not self.omitted:
            return opening, later
        if self.omitted == len(later):
            return f"[Earlier steps left out to save room: {self.omitted}.]\n{later[-1][1]}", []
        note = f"[Steps left out after this to save room: {self.omitted}.]"
        return f"{opening}\n{note}", later[self.omitted :]

    def shortened(self) -> Self | None:
        """The same less the older half of its remaining steps, or None if none remains.

        The first observation goes last. Dropping many steps at once keeps the next few prompts
        extensions of this one, which a cache of keys and values needs.
        """
        remaining = len(self.history) - self.omitted
        if not remaining:
            return None
        return replace(self, omitted=self.omitted + max(remaining // 2, 1))


def _message(role: str, content: str) -> ChatMessage:
    return {"role": role, "content": content}


def describe_incomplete(counts: Mapping[FinishReason, int]) -> str:
    """A line for a person on the replies that were incomplete, from their counts by reason."""
    parts = [
        f"{counts[reason]} {words}" for reason, words in INCOMPLETE.items() if reason in counts
    ]
    hint = " Raise the limit with --max-tokens or API_MAX_TOKENS." if "length" in counts else ""
    return f"Replies that cost a step and were not carried out: {', '.join(parts)}.{hint}"
