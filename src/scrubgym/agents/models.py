"""Language models as agents, by name."""

import hashlib
import logging
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from scrubgym.agents.base import Agent
from scrubgym.errors import ScrubgymError, missing_extra

MODEL_PREFIXES = ("hf:", "openai:")

_LOADING = threading.Lock()
"""Transformers changes global state while it loads, and a Dask worker may have several threads."""


def load_model_agent(
    name: str,
    temperature: float = 0.0,
    max_tokens: int | None = None,
    extra_body: Mapping[str, Any] | None = None,
) -> Agent:
    """`hf:NAME_OR_FOLDER` runs in this process; `openai:MODEL` calls an endpoint.

    `max_tokens` limits a reply, and `extra_body` holds further fields for an endpoint's requests.
    They default to the settings `API_MAX_TOKENS` and `API_EXTRA_BODY`.
    """
    kind, _, model = name.partition(":")
    if f"{kind}:" not in MODEL_PREFIXES or not model.strip():
        raise ScrubgymError(
            f"{name[:60]!r} names no model: write hf:NAME_OR_FOLDER or openai:MODEL"
        )
    if not 0 <= temperature < float("inf"):
        raise ScrubgymError("the temperature must be a number, 0 or more")
    if kind == "openai":
        return _remote(model, temperature, max_tokens, extra_body)
    with _LOADING:
        return _local(model, temperature, max_tokens)


def weights_digest(name: str) -> str | None:
    """A hash of the weights of `hf:FOLDER`. No other agent has any at hand."""
    kind, _, model = name.partition(":")
    if kind != "hf" or not Path(model).is_dir():
        return None
    digest = hashlib.blake2b(digest_size=16)
    for path in sorted([*Path(model).glob("*.safetensors"), *Path(model).glob("*model*.bin")]):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "blake2b").digest())
    return digest.hexdigest()


def _remote(
    model: str, temperature: float, max_tokens: int | None, extra_body: Mapping[str, Any] | None
) -> Agent:
    from scrubgym.agents.endpoint import Endpoint
    from scrubgym.agents.openai import RemoteModel

    fields = dict(extra_body) if extra_body else None
    endpoint = Endpoint.from_environment(API_MAX_TOKENS=max_tokens, API_EXTRA_BODY=fields)
    if endpoint.exposes_hf_token:
        logging.getLogger("scrubgym").warning(
            "HF_TOKEN will be sent to %s, which is not Hugging Face's. Set API_KEY to that "
            "endpoint's own key, or to any word if it needs none.",
            endpoint.host,
        )
    return RemoteModel(model, endpoint, temperature)


def _local(model: str, temperature: float, max_tokens: int | None) -> Agent:
    from scrubgym.agents.endpoint import LocalSettings

    settings = LocalSettings.from_environment(API_MAX_TOKENS=max_tokens)
    try:
        from scrubgym.agents.hf import MAX_TOKENS, LocalModel
        from scrubgym.agents.weights import load
    except ModuleNotFoundError as error:
        raise missing_extra("train", f"the agent hf:{model}") from error
    weights = load(model, settings.prefix_tree)
    return LocalModel(*weights, temperature, settings.max_tokens or MAX_TOKENS)
