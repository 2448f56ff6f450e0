"""From bytes to text."""

import re
from typing import NamedTuple

import ftfy

from scrubgym.errors import ScrubgymError

_CONTROL = re.compile("[\x01-\x08\x0e-\x19]")
_UNASSIGNED = re.compile("[\x81\x8d\x8f\x90\x9d]")
# The start of a UTF-8 character. A lone accent after a letter, as in `café`, is not taken for one.
_UNFINISHED = re.compile(rb"(?:[\xc2-\xc5\xe2\xf0]|[^A-Za-z][\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]+)\Z")
_LEGACY = {"sloppy-windows-1252": "Windows-1252", "macroman": "Mac Roman"}
_NAME_IT = "name its encoding with --encoding"
_CUT = "it ends inside a character, so the file may be cut short"


class Decoded(NamedTuple):
    text: str
    encoding: str
    has_bom: bool
    """Whether it began with a UTF-8 byte-order mark."""
    notes: tuple[str, ...]


def decode(content: bytes, encoding: str | None = None) -> Decoded:
    """Returns the text, in the encoding given or else in that which ftfy finds.

    Raises if the content is cut short or is not text.
    """
    try:
        text, used = (content.decode(encoding), encoding) if encoding else ftfy.guess_bytes(content)
    except UnicodeError as error:
        if "end of data" in str(error) or "truncated" in str(error):
            raise ScrubgymError(_CUT) from None
        raise ScrubgymError(f"it is not {encoding or 'UTF-16'} text; {_NAME_IT}") from None
    legacy = _LEGACY.get(used)
    start = text[:4096]
    controls = len(_CONTROL.findall(start))
    if legacy and _UNFINISHED.search(content[-3:]) and not controls:
        raise ScrubgymError(f"{_CUT}; if it is whole, {_NAME_IT}")
    if controls > 1 + len(start) // 50 or (legacy and _UNASSIGNED.search(text)):
        raise ScrubgymError(f"it is not a text file; if it is, {_NAME_IT}")
    if (at := text.find("\0")) >= 0:
        line = text.count("\n", 0, at) + 1
        raise ScrubgymError(
            f"line {line} holds a NUL character, so it is not plain text; "
            "remove those, or if it is UTF-16, give --encoding utf-16-le"
        )
    notes = (f"read as {legacy}; if accented letters look wrong, give --encoding",) * bool(legacy)
    used = used.removeprefix("sloppy-").removesuffix("-variants")
    return Decoded(text.removeprefix("\ufeff"), used, text.startswith("\ufeff"), notes)
