"""A conversation as token ids, the same for sampling and for training."""

from typing import Any

from jinja2 import TemplateError

from scrubgym.agents.conversation import ChatMessage, Conversation, Reply

Tokens = tuple[int, ...]

_MARK = "scrubgym0marker"


class ChatEncoder:
    """Applies a tokenizer's chat template one message at a time.

    An earlier reply stays the very tokens that were sampled, where its text might tokenize
    otherwise. So each prompt of an episode extends the last, unless steps were left out.
    """

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        added = [str(token) for token in tokenizer.added_tokens_decoder.values() if token.special]
        self._specials = sorted({*tokenizer.all_special_tokens, *added})
        try:
            self._has_system_role = _MARK in self._render(("system", _MARK), ("user", "Hello."))
        except TemplateError:
            self._has_system_role = False

    def prompt(self, conversation: Conversation) -> Tokens:
        """The tokens after which the model writes its next reply."""
        return tuple(token for tokens, _ in self._segments(conversation) for token in tokens)

    def reply(self, reply: Reply) -> Tokens:
        """The tokens that were sampled or, for an agent with none, its text and an end of turn."""
        if reply.token_ids is not None:
            return reply.token_ids
        return (*self._encode(self._escape(reply.text)), self._tokenizer.eos_token_id)

    def sequence(self, conversation: Conversation, reply: Reply) -> tuple[Tokens, list[bool]]:
        """The prompt and the reply to it, and for each token whether the agent wrote it."""
        segments = [*self._segments(conversation), (self.reply(reply), True)]
        ids = tuple(token for tokens, _ in segments for token in tokens)
        return ids, [written for tokens, written in segments for _ in tokens]

    def _segments(self, conversation: Conversation) -> list[tuple[Tokens, bool]]:
        opening, later = conversation.parts()
        instructions, opening = conversation.instructions, self._escape(opening)
        if self._has_system_role:
            first = self._render(("system", instructions), ("user", opening))
        else:
            first = self._render(("user", f"{instructions}\n\n{opening}"))
        segments = [(self._encode(first), False)]
        for reply, text in later:
            written = self.reply(reply)
            segments += [(written, True), (self._after(written, text), False)]
        return segments

    def _after(self, written: Tokens, text: str) -> Tokens:
        """What the template puts between a reply and the next, around the user's `text`."""
        chat = self._render(("user", "Hello."), ("assistant", _MARK), ("user", self._escape(text)))
        tokens = self._encode(chat.partition(_MARK)[2])
        # The template ends the reply's turn, perhaps after a space. A whole reply has done so.
        if written[-1] in tokens[:2] and self._tokenizer.decode(written[-1]) in self._specials:
            return tokens[tokens.index(written[-1]) + 1 :]
        return tokens

    def _render(self, *messages: tuple[str, str]) -> str:
        chat: list[ChatMessage] = [{"role": role, "content": content} for role, content in messages]
        return str(
            self._tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
        )

    def _encode(self, text: str) -> Tokens:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def _escape(self, text: str) -> str:
        """Breaks up special tokens, since a cell must not be able to end the user's turn."""
        for special in self._specials:
            text = text.replace(special, f"{special[0]} {special[1:]}")
        return text
