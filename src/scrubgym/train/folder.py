"""A training run on disk. Every part of it appears whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from scrubgym.errors import ScrubgymError
from scrubgym.files.atomic import atomic_path
from scrubgym.train.config import Config, load_config

_INSTANCES = ("env", "tasks", "corpus", "table", "target", "pair", "reward", "seed")
# What a stage leaves behind once it has begun, and the settings that it depends on.
_FIXED_BY = {
    "warmup.jsonl": (*_INSTANCES, "warmup"),
    "logs/sft": ("model",),
    "logs/grpo": (*_INSTANCES, "warmup", "model", "grpo", "curriculum", "validation"),
    "control.jsonl": ("control",),
}
_SPEED_ONLY = {"model": {"prefix_tree", "checkpointing"}}


def resumed(out: Path, config: Config) -> Config:
    """The config, with a stored run's reward and reply limit where it names none of its own.

    So a run goes on as it began, even if these defaults have changed since.
    """
    if not _fixed_settings(out):
        return config
    old = load_config(out / "config.toml")
    if "reward" not in config.model_fields_set and old.env == config.env:
        config = config.model_copy(update={"reward": old.reward})
    if config.model.completion_tokens is None and "model" in _fixed_settings(out):
        model = config.model.model_copy(update={"completion_tokens": old.model.completion_tokens})
        config = config.model_copy(update={"model": model})
    return config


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
        fixed = _fixed_settings(out)
        old = load_config(stored) if fixed else config
        before, now = (each.model_dump(exclude=_SPEED_ONLY) for each in (old, config))
        changed = [name for name in fixed if before[name] != now[name]]
        # The tables that are held out decide which the teacher may play.
        if old.validation.tables != config.validation.tables:
            changed.append("validation.tables")
        if changed:
            raise ScrubgymError(
                f"{out} holds a run with other settings ({', '.join(changed)}): "
                f"resume it with {stored}, or choose another folder"
            )
        write_whole(stored, config.to_toml())
        if digest := config.source(config.tasks[0]).digest():
            recorded = out / "data.hash"
            if fixed and recorded.read_text(encoding="utf-8") != digest:
                raise ScrubgymError(
                    f"the data has changed since the run in {out} began: choose another folder"
                )
            write_whole(recorded, digest)
        yield


def _fixed_settings(out: Path) -> list[str]:
    if not (out / "config.toml").exists():
        return []
    begun = [names for mark, names in _FIXED_BY.items() if (out / mark).exists()]
    return list(dict.fromkeys(name for names in begun for name in names))


def write_whole(path: Path, text: str) -> None:
    with atomic_path(path) as draft:
        draft.write_text(text, encoding="utf-8")


@contextmanager
def atomic_folder(folder: Path) -> Iterator[Path]:
    draft = folder.with_name(f".partial-{folder.name}")
    shutil.rmtree(draft, ignore_errors=True)
    yield draft
    draft.rename(folder)
