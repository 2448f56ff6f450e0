"""The model under training: a frozen base with a LoRA adapter."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict
from safetensors import SafetensorError
from safetensors.torch import load_file
from transformers import set_seed

from scrubgym.agents.weights import load_base
from scrubgym.errors import ScrubgymError
from scrubgym.train.config import ModelSettings
from scrubgym.train.folder import atomic_folder

Snapshot = list[tuple[torch.Tensor, torch.Tensor]]
"""Each trained weight, with a copy of its values."""


def make_learner(name: str, settings: ModelSettings, seed: int) -> tuple[Any, Any]:
    """The model with a fresh adapter, or with the one that it goes on from, and its tokenizer."""
    base, tokenizer = load_base(name, settings.four_bit, settings.prefix_tree)
    depth = base.config.num_hidden_layers
    if not all(0 <= start < end <= depth for start, end in settings.layers):
        raise ScrubgymError(f"model.layers must be ranges within the {depth} layers of {name}")
    kept = sum(end - start for start, end in settings.layers) or depth
    if settings.frozen_layers >= kept:
        raise ScrubgymError(f"model.frozen_layers leaves none of the {kept} layers to train")
    frozen = "|".join(map(str, range(settings.frozen_layers)))
    set_seed(seed)
    config = LoraConfig(
        task_type="CAUSAL_LM",
        r=settings.rank,
        lora_alpha=2 * settings.rank,
        target_modules="all-linear",
        exclude_modules=rf"\D*\.({frozen})\..*" if frozen else None,
        layer_replication=list(settings.layers) or None,
    )
    model = get_peft_model(base, config)
    if settings.adapter is not None:
        load_adapter(model, settings.adapter)
    return model, tokenizer


def load_adapter(model: Any, folder: Path) -> None:
    """Raises if the folder's adapter is for other layers, or of another rank."""
    try:
        weights = load_file(folder / "adapter_model.safetensors")
        theirs: Any = LoraConfig.from_pretrained(str(folder))
    except (OSError, ValueError, SafetensorError) as error:
        raise ScrubgymError(f"{folder} holds no adapter that can be read: {error}") from None
    ours = get_peft_model_state_dict(model, save_embedding_layers=False)
    if _layout(theirs, weights) != _layout(model.active_peft_config, ours):
        raise ScrubgymError(
            f"the adapter in {folder} does not fit: give model.name, layers, frozen_layers and "
            "rank the values in the config.toml that it was trained with"
        )
    set_peft_model_state_dict(model, weights)


def _layout(config: LoraConfig, weights: dict[str, torch.Tensor]) -> tuple[object, ...]:
    layers = [tuple(kept) for kept in config.layer_replication or ()]
    return layers, config.lora_alpha, {name: weight.shape for name, weight in weights.items()}


def save_adapter(model: Any, tokenizer: Any, folder: Path) -> None:
    """Writes a folder that plain PEFT and Transformers load, tokenizer and all."""
    with atomic_folder(folder) as draft:
        model.save_pretrained(draft, save_embedding_layers=False)
        tokenizer.save_pretrained(draft)
        (draft / "README.md").unlink(missing_ok=True)  # PEFT's blank model card.


def snapshot(model: Any) -> Snapshot:
    return [(weight, weight.data.clone()) for weight in model.parameters() if weight.requires_grad]


def restore(weights: Snapshot) -> None:
    """Gives each weight the values, and the precision, that it had at the snapshot."""
    for weight, earlier in weights:
        weight.data = earlier.clone()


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


@contextmanager
def evaluating(model: Any) -> Iterator[None]:
    """Turns off activation checkpointing, with which generation cannot keep keys and values."""
    was_training = model.training
    model.eval()
    try:
        yield
    finally:
        model.train(was_training)


@contextmanager
def kept_in_float32(model: Any) -> Iterator[None]:
    """Undoes the cast to bfloat16 that TRL's trainers give the adapter of a quantized model.

    With 8 bits of precision, an update of 5e-5 to a weight above 0.016 is rounded away.
    """
    weights = snapshot(model)
    yield
    restore(weights)
