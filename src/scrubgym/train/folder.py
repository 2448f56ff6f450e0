"""A training run on disk. Every part of it appears whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from scrubgym.errors import ScrubgymError
from scrubgym.files.atomic import atomic_path
from scrubgym.train.config import Config, load_config

# What a stage leaves behind once it has begun, and the settings that it depends on.
_FIXED_BY = {
    "warmup.jsonl": ("env", "tasks", "reward", "seed", "warmup"),
    "logs/sft": ("model",),
    "logs/grpo": ("grpo", "curriculum", "validation"),
}


@contextmanager
def claimed(out: Path, config: Config) -> Iterator[None]:
    """Begins or resumes a run. A setting may change until a stage that it affects has begun."""
    out.mkdir(parents=True, exist_ok=True)
    stored = out / "config.toml"
    if not stored.exists() and any(not path.name.startswith(".") for path in out.iterdir()):
        raise ScrubgymError(f"{out} holds files of something else: choose another folder")
    try:
        lock = FileLock(out / ".lock").acquire(blocking=False)
    except Timeout:
        raise ScrubgymError(f"another training run is writing to {out}") from None
    with lock:
        fixed = [
            name for mark, names in _FIXED_BY.items() if (out / mark).exists() for name in names
        ]
        old = load_config(stored) if fixed else config
        if changed := [name for name in fixed if getattr(old, name) != getattr(config, name)]:
            raise ScrubgymError(
                f"{out} holds a run with other settings ({', '.join(changed)}): "
                f"resume it with {stored}, or choose another folder"
            )
        write_whole(stored, config.to_toml())
        yield


def write_whole(path: Path, text: str) -> None:
    with atomic_path(path) as draft:
        draft.write_text(text, encoding="utf-8")


@contextmanager
def atomic_folder(folder: Path) -> Iterator[Path]:
    draft = folder.with_name(f".partial-{folder.name}")
    shutil.rmtree(draft, ignore_errors=True)
    yield draft
    draft.rename(folder)
