"""Sampling GRPO's rollouts with the vLLM engine that TRL sets up."""

from dataclasses import fields
from typing import Any

from accelerate import PartialState
from trl import GRPOConfig
from trl.import_utils import is_vllm_available

from scrubgym.agents.hf import LocalModel
from scrubgym.errors import ScrubgymError
from scrubgym.train.config import GrpoSettings


def vllm_options(settings: GrpoSettings) -> dict[str, Any]:
    """The options for `GRPOConfig`. Raises for one that it lacks, or that cannot work here."""
    options, known = settings.vllm, {field.name for field in fields(GRPOConfig)}
    if unknown := options.keys() - known:
        raise ScrubgymError(f"grpo.vllm.{min(unknown)}: TRL has no such option")
    if not options.get("use_vllm"):
        return dict(options)
    # A shared engine needs every process to call it as often, and episodes differ in length.
    shared = (
        options.get("vllm_mode") == "server" or options.get("vllm_tensor_parallel_size", 1) != 1
    )
    if shared and PartialState().num_processes > 1:
        raise ScrubgymError(
            'with several processes, each needs its own vLLM engine: set vllm_mode = "colocate" '
            "and vllm_tensor_parallel_size = 1"
        )
    if not is_vllm_available():
        raise ScrubgymError('grpo.vllm.use_vllm needs vLLM: pip install "trl[vllm]"')
    return dict(options)


class VllmModel(LocalModel):
    """The local agent's prompts and replies, with tokens from TRL's `VLLMGeneration`."""

    def __init__(
        self,
        generation: Any,
        context: int | None,
        model: Any,
        tokenizer: Any,
        temperature: float,
        max_tokens: int,
    ) -> None:
        super().__init__(model, tokenizer, temperature, max_tokens)
        self._generation = generation
        if context is not None:
            self._longest_prompt = context - max_tokens

    def _write(self, samples: list[Any]) -> None:
        if not samples:
            return
        prompts = [list(sample.prompt) for sample in samples]
        _, replies, logprobs, *_ = self._generation.generate(prompts, None, num_generations=1)
        for sample, tokens, ranked in zip(samples, replies, logprobs, strict=True):
            sample.tokens += tokens
            sample.logprobs += [float("nan") if top[0] is None else top[0] for top in ranked]
