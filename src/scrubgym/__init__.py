"""Environments in which agents learn to clean tables, and a cleaner for your own files."""

import importlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scrubgym.cleaner import clean
    from scrubgym.envs.registry import make
    from scrubgym.runs.audit import audit

__version__ = "0.1.0"
__all__ = ["audit", "clean", "make"]

# Dependencies read these when they are imported, which is always after this.
os.environ.setdefault("GRADIO_ANALYTICS_ENABLED", "False")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

_HOMES = {
    "audit": "scrubgym.runs.audit",
    "clean": "scrubgym.cleaner",
    "make": "scrubgym.envs.registry",
}


def __getattr__(name: str) -> Any:
    """Loads the public functions on first use, so that `scrubgym --help` stays quick."""
    if name not in _HOMES:
        raise AttributeError(f"module 'scrubgym' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
