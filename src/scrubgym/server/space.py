"""A folder that `openenv push` and a Hugging Face Space accept, made from a checkout."""

import shutil
from pathlib import Path

from scrubgym.errors import ScrubgymError

_COPIED = (
    ".dockerignore",
    ".env.example",
    "Dockerfile",
    "LICENSE",
    "constraints.txt",
    "docs/openenv-probe.json",
    "openenv.yaml",
    "pyproject.toml",
)
_WRITTEN = {
    # Without a `base_path`, `openenv push` adds one to a page that this server does not have.
    "README.md": """\
---
title: scrubgym
sdk: docker
app_port: 7860
base_path: /
license: mit
tags: [openenv]
---

# scrubgym

Reinforcement-learning environments in which language-model agents learn to clean tables.
OpenEnv clients connect to `/ws`; `/tasks` lists the tasks, and `/docs` describes the routes.
""",
    "__init__.py": '"""scrubgym as an OpenEnv environment. Its package is in `src`."""\n',
    "client.py": """\
\"""The typed client. OpenEnv's `GenericEnvClient` works too.\"""

from scrubgym.client import RemoteEnvironment, connect

__all__ = ["RemoteEnvironment", "connect"]
""",
}


def write_space(checkout: Path, out: Path) -> None:
    """Copies what the server needs, which is all text, and adds the files that OpenEnv expects."""
    if missing := [name for name in (*_COPIED, "src/scrubgym") if not (checkout / name).exists()]:
        raise ScrubgymError(
            f"{checkout} has no {missing[0]}: run this in a checkout, or give --checkout"
        )
    if out.exists() and any(path.name != ".git" for path in out.iterdir()):
        raise ScrubgymError(f"{out} is not empty: name a new folder")
    if out.resolve().is_relative_to((checkout / "src").resolve()):
        raise ScrubgymError(f"{out} lies inside the source that is copied: name another folder")
    for folder in ("docs", "outputs"):
        (out / folder).mkdir(parents=True)
    for name in _COPIED:
        shutil.copyfile(checkout / name, out / name)
    for name, text in _WRITTEN.items():
        (out / name).write_text(text, encoding="utf-8")
    compiled = shutil.ignore_patterns("__pycache__")
    shutil.copytree(checkout / "src/scrubgym", out / "src/scrubgym", ignore=compiled)
