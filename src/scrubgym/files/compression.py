"""Compressed files: gzip, bzip2, xz, Zstandard, and a zip archive of one file."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from scrubgym.errors import ScrubgymError
from scrubgym.files import limits
from scrubgym.wording import listed, quote

ZIP_SIGNATURE = b"PK\x03\x04"
_CHUNK_BYTES = 2**22


def _gzip(file: IO[bytes], mode: str) -> Any:
    # With no name or time in the header, equal tables give equal files.
    return gzip.GzipFile("", mode, compresslevel=6, fileobj=file, mtime=0)


def _zstandard(file: IO[bytes], mode: str) -> Any:
    import pyarrow as pa

    stream = pa.CompressedInputStream if mode == "rb" else pa.CompressedOutputStream
    return stream(file, "zstd")


_STREAMS: dict[str, Callable[[IO[bytes], Any], Any]] = {
    ".gz": _gzip,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": _zstandard,
}
SUFFIXES = (*_STREAMS, ".zip")


def unpack(content: bytes, suffix: str) -> tuple[bytes, str]:
    """Returns what is packed in a file with this ending, and the ending that a zip gives it."""
    try:
        stream, inner = _open(content, suffix)
        unpacked = io.BytesIO()
        while part := stream.read(_CHUNK_BYTES):
            limits.FILE_BYTES.check(size := unpacked.tell() + len(part))
            limits.UNPACKING.check(size, len(content))
            unpacked.write(part)
    except (ScrubgymError, MemoryError):
        raise
    except Exception:  # Each library has errors of its own.
        raise ScrubgymError(f"it is not a whole {suffix} file; it may be cut short") from None
    limits.ROW_EXPANSION.check(unpacked.getvalue().count(b"\n"), len(content))
    return unpacked.getvalue(), inner


def _open(content: bytes, suffix: str) -> tuple[IO[bytes], str]:
    if suffix in _STREAMS:
        return _STREAMS[suffix](io.BytesIO(content), "rb"), ""
    archive = zipfile.ZipFile(io.BytesIO(content))
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not member.filename.startswith(("__MACOSX/", "."))
    ]
    if len(members) != 1:
        names = listed([quote(member.filename) for member in members]) or "nothing"
        raise ScrubgymError(f"it is an archive of {names}; unpack it, and give one file")
    if members[0].flag_bits & 1:
        raise ScrubgymError("it is protected by a password; unpack it first")
    return archive.open(members[0]), PurePosixPath(members[0].filename).suffix.lower()


@contextmanager
def open_output(path: Path, member: str) -> Iterator[IO[bytes]]:
    """Opens a file for writing, compressed as its ending says. In a zip it is named `member`."""
    suffix = path.suffix.lower()
    with path.open("wb") as file:
        if suffix in _STREAMS:
            with _STREAMS[suffix](file, "wb") as stream:
                yield stream
        elif suffix == ".zip":
            with (
                zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
                archive.open(member, "w", force_zip64=True) as stream,
            ):
                yield stream
        else:
            yield file
