"""Outputs that appear whole or not at all, and are as private as their inputs."""

import os
import secrets
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from scrubgym.errors import ScrubgymError


@contextmanager
def atomic_path(
    path: str | os.PathLike[str], sources: Iterable[str | os.PathLike[str] | None] = ()
) -> Iterator[Path]:
    """Yields a new empty file, which takes the place of `path` if the block ends without error.

    From the start, the file grants its group and others nothing that one of `sources` denies
    them. A failure to write, such as a full disk, becomes a `ScrubgymError`.
    """
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise ScrubgymError(f"cannot write {path}: it is not a regular file")
    inputs = [source.stat() for source in map(Path, filter(None, sources)) if source.is_file()]
    # Writers go by the ending, which may have two parts, as `.csv.gz` has.
    ending = "".join(Path(path).suffixes[-2:])[-24:]
    draft = target.with_name(f".partial-{secrets.token_hex(4)}{ending}")
    try:
        draft.touch(_permitted(inputs, group=None) & 0o666, exist_ok=False)
        try:
            _set_mode(draft, target, inputs)
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ScrubgymError(f"cannot write {path}: {error.strerror or error}") from None


def _set_mode(draft: Path, target: Path, inputs: list[os.stat_result]) -> None:
    """Gives the draft the mode of the file that it replaces, less what the inputs deny."""
    made = draft.stat()
    mode = (target.stat() if target.exists() else made).st_mode & _permitted(inputs, made.st_gid)
    if mode != stat.S_IMODE(made.st_mode):
        draft.chmod(mode)


def _permitted(inputs: list[os.stat_result], group: int | None) -> int:
    """The widest mode for a file of this group. To an input of another, its members are others."""
    permitted = 0o777
    for source in inputs:
        mode = source.st_mode
        if group not in (None, source.st_gid):
            everyone = mode & mode >> 3 & stat.S_IRWXO
            mode = everyone << 3 | everyone
        permitted &= mode | stat.S_IRWXU
    return permitted
