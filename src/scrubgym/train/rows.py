"""Training rows: token sequences in which only the model's own replies count."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from scrubgym.agents.prefixes import PrefixTree
from scrubgym.agents.tokens import Tokens


@dataclass(frozen=True)
class TrainingRow:
    ids: Tokens
    weights: list[float]
    """For each token, the weight of the reply that it belongs to. It is 0 for all other tokens."""

    @property
    def start(self) -> int:
        """The position of the first token that counts."""
        return next((at for at, weight in enumerate(self.weights) if weight), len(self.ids) - 1)

    def aligned(self, replies: Mapping[Tokens, Sequence[float]]) -> list[float]:
        """A figure for each token, from those of replies by the sequence that each one ends."""
        figures = [0.0] * len(self.ids)
        for start, end in _spans([weight != 0 for weight in self.weights]):
            figures[start:end] = replies.get(self.ids[:end], figures[start:end])
        return figures


def pack(replies: Iterable[tuple[Tokens, Tokens, float]]) -> list[TrainingRow]:
    """Rows in sorted order, from each reply's prompt, tokens and weight.

    A reply that the prompt of another one holds shares that one's row, so a conversation is one
    row. Every reply counts once, after exactly the prompt that it was written for.
    """
    rows: list[TrainingRow] = []
    for prompt, tokens, weight in sorted(replies, key=lambda r: r[0] + r[1], reverse=True):
        ids, span = prompt + tokens, slice(len(prompt), len(prompt) + len(tokens))
        if not rows or rows[-1].ids[: len(ids)] != ids or any(rows[-1].weights[span]):
            rows.append(TrainingRow(ids, [0.0] * len(ids)))
        rows[-1].weights[span] = [weight] * len(tokens)
    return rows[::-1]


def tree_logprobs(
    model: Any, ids: torch.Tensor, present: torch.Tensor, scored: torch.Tensor, temperature: float
) -> torch.Tensor:
    """The log-probability of each `scored` token of a padded batch, and 0 elsewhere.

    It is computed over the batch's prefix tree, with no padding and no logits for other tokens.
    """
    prefixes, lengths = [], []
    for row, mask, counted in zip(ids, present, scored, strict=True):
        tokens = row[mask].tolist()
        for start, end in _spans(counted[mask].tolist()):
            prefixes.append(tuple(tokens[: end - 1]))
            lengths.append(end - start)
    logits, index = PrefixTree(model).logits(prefixes, lengths)
    if temperature != 1:
        logits = logits / temperature
    chosen = logits.log_softmax(-1)[index, ids[scored]]
    return torch.zeros_like(ids, dtype=chosen.dtype).masked_scatter(scored, chosen)


def _spans(flags: Sequence[bool]) -> list[tuple[int, int]]:
    """The start and end of each run of true flags."""
    padded = [False, *flags, False]
    edges = [at for at in range(len(flags) + 1) if padded[at] != padded[at + 1]]
    return list(zip(edges[::2], edges[1::2], strict=True))
