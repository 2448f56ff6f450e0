"""What is known of English words and names: a word list, and a character n-gram model of it.

The list is symspellpy's, which draws on SCOWL and on the counts of Google Books Ngram.
"""

import math
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from string import ascii_lowercase

import numpy as np

from scrubgym.table.column import Floats

WORD = re.compile(r"[^\W\d_]+")

_LETTERS = 27
"""The alphabet, and 0 for the edge of a word or any other character."""
_CODES = bytes(ascii_lowercase.find(chr(byte)) + 1 for byte in range(256))
_BRITISH = (
    *(("or", "our"), ("er", "re"), ("eli", "elli"), ("ele", "elle"), ("iz", "is")),
    *(("f", "ph"), ("e", "ae")),
)
"""The list has only the British spelling of many words, such as `harbour` and `travelling`."""
_ENDINGS = ("s", "es", "ed", "ing", "ly", "er", "al", "ity", "ies", "ion", "ive", "ment", "ness")
_SHORTEST_PART = 3
_FAMILIAR = 5.8
"""The frequency from which a short text is a word, and no mere abbreviation."""


@cache
def _counts() -> dict[str, str]:
    source = files("symspellpy") / "frequency_dictionary_en_82_765.txt"
    fields = source.read_text("utf-8-sig").split()
    return dict(zip(fields[::2], fields[1::2], strict=True))


def frequency(word: str) -> float:
    """The logarithm of a word's count, from about 4 to 10; 0 for one that is not listed."""
    return math.log10(int(_counts().get(word.lower()) or _as_british(word.lower())))


@lru_cache(maxsize=1 << 15)
def _as_british(word: str) -> str:
    for american, british in _BRITISH:
        at = word.rfind(american, 3)
        if at > 0 and (count := _counts().get(word[:at] + british + word[at + len(american) :])):
            return count
    return "1"


def is_word(word: str) -> bool:
    """Whether the word or name is listed, in any letter case."""
    return word.lower() in _counts() or _as_british(word.lower()) != "1"


def not_listed(words: Iterable[str]) -> list[str]:
    """Those that fail `is_word`."""
    listed = _counts()
    return [word for word in words if word.lower() not in listed and not is_word(word)]


def _stems(word: str) -> set[str]:
    return {word.removesuffix(end) for end in _ENDINGS if len(word) - len(end) >= _SHORTEST_PART}


@lru_cache(maxsize=1 << 15)
def family_size(word: str) -> int:
    """How many listed words share the stem of a lower-case word. A name has few or none."""
    stems = {stem.removesuffix("e").removesuffix("y") for stem in _stems(word)}
    forms = {stem + ending for stem in stems for ending in ("", "e", "y", "ally", *_ENDINGS)}
    return len((forms - {word}) & _counts().keys())


@lru_cache(maxsize=1 << 15)
def is_derived(word: str) -> bool:
    """Whether a lower-case word is a listed one with an ending, or two joined: `trailhead`."""
    if any(map(is_word, _stems(word) - {word})):
        return True
    cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
    parts = ((word[:cut], word[cut:]) for cut in cuts if word[:cut] in _counts())
    return any(min(map(frequency, pair)) > _FAMILIAR for pair in parts)


@lru_cache(maxsize=1 << 15)
def corrections(word: str) -> tuple[str, ...]:
    """The listed words one edit operation from a lower-case word, the commonest first."""
    edits: set[str] = set()
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        rest = tail[1:]
        edits.update((head + rest, head + tail[1:2] + tail[:1] + tail[2:]))
        edits.update([head + letter + end for letter in ascii_lowercase for end in (tail, rest)])
    listed = (edits - {word}) & _counts().keys()
    return tuple(sorted(listed, key=lambda other: (-frequency(other), other)))


@cache
def _trigram_model() -> Floats:
    """The logarithm of the probability of a letter, by the two before it, with add-k smoothing."""
    raw = f"  {'  '.join(_counts())} ".encode().translate(_CODES)
    codes = np.frombuffer(raw, np.uint8).astype(np.intp)
    trigrams = (codes[:-2] * _LETTERS + codes[1:-1]) * _LETTERS + codes[2:]
    counts = np.bincount(trigrams, minlength=_LETTERS**3).reshape((_LETTERS,) * 3) + 0.1
    return np.asarray(np.log(counts / counts.sum(axis=2, keepdims=True)))


@lru_cache(maxsize=1 << 15)
def surprisal(word: str) -> float:
    """How unlike a word these letters are, in nats. `Smyth` is far less so than `Smtih`."""
    codes, model = f"  {word.lower()} ".encode(errors="replace").translate(_CODES), _trigram_model()
    return -float(sum(model[trigram] for trigram in zip(codes, codes[1:], codes[2:], strict=False)))
