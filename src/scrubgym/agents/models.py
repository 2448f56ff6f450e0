"""Language models as agents, by name."""

from collections.abc import Mapping
from typing import Any

from scrubgym.agents.base import Agent
from scrubgym.errors import ScrubgymError, missing_extra

MODEL_PREFIXES = ("hf:", "openai:")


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
        from scrubgym.agents.endpoint import Endpoint
        from scrubgym.agents.openai import RemoteModel

        return RemoteModel(model, Endpoint.from_environment(), temperature)
    try:
        from scrubgym.agents.hf import LocalModel
        from scrubgym.agents.weights import load
    except ModuleNotFoundError as error:
        raise missing_extra("train", f"the agent {name}") from error
    return LocalModel(*load(model, True), temperature, max_tokens or 256)
