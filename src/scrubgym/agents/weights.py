"""Loading a causal language model, or a LoRA adapter on one, from a folder or the model hub."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, BitsAndBytesConfig
from transformers.utils import find_adapter_config_file

from scrubgym.agents import prefixes
from scrubgym.errors import ScrubgymError

transformers.logging.disable_progress_bar()


def load(name: str, prefix_tree: bool = False) -> tuple[Any, Any]:
    """The model, with its adapter if `name` is one, and the tokenizer."""
    with _fetching(name):
        if not find_adapter_config_file(name):
            return load_base(name, prefix_tree=prefix_tree)
        from peft import PeftConfig, PeftModel

        base = PeftConfig.from_pretrained(name).base_model_name_or_path
        model, tokenizer = load_base(base, prefix_tree=prefix_tree)
        if Path(name, "tokenizer.json").is_file():
            tokenizer = _load_tokenizer(name)
        return PeftModel.from_pretrained(model, name), tokenizer


def load_base(name: str, four_bit: bool = False, prefix_tree: bool = False) -> tuple[Any, Any]:
    """A model with no adapter, and its tokenizer.

    With `prefix_tree`, a family that `prefixes` supports gets that attention in place of its own.
    """
    dtype = torch.bfloat16 if _fast_at_bfloat16() else torch.float32
    older_gpu = torch.cuda.is_available() and dtype == torch.float32
    quantization = BitsAndBytesConfig(
        load_in_4bit=True,
        bnb_4bit_quant_type="nf4",
        bnb_4bit_compute_dtype=torch.float16 if older_gpu else dtype,
    )
    with _fetching(name):
        config, tokenizer = AutoConfig.from_pretrained(name), _load_tokenizer(name)
        attention = prefixes.ATTENTION if prefix_tree and prefixes.supports(config) else None
        model = AutoModelForCausalLM.from_pretrained(
            name,
            dtype=dtype,
            device_map={"": torch.cuda.current_device() if torch.cuda.is_available() else "cpu"},
            attn_implementation=attention,
            quantization_config=quantization if four_bit else None,
        )
    # At the first rollout on a CPU, bitsandbytes would repack these layers for a kernel through
    # which no gradient flows, and keep them so.
    for layer in model.modules():
        if hasattr(layer, "support_avx512bf16_for_cpu"):
            layer.support_avx512bf16_for_cpu = False
    return model, tokenizer


def _load_tokenizer(name: str) -> Any:
    tokenizer = AutoTokenizer.from_pretrained(name, padding_side="left")
    if not tokenizer.chat_template:
        raise ScrubgymError(f"{name} has no chat template: use an instruction-tuned model")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    return tokenizer


def _fast_at_bfloat16() -> bool:
    if torch.cuda.is_available():
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


@contextmanager
def _fetching(name: str) -> Iterator[None]:
    # Else a mistyped folder would be looked up on the hub, and reported as a missing repository.
    folder = Path(name)
    if not folder.is_dir() and (name.count("/") > 1 or ("/" in name and folder.parent.is_dir())):
        raise ScrubgymError(f"cannot load the model {name}: there is no such folder")
    try:
        yield
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0][:300]
        raise ScrubgymError(f"cannot load the model {name}: {cause}") from error
