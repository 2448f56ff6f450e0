"""A transformer's forward pass over a prefix tree, so that no shared prefix is computed twice.

The prompts of one environment share their instructions, those of one episode their opening lines,
and the rollouts of one seed whole observations. Each distinct (prefix, token) is a node. The layers
see the new nodes as one unpadded sequence; attention gives each node its own ancestors.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from operator import eq
from typing import Any

import torch
from transformers import AttentionInterface

ATTENTION = "prefix_tree"
# These families pass keyword arguments down to attention, and mix positions nowhere else.
_FAMILIES = ("llama", "qwen2", "qwen3", "smollm3")
# Matrix kernels are compiled per shape on a CPU, so lengths are rounded up to a few shapes.
_ROUNDING = 8

Row = tuple[int, ...]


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

    def passes(self, rows: Sequence[Row], limit: int) -> Iterator[list[Row]]:
        """Sorted rows in runs of about `limit` new nodes, which bounds the memory of a pass."""
        run: list[Row] = []
        new = 0
        for row in rows:
            shared = sum(takewhile(bool, map(eq, row, run[-1] if run else ())))
            new += len(row) - max(shared, self._known(row))
            run.append(row)
            if new >= limit:
                yield run
                run, new = [], 0
        if run:
            yield run

    def logits(self, rows: Sequence[Row], last: Sequence[int]) -> tuple[Any, Any]:
        """The next-token logits after each of a row's `last` tokens, computed once per node.

        Returns them, and for each such token in row order the index of its logits.
        """
        first = self.size
        tokens: list[int] = []
        positions: list[int] = []
        branches: dict[int, list[list[int]]] = defaultdict(list)
        wanted: list[int] = []
        for row, count in zip(rows, last, strict=True):
            path = self._walk(row, first, len(row) - count)
            if new := self.size - first - len(tokens):
                tokens += row[-new:]
                positions += range(len(row) - new, len(row))
                branches[new].append(path)
            wanted += path[-count:]
        device = next(self._model.parameters()).device
        padding = [0] * (-len(tokens) % _ROUNDING)
        keep, index = (torch.tensor(wanted, device=device) - first).unique(return_inverse=True)
        output = self._model(
            input_ids=torch.tensor([tokens + padding], device=device),
            position_ids=torch.tensor([positions + padding], device=device),
            logits_to_keep=keep,
            use_cache=False,
            layout=_Layout.of(branches, first, len(padding), self._memory, device),
        )
        return output.logits[0].float(), index

    def _known(self, row: Row) -> int:
        node: int | None = -1
        for position, token in enumerate(row):
            if node is None or (node := self._nodes.get((node, token))) is None:
                return position
        return len(row)

    def _walk(self, row: Row, first: int, needed: int) -> list[int]:
        """The row's nodes. From `needed` on they are of this pass, since logits are not kept."""
        path, node = [], -1
        for position, token in enumerate(row):
            child = self._nodes.get((node, token))
            if child is None or (child < first and position >= needed):
                child = self._nodes[node, token] = self.size
                self.size += 1
            path.append(node := child)
        return path


@dataclass(frozen=True)
class _Layout:
    """Which nodes attend to which. Branches with as many new nodes form a batch with one mask."""

    queries: torch.Tensor
    keys: torch.Tensor
    masks: list[torch.Tensor]
    restore: torch.Tensor
    first: int
    memory: dict[int, torch.Tensor] | None

    @classmethod
    def of(
        cls,
        branches: dict[int, list[list[int]]],
        first: int,
        padding: int,
        memory: dict[int, torch.Tensor] | None,
        device: torch.device,
    ) -> "_Layout":
        queries: list[int] = []
        keys: list[int] = []
        masks = []
        for new, paths in branches.items():
            width = max(map(len, paths))
            width += -width % _ROUNDING
            for path in paths:
                queries += path[-new:]
                keys += path + [0] * (width - len(path))
            ends = torch.tensor([len(path) - new for path in paths])[:, None] + torch.arange(new)
            hidden = torch.arange(width) > ends[:, None, :, None]
            masks.append(torch.where(hidden, -torch.inf, 0.0).to(device, torch.bfloat16))
        order = torch.tensor(queries, device=device) - first
        restore = torch.nn.functional.pad(order.argsort(), (0, padding))
        return cls(order, torch.tensor(keys, device=device), masks, restore, first, memory)

    def remembered(self, layer: int, fresh: torch.Tensor) -> torch.Tensor:
        """The keys and values of every node of the tree."""
        if self.memory is None:
            return fresh
        end = self.first + len(fresh)
        store = self.memory.get(layer, fresh[:0])
        if len(store) < end:
            store, old = fresh.new_empty((2 * end, *fresh.shape[1:])), store
            store[: self.first] = old[: self.first]
            self.memory[layer] = store
        store[self.first : end] = fresh
        return store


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
    shapes = [(mask.shape[0], mask.shape[2], mask.shape[3]) for mask in layout.masks]
    fresh = torch.cat([key[0].to(value.dtype).transpose(0, 1), value[0].transpose(0, 1)], dim=1)
    pairs = layout.remembered(module.layer_idx, fresh).index_select(0, layout.keys)
    queries = (query[0] * scaling).to(value.dtype).transpose(0, 1).index_select(0, layout.queries)
    outputs = []
    for mask, asking, answering in zip(
        layout.masks,
        queries.split([rows * new for rows, new, _ in shapes]),
        pairs.split([rows * width for rows, _, width in shapes]),
        strict=True,
    ):
        # Written out, since the fused kernel's backward pass takes three times as long on a CPU.
        keys, values = answering.unflatten(0, (len(mask), -1)).transpose(1, 2).chunk(2, dim=1)
        heads = asking.unflatten(0, (len(mask), -1)).transpose(1, 2)
        scores = heads.reshape(*keys.shape[:2], -1, heads.shape[-1]) @ keys.mT
        weights = (scores.view(*heads.shape[:3], -1) + mask).softmax(-1).to(values.dtype)
        attended = (weights.view_as(scores) @ values).view(heads.shape)
        outputs.append(attended.transpose(1, 2).flatten(0, 1))
    return torch.cat(outputs).index_select(0, layout.restore)[None], None


AttentionInterface.register(ATTENTION, _attend)
