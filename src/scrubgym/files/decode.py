"""From bytes to text."""

import codecs
import re
from typing import NamedTuple

import charset_normalizer

from scrubgym.errors import ScrubgymError

_CONTROL = re.compile("[\x01-\x08\x0e-\x19]")
_NOT_TEXT = "it is not a text file; if it is, name its encoding with --encoding"
# In UTF-8, only these bytes begin a character that is likely to follow a Latin letter.
_ENDS_IN_AN_ACCENT = re.compile(rb"[A-Za-z][^\xc2-\xc5\xe2\xf0]")


class Decoded(NamedTuple):
    text: str
    encoding: str
    marked: bool
    """Whether it began with a byte-order mark."""


def decode(content: bytes, encoding: str | None = None) -> Decoded:
    """Reads UTF-8, UTF-16 with a mark, or Windows-1252, unless another encoding is named."""
    # The library's scoring of how odd a text looks misreads short UTF-8 such as `5€`, and odd
    # text is this program's input. With a sample of one character, only validity decides.
    match = charset_normalizer.from_bytes(
        content,
        cp_isolation=[encoding] if encoding else ["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    if (match is None or match.encoding == "cp1252") and _is_cut(content, encoding):
        advice = "" if encoding else "; if it is whole, name its encoding with --encoding"
        raise ScrubgymError(f"it ends inside a character, so the file may be cut short{advice}")
    if match is None:
        raise ScrubgymError(f"it is not {encoding} text" if encoding else _NOT_TEXT)
    text = str(match)
    start = text[:4096]
    if len(_CONTROL.findall(start)) > 1 + len(start) // 50:
        raise ScrubgymError(_NOT_TEXT)
    if (at := text.find("\0")) >= 0:
        line = text.count("\n", 0, at) + 1
        raise ScrubgymError(
            f"line {line} holds a NUL character, so it is not plain text; "
            "remove those, or if it is UTF-16, give --encoding utf-16-le"
        )
    return Decoded(text.removeprefix("\ufeff"), match.encoding, match.bom)


def _is_cut(content: bytes, encoding: str | None) -> bool:
    """Whether the content is sound but for an unfinished last character."""
    if not encoding and content[:-1].isascii() and _ENDS_IN_AN_ACCENT.fullmatch(content[-2:]):
        return False  # Such as `café` in Windows-1252, with no line end.
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    decoder = codecs.getincrementaldecoder(encoding or ("utf-16" if wide else "utf-8"))()
    try:
        decoder.decode(content)
    except UnicodeError:
        return False
    return bool(decoder.getstate()[0])
