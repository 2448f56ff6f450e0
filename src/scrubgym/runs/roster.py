"""Agents by name."""

from typing import Any

from scrubgym.agents.base import Agent, Scripted
from scrubgym.agents.models import MODEL_PREFIXES, load_model_agent
from scrubgym.envs.episode import Preset
from scrubgym.errors import ScrubgymError

ORACLE = "oracle"
"""Sees the truth, so it is a script to `follow` and not an `Agent`."""

BUILT_IN = ("random", "playbook", "heuristic", ORACLE)


def is_model(name: str) -> bool:
    return name.startswith(MODEL_PREFIXES)


def check_name(name: str, preset: Preset) -> None:
    offered = [*preset.episode.policies, ORACLE]
    if name not in offered and not is_model(name):
        raise ScrubgymError(
            f"unknown agent {name!r}; use {', '.join(offered)}, openai:MODEL or hf:NAME_OR_FOLDER"
        )


def load_agent(name: str, preset: Preset, temperature: float = 0.0, **options: Any) -> Agent:
    """One of the task's scripted agents, or a model with the `options` of `load_model_agent`."""
    check_name(name, preset)
    if name == ORACLE:
        raise ScrubgymError("the oracle needs the truth, which an agent is not given")
    if is_model(name):
        return load_model_agent(name, temperature, **options)
    return Scripted(preset.episode.policies[name])
