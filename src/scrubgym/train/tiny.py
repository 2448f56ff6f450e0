"""A random model of a few thousand weights a layer, for trying the pipeline with no download."""

from collections.abc import Iterable
from pathlib import Path

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

_END = "<|end|>"
_TEMPLATE = "{% for message in messages %}{{ message.content }}" + _END + "{% endfor %}"


def build_tiny(folder: Path, texts: Iterable[str]) -> None:
    """Its vocabulary is learned from `texts`, which keeps prompts and actions short."""
    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator(texts, vocab_size=800, special_tokens=[_END], show_progress=False)
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=pieces._tokenizer, eos_token=_END, pad_token=_END, chat_template=_TEMPLATE
    )
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        max_position_embeddings=8192,
        bos_token_id=None,
        eos_token_id=tokenizer.eos_token_id,
    )
    torch.manual_seed(0)
    model = LlamaForCausalLM(config)
    # An adapter leaves the head alone, so the head must be able to tell tokens far apart as it is.
    torch.nn.init.normal_(model.lm_head.weight, std=0.25)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
