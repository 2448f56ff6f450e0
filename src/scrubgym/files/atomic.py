"""Outputs that appear whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scrubgym.errors import ScrubgymError


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yields a new empty file, which takes the place of `path` if the block ends without error."""
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise ScrubgymError(f"cannot write {path}: it is not a regular file")
    draft = target.with_name(f".partial-{secrets.token_hex(4)}{Path(path).suffix[:16]}")
    try:
        draft.touch(exist_ok=False)
    except OSError as error:
        raise ScrubgymError(f"cannot write {path}: {error.strerror}") from None
    try:
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
