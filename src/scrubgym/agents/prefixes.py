"""A transformer's forward pass over a prefix tree, so that no shared prefix is computed twice.

The prompts of one environment share their instructions, those of one episode their opening lines,
and the rollouts of one seed whole observations. Each distinct (prefix, token) is a node. The layers
see the new nodes as one unpadded sequence; attention gives each node its own ancestors.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from operator import eq
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AttentionInterface

from scrubgym.agents.tokens import Tokens

ATTENTION = "prefix_tree"
# These families pass keyword arguments down to attention, and mix positions nowhere else.
_FAMILIES = ("llama", "qwen2", "qwen3", "smollm3")
# Half-precision kernels are compiled per shape on a CPU, so lengths are rounded up to a few.
_ROUNDING = 8
_QUERIES_PER_BLOCK = 128
# What attention costs on a CPU, in units of one query's score for one key.
_GATHER_COST, _BLOCK_COST = 3, 1_000

_Path = NDArray[np.int64]
"""The nodes from the root to one node. Their numbers rise."""


def supports(config: Any) -> bool:
    windowed = set(getattr(config, "layer_types", None) or ()) - {"full_attention"}
    return config.model_type in _FAMILIES and not windowed


def reads_trees(model: Any) -> bool:
    return bool(model.config._attn_implementation == ATTENTION)


def node_bytes(model: Any) -> int:
    """What one token's keys and values take, over all layers."""
    config = model.config
    width = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
    numbers = 2 * config.num_hidden_layers * config.num_key_value_heads * width
    return int(numbers * model.dtype.itemsize)


class PrefixTree:
    """With `remember`, keys and values outlive a pass; the weights must then stay as they are."""

    def __init__(self, model: Any, remember: bool = False) -> None:
        self._model = model
        self._nodes: dict[tuple[int, int], int] = {}
        self._memory: dict[int, torch.Tensor] | None = {} if remember else None
        self.size = 0

    def passes(self, rows: Sequence[Tokens], limit: int) -> Iterator[list[Tokens]]:
        """Sorted rows in runs of about `limit` new nodes, which bounds the memory of a pass."""
        run: list[Tokens] = []
        new = 0
        for row in rows:
            known = len(self._known(row))
            if run and len(row) - known > 1:
                known = max(known, sum(takewhile(bool, map(eq, row, run[-1]))))
            new += len(row) - known
            run.append(row)
            if new >= limit:
                yield run
                run, new = [], 0
        if run:
            yield run

    def logits(self, rows: Sequence[Tokens], last: Sequence[int]) -> tuple[Any, Any]:
        """The next-token logits after each of a row's `last` tokens, computed once per node.

        Returns them, and for each such token in row order the index of its logits. Rows that
        share a prefix are best given next to each other.
        """
        first = self.size
        tokens: list[int] = []
        positions: list[int] = []
        branches: list[tuple[_Path, int]] = []
        wanted: list[int] = []
        for row, count in zip(rows, last, strict=True):
            path = self._insert(row, first, len(row) - count)
            if new := self.size - first - len(tokens):
                tokens += row[-new:]
                positions += range(len(row) - new, len(row))
                branches.append((np.array(path), new))
            wanted += path[-count:]
        device = next(self._model.parameters()).device
        padding = [0] * (-len(tokens) % _ROUNDING)
        keep, index = (torch.tensor(wanted, device=device) - first).unique(return_inverse=True)
        blocks = [_Block.of(group, device) for group in _grouped(branches)]
        output = self._model(
            input_ids=torch.tensor([tokens + padding], device=device),
            position_ids=torch.tensor([positions + padding], device=device),
            logits_to_keep=keep,
            use_cache=False,
            layout=_Layout(blocks, first, self._memory),
        )
        return output.logits[0].float(), index

    def prune(self, rows: Iterable[Tokens]) -> None:
        """Forgets every node that is not a prefix of one of the rows."""
        kept = sorted({node for row in rows for node in self._known(row)})
        renamed = {old: new for new, old in enumerate(kept)} | {-1: -1}
        self._nodes = {
            (renamed[parent], token): renamed[child]
            for (parent, token), child in self._nodes.items()
            if child in renamed
        }
        self.size = len(kept)
        for store in (self._memory or {}).values():
            store[: self.size] = store[kept]

    def _known(self, row: Tokens) -> list[int]:
        """The nodes of the row's longest prefix in the tree."""
        path, node, find = [], -1, self._nodes.get
        for token in row:
            if (node := find((node, token), -1)) < 0:
                break
            path.append(node)
        return path

    def _insert(self, row: Tokens, first: int, needed: int) -> list[int]:
        """The row's nodes. From `needed` on they are of this pass, since logits are not kept."""
        path = self._known(row)
        if len(path) > needed and path[needed] < first:
            del path[needed:]
        for token in row[len(path) :]:
            self._nodes[path[-1] if path else -1, token] = self.size
            path.append(self.size)
            self.size += 1
        return path


