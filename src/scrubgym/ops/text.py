"""Ops on how text is written."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import ClassVar, Literal

from scrubgym.ops.base import ValueOp
from scrubgym.table import Cell
from scrubgym.table.nulls import is_null
from scrubgym.table.texts import folded

Case = Literal["lower", "upper", "title", "sentence"]

SCHEMES = ("https://", "http://")

_INVISIBLE = "\u200b\u2060\ufeff"
_GAP = re.compile("[ \t\u00a0]+")
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")

CASES: dict[Case, Callable[[str], str]] = {
    "lower": str.lower,
    "upper": str.upper,
    # `str.title` would write "87Th" and "Children'S".
    "title": lambda text: _WORD.sub(lambda word: word[0].capitalize(), text),
    "sentence": str.capitalize,
}


def trimmed(text: str, inner: bool = False) -> str:
    while (shorter := text.strip().strip(_INVISIBLE)) != text:
        text = shorter
    return _GAP.sub(" ", text) if inner else text


def decoded(text: str) -> str:
    """`Zürich` from `ZÃ¼rich`."""
    if text.isascii():
        return text
    from ftfy import fix_encoding  # It takes longer to import than most tables take to clean.

    return fix_encoding(text)


class Trim(ValueOp):
    """Removes white space around each value. A value that is nothing else becomes null."""

    name: ClassVar[str] = "trim"
    inner: bool = False
    """Whether a run of spaces or tabs within a value also becomes one space."""

    def rewrite(self, value: str) -> Cell:
        return (trimmed(value, self.inner) or None) if value else value


class ChangeCase(ValueOp):
    """Writes each value in lower, upper, title or sentence case."""

    name: ClassVar[str] = "change_case"
    case: Case

    def rewrite(self, value: str) -> Cell:
        return CASES[self.case](value)


class Respell(ValueOp):
    """Gives one of `spellings` to each value that differs from it only in case and white space."""

    name: ClassVar[str] = "respell"
    spellings: tuple[str, ...]

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        return {folded(spelling): spelling for spelling in self.spellings}

    def rewrite(self, value: str) -> Cell:
        return self._by_folded.get(folded(value), value)


class BlankMarkers(ValueOp):
    """Makes null each of `markers`, such as `N/A`, in any case in which it means nothing else."""

    name: ClassVar[str] = "blank_markers"
    markers: tuple[str, ...]

    def rewrite(self, value: str) -> Cell:
        is_like = is_null(value) and folded(value) in map(folded, self.markers)
        return None if is_like or value in self.markers else value


class Decode(ValueOp):
    """Restores text that was saved as UTF-8 and read in another encoding."""

    name: ClassVar[str] = "decode"

    def rewrite(self, value: str) -> Cell:
        return decoded(value)


class AddScheme(ValueOp):
    """Puts `https://` before each address that starts with neither that nor `http://`."""

    name: ClassVar[str] = "add_scheme"

    def rewrite(self, value: str) -> Cell:
        return value if not value or value.lower().startswith(SCHEMES) else SCHEMES[0] + value
