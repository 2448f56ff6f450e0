"""Features of a change that its two texts show, whatever the table."""

import math
import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import OSA, Postfix, Prefix

from scrubgym.detect.lexicon import WORD, family_size, frequency, is_derived, surprisal
from scrubgym.table import Cell
from scrubgym.table.nulls import may_be_null
from scrubgym.table.numbers import plain_number

LIKE_DIGITS = {"O": "0", "o": "0", "l": "1", "I": "1"}

_LONGEST = 200
_LETTERS = re.compile(r"[^\W\d_]*")
_NOT_DIGIT = re.compile(r"[^0-9]+")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_QUALIFIER = re.compile(r"[-+<>≤≥~±!?#@*$€£¥]\0|\0[-+?!*#†‡§%]|[(\[]\0\??[)\]]|\0[(\[][^\0]+[)\]]")
_KEY_ROWS = ("1234567890", "qwertyuiop", "asdfghjkl", "zxcvbnm")
_ADJACENT = {a + b for row in _KEY_ROWS for pair in pairwise(row) for a, b in (pair, pair[::-1])}
_VOWELS = frozenset("aeiouy")
_NONE, DIGIT, _LOWER, _UPPER, _SPACE, _MARK = range(6)


class DifferingPart(NamedTuple):
    """From `start` on, the old text has `typed` where the new has `meant`."""

    start: int
    typed: str
    meant: str


class EditFeatures(NamedTuple):
    """Each is 0 where it does not apply."""

    old_is_null: float = 0
    new_is_null: float = 0
    length: float = 0
    distance: float = 0
    """The optimal string alignment distance: a transposition is one edit operation."""
    similarity: float = 0
    qualified: float = 0
    """The texts differ by a sign, a doubt or a footnote: `-12`, `[Leeds?]`, `0.31*`."""
    same_letters: float = 0
    """The texts differ only in letter case, spaces and punctuation."""
    anagram: float = 0
    reordered: float = 0
    """The texts list the same items in another order."""
    digits_differ: float = 0
    both_numbers: float = 0
    new_is_zero: float = 0
    magnitude: float = 0
    """The powers of ten between two numbers."""
    extra_words: float = 0
    insertion: float = 0
    """The old text has one character too many."""
    deletion: float = 0
    substitution: float = 0
    """One character stands for another, once or more."""
    transposition: float = 0
    typed_class: float = 0
    meant_class: float = 0
    out_of_class: float = 0
    """A character stands among others of another class, as in `20w22` or `oNrth`."""
    near_miss: float = 0
    """The wrong key lies beside the right one."""
    lookalike: float = 0
    """A letter stands for the digit that it looks like, beside another digit."""
    at_start: float = 0
    at_end: float = 0
    doubled: float = 0
    vowels: float = 0
    word_length: float = 0
    letters_before: float = 0
    """In the same word."""
    letters_after: float = 0
    old_frequency: float = 0
    """Of the rarest word that the change removes."""
    new_frequency: float = 0
    old_is_derived: float = 0
    new_family: float = 0
    """Ordinary words have inflected forms. Beside a name, an unlisted word is often another."""
    word_is_title: float = 0
    surprisal_drop: float = 0
    old_surprisal: float = 0
    """By letter."""


def difference(old: str, new: str) -> DifferingPart:
    """What is left of two texts without their common start and end."""
    start = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[start:], new[start:])
    return DifferingPart(start, old[start : len(old) - tail], new[start : len(new) - tail])


def is_substitution(typed: str, meant: str) -> bool:
    """Whether one character stands in every place where two texts differ."""
    if len(typed) != len(meant):
        return False
    return len({one for one, other in zip(typed, meant, strict=True) if one != other}) == 1


@lru_cache(maxsize=1 << 16)
def edit_features(old: Cell, new: Cell) -> EditFeatures:
    """Describes the change from one cell to another."""
    if not old or not new or may_be_null(old):
        text = new or old or ""
        is_number = plain_number(text) is not None
        return EditFeatures(may_be_null(old), not new, len(text), both_numbers=is_number)
    start, typed, meant = difference(old, new)
    distance = OSA.distance(typed[:_LONGEST], meant[:_LONGEST])
    features: dict[str, float] = {
        "new_is_null": may_be_null(new),
        "length": len(new),
        "distance": distance,
        "similarity": 1 - distance / min(max(len(old), len(new)), _LONGEST),
        "anagram": len(typed) == len(meant) <= _LONGEST and sorted(typed) == sorted(meant),
        "digits_differ": _NOT_DIGIT.sub("", typed) != _NOT_DIGIT.sub("", meant),
        "qualified": _is_qualified(old, new) or _is_qualified(new, old),
        "extra_words": old.count(" ") - new.count(" "),
    }
    before, after = plain_number(old), plain_number(new)
    if before is not None and after is not None:
        features |= {"both_numbers": 1, "new_is_zero": not after}
        if before and after:
            features["magnitude"] = abs(math.log10(abs(before)) - math.log10(abs(after)))
    elif len(typed) + len(meant) <= _LONGEST:
        features["same_letters"] = _bare(typed) == _bare(meant)
        features["reordered"] = "," in old and _items(old) == _items(new)
        features |= _words(old, new)
    if distance == 1 or is_substitution(typed, meant):
        features |= _operation(old[:start], typed, meant, old[start + len(typed) :])
    return EditFeatures(**features)