def _grouped(branches: list[tuple[_Path, int]]) -> Iterator[list[tuple[_Path, int]]]:
    """Runs of paths, each with its number of new nodes, that are cheaper to attend to together.

    A run gathers the keys that its paths share only once, but scores every query against all of
    them. A long branch is cut up, which spares most of the scores that causality would mask.
    """
    run: list[tuple[_Path, int]] = []
    keys = queries = 0
    for whole, count in branches:
        for start in range(len(whole) - count, len(whole), _QUERIES_PER_BLOCK):
            path = whole[: start + _QUERIES_PER_BLOCK]
            new, previous = len(path) - start, run[-1][0][: len(path)] if run else path[:0]
            shared = int(np.count_nonzero(path[: len(previous)] == previous))
            wasted = queries * (len(path) - shared) + new * (keys - shared)
            if run and wasted > _BLOCK_COST + _GATHER_COST * shared:
                yield run
                run, keys, queries, shared = [], 0, 0, 0
            run.append((path, new))
            keys, queries = keys + len(path) - shared, queries + new
    yield run


@dataclass(frozen=True)
class _Block:
    """Consecutive new nodes: the nodes that any of them attends to, and a mask for each."""

    keys: torch.Tensor
    mask: torch.Tensor

    @classmethod
    def of(cls, branches: list[tuple[_Path, int]], device: torch.device) -> "_Block":
        keys = np.unique(np.concatenate([path for path, _ in branches]))
        visible = [np.isin(keys, path) & (keys <= path[-new:, None]) for path, new in branches]
        mask = np.where(np.concatenate(visible), np.float32(0), np.float32(-np.inf))
        return cls(torch.from_numpy(keys).to(device), torch.from_numpy(mask).to(device))


@dataclass(frozen=True)
class _Layout:
    """Which nodes attend to which in one pass, whose new nodes are numbered from `first`."""

    blocks: list[_Block]
    first: int
    memory: dict[int, torch.Tensor] | None

    def gather(self, layer: int, fresh: torch.Tensor) -> Iterable[torch.Tensor]:
        """Each block's keys and values, given those of the new nodes."""
        if self.memory is None:
            # At once, since the backward pass of each selection fills a whole tensor.
            keys = [block.keys for block in self.blocks]
            return fresh.index_select(0, torch.cat(keys)).split(list(map(len, keys)))  # type: ignore[no-any-return]
        end = self.first + len(fresh)
        store = self.memory.get(layer, fresh[:0])
        if len(store) < end:
            store, old = fresh.new_empty((end + end // 2, *fresh.shape[1:])), store
            store[: self.first] = old[: self.first]
            self.memory[layer] = store
        store[self.first : end] = fresh
        # One at a time, so that each is still in the processor's cache when it is used.
        return (store.index_select(0, block.keys) for block in self.blocks)


def _attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    layout: _Layout,
    scaling: float,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    fresh = torch.cat([key[0].to(value.dtype).transpose(0, 1), value[0].transpose(0, 1)], dim=1)
    sizes = [len(block.mask) for block in layout.blocks]
    scaled = query[0].float() * scaling
    *queries, padding = scaled.split([*sizes, len(fresh) - sum(sizes)], dim=1)
    gathered = layout.gather(module.layer_idx, fresh)
    outputs = []
    # In single precision, since the blocks' shapes vary. Written out, since the fused kernel's
    # backward pass takes three times as long on a CPU.
    with torch.autocast(query.device.type, enabled=False):
        for block, heads, pairs in zip(layout.blocks, queries, gathered, strict=True):
            keys, values = pairs.float().transpose(0, 1).chunk(2)
            scores = heads.reshape(len(keys), -1, heads.shape[-1]) @ keys.mT
            weights = (scores.view(*heads.shape[:2], -1) + block.mask).softmax(-1)
            outputs.append((weights.view_as(scores) @ values).view(heads.shape))
    return torch.cat([*outputs, padding], dim=1).transpose(0, 1)[None].to(value.dtype), None


AttentionInterface.register(ATTENTION, _attend)
