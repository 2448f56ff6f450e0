"""A local language model as an agent, playing many episodes side by side."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import torch

from scrubgym.agents.base import Turn
from scrubgym.agents.conversation import Conversation, Reply
from scrubgym.agents.prefixes import PrefixTree, Row, node_bytes, reads_trees
from scrubgym.agents.tokens import ChatEncoder

_KEPT_BYTES = 2**29
_KEPT_REPLIES = 50_000
_NODES_PER_PASS = 1_000
_GUESSED_TOKENS = 4


def prompt_ids(tokenizer: Any, instructions: str, text: str) -> Row:
    return ChatEncoder(tokenizer).prompt(Conversation(instructions, text))


@dataclass
class _Draft:
    prompt: Row
    chance: random.Random
    tokens: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)


class LocalModel:
    """It remembers what it has computed: after a change to the weights, make a new one."""

    batch_size = 128

    def __init__(
        self, model: Any, tokenizer: Any, temperature: float = 0.0, max_tokens: int = 64
    ) -> None:
        self._model, self._tokenizer = model, tokenizer
        self._temperature, self._max_tokens = temperature, max_tokens
        ends = model.generation_config.eos_token_id
        self._ends = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {
            None
        }
        self._encoder = ChatEncoder(tokenizer)
        self._room = getattr(model.config, "max_position_embeddings", torch.inf) - max_tokens
        self._tree = PrefixTree(model, remember=True)
        self._replies: dict[tuple[Row, int], Reply] = {}
        self._sequels: dict[Row, Row] = {}

    def act(self, turns: Sequence[Turn]) -> list[Reply]:
        if len(self._replies) > _KEPT_REPLIES:
            self._replies.clear()
            self._sequels.clear()
        prompts = [self._prompt(turn.conversation) for turn in turns]
        keys = [
            (prompt, turn.seed if self._temperature else 0)
            for turn, (prompt, _) in zip(turns, prompts, strict=True)
        ]
        asked = [key for key in dict.fromkeys(keys) if key not in self._replies]
        drafts = {key: _Draft(key[0], random.Random(key[1])) for key in asked}
        self._write([draft for draft in drafts.values() if len(draft.prompt) <= self._room])
        self._replies |= {key: self._reply(draft) for key, draft in drafts.items()}
        return [
            replace(self._replies[key], omitted=omitted)
            for key, (_, omitted) in zip(keys, prompts, strict=True)
        ]

    def _prompt(self, conversation: Conversation) -> tuple[Row, int]:
        """The tokens, shortened to fit if that can be done, and how many steps they leave out."""
        prompt = self._encoder.prompt(conversation)
        if len(prompt) > self._room and (shorter := conversation.shortened()):
            return self._prompt(shorter)
        return prompt, conversation.omitted

    def _reply(self, draft: _Draft) -> Reply:
        if not draft.tokens:
            return Reply("", failure=f"the model has no room for {len(draft.prompt)} prompt tokens")
        text = self._tokenizer.decode(draft.tokens, skip_special_tokens=True)
        counts = len(draft.prompt), len(draft.tokens)
        reply = Reply(text, *counts, tuple(draft.tokens), tuple(draft.logprobs))
        if draft.tokens[-1] in self._ends:
            return reply
        return replace(reply, action="", partial=text, finish_reason="length")

    def _write(self, drafts: list[_Draft]) -> None:
        model = self._model
        half = model.dtype != torch.float32
        with torch.no_grad(), torch.autocast(model.device.type, model.dtype, enabled=half):
            if reads_trees(model):
                self._write_over_tree(drafts)
            elif drafts:
                self._write_by_generate(drafts)

    def _write_over_tree(self, drafts: list[_Draft]) -> None:
        """Takes as many prompts at a time as the kept keys and values have room for."""
        room = _KEPT_BYTES // node_bytes(self._model)
        for rows in list(PrefixTree(self._model).passes(sorted({d.prompt for d in drafts}), room)):
            if self._tree.size > room:
                self._tree = PrefixTree(self._model, remember=True)
            self._decode([draft for draft in drafts if rows[0] <= draft.prompt <= rows[-1]])

    def _decode(self, drafts: list[_Draft]) -> None:
        """Commands repeat, so a pass also tries the tokens that last followed a reply's opening.

        A guess changes no draw: it only has the next logits ready in case the draw agrees with it.
        """
        waiting = drafts
        while waiting := [draft for draft in waiting if not self._is_complete(draft)]:
            sharing: dict[tuple[Row, Row], list[_Draft]] = {}
            for draft in waiting:
                guess = self._sequels.get(tuple(draft.tokens), ())
                sharing.setdefault(((*draft.prompt, *draft.tokens), guess), []).append(draft)
            keys = iter(order := sorted(sharing))
            for rows in self._tree.passes([row + guess for row, guess in order], _NODES_PER_PASS):
                batch = list(islice(keys, len(rows)))
                logits, index = self._tree.logits(rows, [len(guess) + 1 for _, guess in batch])
                places = iter(index.tolist())
                for row, guess in batch:
                    agreeing = sharing[row, guess]
                    for expected, place in zip((*guess, None), places, strict=False):
                        if agreeing:
                            self._extend(agreeing, logits[place])
                        agreeing = [
                            draft
                            for draft in agreeing
                            if draft.tokens[-1] == expected and not self._is_complete(draft)
                        ]
        for reply in {tuple(draft.tokens[:-1]): None for draft in drafts}:
            for end in range(1, len(reply) + 1):
                self._sequels[reply[:end]] = reply[end : end + _GUESSED_TOKENS]

    def _write_by_generate(self, drafts: list[_Draft]) -> None:
        """For the architectures that the prefix tree does not cover."""

        def choose(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            chosen = torch.full_like(scores, -torch.inf)
            for row, draft in enumerate(drafts):
                if not self._is_complete(draft):
                    self._extend([draft], scores[row].float())
                chosen[row, draft.tokens[-1]] = 0.0
            return chosen

        prompts = {"input_ids": [list(draft.prompt) for draft in drafts]}
        self._model.generate(
            **self._tokenizer.pad(prompts, padding_side="left", return_tensors="pt").to(
                self._model.device
            ),
            logits_processor=[choose],
            max_new_tokens=self._max_tokens,
            do_sample=False,
            repetition_penalty=1.0,
            eos_token_id=sorted(self._ends),
            pad_token_id=self._tokenizer.pad_token_id,
        )

    def _is_complete(self, draft: _Draft) -> bool:
        return len(draft.tokens) >= self._max_tokens or not self._ends.isdisjoint(draft.tokens[-1:])

    def _extend(self, drafts: list[_Draft], logits: torch.Tensor) -> None:
        """Each draft draws from its own stream, so that its batch does not matter."""
        logprobs = (logits / (self._temperature or 1.0)).log_softmax(-1)
        if self._temperature:
            below = logprobs.exp().cumsum(-1, dtype=torch.float64)
            draws = below.new_tensor([draft.chance.random() for draft in drafts])
            tokens = torch.searchsorted(below, draws * below[-1]).tolist()
        else:
            tokens = [int(logits.argmax())] * len(drafts)
        for draft, token in zip(drafts, tokens, strict=True):
            draft.tokens.append(token)
            draft.logprobs.append(float(logprobs[token]))
