"""The model under training: a frozen base with a LoRA adapter, and its token probabilities."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model, set_peft_model_state_dict
from safetensors.torch import load_file
from transformers import set_seed

from scrubgym.agents.prefixes import PrefixTree
from scrubgym.agents.weights import load_base
from scrubgym.errors import ScrubgymError
from scrubgym.train.config import Model
from scrubgym.train.folder import atomic_folder

Snapshot = list[tuple[torch.Tensor, torch.Tensor]]
"""Each trained weight, with a copy of its values."""


def make_learner(name: str, settings: Model, seed: int) -> tuple[Any, Any]:
    """The model with a fresh adapter, and its tokenizer."""
    lora = {"r": settings.rank, "lora_alpha": 2 * settings.rank}
    if torch.cuda.is_available() and not settings.layers and find_spec("unsloth"):
        from unsloth import FastLanguageModel

        base, tokenizer = FastLanguageModel.from_pretrained(name, load_in_4bit=settings.four_bit)
        return FastLanguageModel.get_peft_model(base, random_state=seed, **lora), tokenizer
    base, tokenizer = load_base(name, settings.four_bit)
    depth = base.config.num_hidden_layers
    if not all(0 <= start < end <= depth for start, end in settings.layers):
        raise ScrubgymError(f"model.layers must be ranges within the {depth} layers of {name}")
    set_seed(seed)
    config = LoraConfig(
        task_type="CAUSAL_LM",
        target_modules="all-linear",
        layer_replication=list(settings.layers) or None,
        **lora,
    )
    return get_peft_model(base, config), tokenizer


def load_adapter(model: Any, folder: Path) -> None:
    set_peft_model_state_dict(model, load_file(folder / "adapter_model.safetensors"))


def save_adapter(model: Any, folder: Path) -> None:
    with atomic_folder(folder) as draft:
        model.save_pretrained(draft, save_embedding_layers=False)
        (draft / "README.md").unlink(missing_ok=True)  # PEFT's blank model card.


def snapshot(model: Any) -> Snapshot:
    return [(weight, weight.data.clone()) for weight in model.parameters() if weight.requires_grad]


@contextmanager
def swapped_in(weights: Snapshot) -> Iterator[None]:
    """For the length of the block, the adapter is what it was at the snapshot."""
    current = [weight.data for weight, _ in weights]
    for weight, earlier in weights:
        weight.data = earlier
    try:
        yield
    finally:
        for (weight, _), data in zip(weights, current, strict=True):
            weight.data = data


def completion_logprobs(
    model: Any, ids: torch.Tensor, present: torch.Tensor, scored: torch.Tensor, temperature: float
) -> tuple[torch.Tensor, torch.Tensor]:
    """The log-probability and entropy at each `scored` token, which must end its row; else 0."""
    rows = [tuple(row[mask].tolist()[:-1]) for row, mask in zip(ids, present, strict=True)]
    logits, index = PrefixTree(model).logits(rows, scored.sum(dim=1).tolist())
    logprobs = (logits / temperature).log_softmax(-1)
    entropy = -(logprobs.exp() * logprobs).sum(-1)
    blank = torch.zeros_like(ids, dtype=logprobs.dtype)
    chosen = logprobs[index, ids[scored]]
    return blank.masked_scatter(scored, chosen), blank.masked_scatter(scored, entropy[index])
