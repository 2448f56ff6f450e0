"""Outputs that appear whole or not at all, and are as private as their inputs."""

import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from scrubgym.errors import ScrubgymError

_STANDARD_OUTPUT = 1
_MOST_LINKS = 40


@contextmanager
def atomic_path(
    path: str | os.PathLike[str], sources: Iterable[str | os.PathLike[str] | None] = ()
) -> Iterator[Path]:
    """Yields a new empty file, which takes the place of `path` if the block ends without error.

    From the start, the file grants its group and others nothing that one of `sources` denies
    them. A stream is not replaced, but is sent the finished file. A failure to write, such as a
    full disk, becomes a `ScrubgymError`.
    """
    path = Path(path)
    # Writers go by the ending, which may have two parts, as `.csv.gz` has.
    name = f".partial-{secrets.token_hex(4)}{''.join(path.suffixes[-2:])[-24:]}"
    inputs = [source.stat() for source in map(Path, filter(None, sources)) if source.is_file()]
    try:
        with _sent(path, name) if is_stream(path) else _replacing(path, name, inputs) as draft:
            yield draft
    except OSError as error:
        raise ScrubgymError(f"cannot write {path}: {error.strerror or error}") from None


def is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device such as `/dev/null`, or a descriptor such as `/dev/stdout`."""
    return _descriptor(path) is not None or path.is_fifo() or path.is_char_device()


def is_standard_output(path: Path) -> bool:
    return _descriptor(path) == _STANDARD_OUTPUT


def _descriptor(path: Path) -> int | None:
    """The open file that a name stands for. It may be a regular one, which a shell has opened."""
    if path == Path("-"):
        return _STANDARD_OUTPUT
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


@contextmanager
def _sent(stream: Path, name: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        (draft := Path(folder, name)).touch()
        yield draft
        # A descriptor is not opened again by name, which would empty a file that `>>` appends to.
        number = _descriptor(stream)
        opened = stream.open("wb") if number is None else os.fdopen(os.dup(number), "wb")
        with opened as file, draft.open("rb") as finished:
            shutil.copyfileobj(finished, file)


@contextmanager
def _replacing(path: Path, name: str, inputs: list[os.stat_result]) -> Iterator[Path]:
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise ScrubgymError(f"cannot write {path}: it is not a regular file")
    draft = target.with_name(name)
    draft.touch(_permitted(inputs, group=None) & 0o666, exist_ok=False)
    try:
        _set_mode(draft, target, inputs)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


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
