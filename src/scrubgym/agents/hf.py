"""A local language model as an agent, playing many episodes side by side."""

import random
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import torch

from scrubgym.agents.base import Turn
from scrubgym.agents.conversation import Conversation, Reply
from scrubgym.agents.prefixes import PrefixTree, node_bytes, reads_trees
from scrubgym.agents.tokens import ChatEncoder, Tokens

MAX_TOKENS = 256
"""The default limit of a reply."""

_MAX_BATCH = 128
_CACHE_BYTES = 2**31
_TOKENS_PER_EPISODE = 1_024
"""What a short conversation adds to the cache, which decides how many are played at once."""
_KEPT_REPLIES = 20_000
_NODES_PER_PASS = 1_000
_TOKENS_PER_GENERATE = 16_384
_DRAFT_TOKENS = 4


def prompt_ids(tokenizer: Any, instructions: str, text: str) -> Tokens:
    return ChatEncoder(tokenizer).prompt(Conversation(instructions, text))


@dataclass
class _Sample:
    """A reply as it is being written."""

    prompt: Tokens
    rng: random.Random
    tokens: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)


class LocalModel:
    """Samples from a Transformers model: by `generate`, or over a prefix tree if it has one.

    It remembers what it has computed, so after a change to the weights, make a new one. Threads
    may share it, and then take turns.
    """

    def __init__(
        self, model: Any, tokenizer: Any, temperature: float = 0.0, max_tokens: int = MAX_TOKENS
    ) -> None:
        self._model, self._tokenizer, self._encoder = model, tokenizer, ChatEncoder(tokenizer)
        self._temperature, self._max_tokens = temperature, max_tokens
        ends = model.generation_config.eos_token_id
        ends = [tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])]
        self._ends = {token for token in ends if token is not None}
        context = getattr(model.config.get_text_config(), "max_position_embeddings", torch.inf)
        self._longest_prompt = context - max_tokens
        self._replies: dict[tuple[Tokens, int], Reply] = {}
        self._lock = threading.Lock()
        self._tree = PrefixTree(model, remember=True)
        self._drafts: dict[Tokens, Tokens] = {}
        self.batch_size = _MAX_BATCH
        if reads_trees(model):
            self._capacity = _CACHE_BYTES // node_bytes(model)
            self.batch_size = min(max(self._capacity // _TOKENS_PER_EPISODE, 1), _MAX_BATCH)

    def act(self, turns: Sequence[Turn]) -> list[Reply]:
        with self._lock:
            if len(self._replies) > _KEPT_REPLIES:
                self._replies.clear()
                self._drafts.clear()
            prompts = [self._prompt(turn.conversation) for turn in turns]
            keys = [
                (prompt, turn.seed if self._temperature else 0)
                for turn, (prompt, _) in zip(turns, prompts, strict=True)
            ]
            asked = [key for key in dict.fromkeys(keys) if key not in self._replies]
            samples = {key: _Sample(key[0], random.Random(key[1])) for key in asked}
            self._write([s for s in samples.values() if len(s.prompt) <= self._longest_prompt])
            self._replies |= {key: self._reply(sample) for key, sample in samples.items()}
            return [
                replace(self._replies[key], omitted=omitted)
                for key, (_, omitted) in zip(keys, prompts, strict=True)
            ]

    def _prompt(self, conversation: Conversation) -> tuple[Tokens, int]:
        """The tokens, shortened to fit if that can be done, and how many steps they leave out."""
        prompt = self._encoder.prompt(conversation)
        if len(prompt) > self._longest_prompt and (shorter := conversation.shortened()):
            return self._prompt(shorter)
        return prompt, conversation.omitted

    def _reply(self, sample: _Sample) -> Reply:
        if not sample.tokens:
            need = f"{len(sample.prompt)} prompt tokens and a reply of {self._max_tokens}"
            return Reply("", failure=f"the model has no room for {need}")
        text = self._tokenizer.decode(sample.tokens, skip_special_tokens=True)
        counts = len(sample.prompt), len(sample.tokens)
        reply = Reply(text, *counts, tuple(sample.tokens), tuple(sample.logprobs))
        if sample.tokens[-1] in self._ends:
            return reply
        return replace(reply, action="", partial=text, finish_reason="length")

    def _write(self, samples: list[_Sample]) -> None:
        model = self._model
        half = model.dtype != torch.float32
        with torch.no_grad(), torch.autocast(model.device.type, model.dtype, enabled=half):
            if reads_trees(model):
                self._write_over_tree(samples)
            else:
                for batch in self._batches(samples):
                    self._write_by_generate(batch)

    def _batches(self, samples: list[_Sample]) -> Iterator[list[_Sample]]:
        """Prompts of like length, few enough at a time to bound the memory."""
        waiting = sorted(samples, key=lambda sample: -len(sample.prompt))
        while waiting:
            count = max(_TOKENS_PER_GENERATE // (len(waiting[0].prompt) + self._max_tokens), 1)
            yield waiting[:count]
            waiting = waiting[count:]

    def _write_by_generate(self, samples: list[_Sample]) -> None:
        def choose(_: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            chosen = torch.full_like(scores, -torch.inf)
            for row, sample in enumerate(samples):
                if not self._is_complete(sample):
                    self._extend([sample], scores[row].float())
                chosen[row, sample.tokens[-1]] = 0.0
            return chosen

        prompts = {"input_ids": [list(sample.prompt) for sample in samples]}
        padded = self._tokenizer.pad(prompts, padding_side="left", return_tensors="pt")
        self._model.generate(
            **padded.to(self._model.device),
            logits_processor=[choose],
            max_new_tokens=self._max_tokens,
            do_sample=False,
            repetition_penalty=1.0,
            use_cache=True,
            eos_token_id=sorted(self._ends),
            pad_token_id=self._tokenizer.pad_token_id,
        )

    def _write_over_tree(self, samples: list[_Sample]) -> None:
        """Takes as many prompts at a time as the cache of keys and values has room for.

        Once half full, the cache keeps only what these prompts need, such as their earlier turns.
        """
        prompts = sorted({sample.prompt for sample in samples})
        for rows in list(PrefixTree(self._model).passes(prompts, self._capacity)):
            if self._tree.size > self._capacity // 2:
                self._tree.prune(rows)
            self._decode([sample for sample in samples if rows[0] <= sample.prompt <= rows[-1]])

    def _decode(self, samples: list[_Sample]) -> None:
        """Speculative decoding, with the tokens that last followed a reply's opening as the draft.

        A draft changes no draw: it only has the next logits ready in case the draw agrees with it.
        """
        waiting = samples
        while waiting := [sample for sample in waiting if not self._is_complete(sample)]:
            sharing: dict[tuple[Tokens, Tokens], list[_Sample]] = {}
            for sample in waiting:
                draft = self._drafts.get(tuple(sample.tokens), ())
                sharing.setdefault(((*sample.prompt, *sample.tokens), draft), []).append(sample)
            keys = iter(order := sorted(sharing))
            for rows in self._tree.passes([row + draft for row, draft in order], _NODES_PER_PASS):
                batch = list(islice(keys, len(rows)))
                logits, index = self._tree.logits(rows, [len(draft) + 1 for _, draft in batch])
                places = iter(index.tolist())
                for row, draft in batch:
                    agreeing = sharing[row, draft]
                    for expected, place in zip((*draft, None), places, strict=False):
                        if agreeing:
                            self._extend(agreeing, logits[place])
                        agreeing = [
                            sample
                            for sample in agreeing
                            if sample.tokens[-1] == expected and not self._is_complete(sample)
                        ]
        for reply in {tuple(sample.tokens[:-1]): None for sample in samples}:
            for end in range(1, len(reply) + 1):
                self._drafts[reply[:end]] = reply[end : end + _DRAFT_TOKENS]

    def _is_complete(self, sample: _Sample) -> bool:
        ended = not self._ends.isdisjoint(sample.tokens[-1:])
        return ended or len(sample.tokens) >= self._max_tokens

    def _extend(self, samples: list[_Sample], logits: torch.Tensor) -> None:
        """Each sample draws from its own stream, so that its batch does not matter."""
        logprobs = (logits / (self._temperature or 1.0)).log_softmax(-1)
        if self._temperature:
            below = logprobs.exp().cumsum(-1, dtype=torch.float64)
            draws = below.new_tensor([sample.rng.random() for sample in samples])
            tokens = torch.searchsorted(below, draws * below[-1]).tolist()
        else:
            tokens = [int(logits.argmax())] * len(samples)
        for sample, token in zip(samples, tokens, strict=True):
            sample.tokens.append(token)
            sample.logprobs.append(float(logprobs[token]))