def _is_qualified(longer: str, shorter: str) -> bool:
    before, found, after = longer.partition(shorter)
    return bool(found) and bool(_QUALIFIER.fullmatch(f"{before}\0{after}".replace(" ", "")))


def _bare(text: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", text.lower())


def _letters(text: str) -> str:
    match = _LETTERS.match(text)
    return match[0] if match else ""


def _items(text: str) -> list[str]:
    return sorted(_NOT_ALPHANUMERIC.split(text))


def _around(old: str, new: str) -> tuple[str, DifferingPart, str]:
    """The differing part, between the letters that complete its first word and its last."""
    part = difference(old, new)
    before, after = old[: part.start], old[part.start + len(part.typed) :]
    return _letters(before[:-_LONGEST:-1])[::-1], part, _letters(after[:_LONGEST])


@lru_cache(maxsize=1 << 16)
def changed_words(old: str, new: str) -> tuple[list[str], list[str]]:
    """In lower case, the words that a change removes, and those that it adds."""
    head, (_, typed, meant), tail = _around(old, new)
    was, now = (WORD.findall(f"{head}{middle}{tail}".lower()) for middle in (typed, meant))
    return [w for w in was if w not in now] or was, [w for w in now if w not in was] or now


def _words(old: str, new: str) -> dict[str, float]:
    """What the word list says of the words that the change touches."""
    (head, part, tail), (removed, added) = _around(old, new), changed_words(old, new)
    unlikely = sum(map(surprisal, removed))
    return {
        "word_length": sum(map(len, added)),
        "letters_before": len(head),
        "letters_after": len(tail),
        "old_frequency": min(map(frequency, removed), default=0),
        "new_frequency": min(map(frequency, added), default=0),
        "old_is_derived": len(removed) == 1 and is_derived(removed[0]),
        "new_family": min(map(family_size, added), default=0),
        "word_is_title": f"{head}{part.meant}{tail}".istitle(),
        "surprisal_drop": unlikely - sum(map(surprisal, added)),
        "old_surprisal": unlikely / (sum(map(len, removed)) + 1),
    }


def _class_of(text: str) -> int:
    if not text:
        return _NONE
    if text[0].isalpha():
        return _UPPER if text[0].isupper() else _LOWER
    return DIGIT if text[0].isdigit() else _SPACE if text[0].isspace() else _MARK


def _operation(before: str, typed: str, meant: str, after: str) -> dict[str, float]:
    """Describes a single edit operation and its context."""
    transposed = len(typed) == 2 and typed == meant[::-1]
    if typed and meant and not transposed:
        typed, meant, after = typed[0], meant[0], meant[1:] + after
    left, right, changed = before[-1:], after[:1], typed + meant
    own, around = _class_of(typed), {_class_of(left), _class_of(right)}
    if transposed:
        out_of_class = own != _class_of(meant)
    elif not typed:
        out_of_class = meant.isupper() and right.islower() and not left.isalpha()
    elif own == _LOWER:
        ends_a_word = left.istitle() and not before[-2:-1].isalpha()
        out_of_class = _LOWER not in around and not ends_a_word and _class_of(meant) != _LOWER
    else:
        inside = bool(around - {_NONE, _SPACE}) and own not in around | {_SPACE, _class_of(meant)}
        out_of_class = inside or typed == "\ufffd"
    keys = meant or left + right
    return {
        "insertion": not meant,
        "deletion": not typed,
        "substitution": len(typed) == len(meant) == 1,
        "transposition": transposed,
        "typed_class": own,
        "meant_class": _class_of(meant),
        "out_of_class": out_of_class,
        "lookalike": LIKE_DIGITS.get(typed) == meant and DIGIT in around,
        "at_start": not before,
        "at_end": not after,
        "near_miss": any((typed + key).lower() in _ADJACENT for key in keys),
        "doubled": changed in (left, right),
        "vowels": _VOWELS.issuperset(changed.lower()),
    }
