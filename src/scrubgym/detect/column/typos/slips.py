"""How one text differs from another: as a slip of the hand, and as two real values would."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

from rapidfuzz.distance import OSA, Postfix, Prefix

Move = Literal["insert", "delete", "replace", "swap", "two"]
Site = Literal["number", "short", "edge", "variant", "spacing", "letter", "foreign"]
"""How readily real values differ so, the readiest first: `Room 12` and `Room 13`, `Cat` and `Bat`,
`Paul` and `Paula`, `Iceland` and `Ireland`, `St Paul` and `St. Paul`, `Lisbno`, `20w22`."""

_LETTERS = re.compile(r"[^\W\d_]*")
_NUMERIC = frozenset("0123456789.,+-:/%")
_QUALIFIERS = frozenset("<>≤≥~±")
_VOWELS = frozenset("aeiouyаеиоуыэюяαεηιουω")
_ENDINGS = _VOWELS | frozenset("sdnrtlh")
_CLUSTERS = frozenset(
    first + second
    for firsts, seconds in (
        ("bcfgp", "lr"), ("dtw", "r"), ("s", "cklpt"), ("l", "dmst"), ("m", "bps"),
        ("n", "cdgkst"), ("r", "cdgklmnst"), ("c", "kt"), ("dt", "s"),
    )
    for first in firsts
    for second in seconds
)  # fmt: skip
LIKE_DIGITS = {"O": "0", "o": "0", "l": "1", "I": "1"}


class Slip(NamedTuple):
    """From `start` on, `typed` stands where `meant` should."""

    move: Move
    site: Site
    start: int
    typed: str
    meant: str


@lru_cache(maxsize=1 << 16)
def slip(seen: str, meant: str) -> Slip | None:
    """None if the texts differ by more than a slip or two, or in a way that is no typo."""
    if seen.lower() == meant.lower():
        return None
    start = Prefix.similarity(seen, meant)
    tail = Postfix.similarity(seen[start:], meant[start:])
    new, old = seen[start : len(seen) - tail], meant[start : len(meant) - tail]
    before, after = meant[:start], meant[len(meant) - tail :]
    move, site = _move(new, old, meant), None
    if move == "two":
        site = _site_of_two(before, new, old, after)
    elif move == "replace":
        site = _site(move, before, new[0], old[0], meant[start + 1 :])
        if len(new) > 1 and site != "number" and not is_vowel(new[0]):
            site = "foreign"
    elif move:
        site = _site(move, before, new, old, after)
    return Slip(move, site, start, new, old) if move and site else None


def _move(new: str, old: str, whole: str) -> Move | None:
    if len(new) + len(old) == 1:
        return "insert" if new else "delete"
    if len(new) == len(old) == 1:
        return "replace"
    if len(new) == 2 and new == old[::-1]:
        return "swap"
    # A broken key or a scanner makes the same mistake wherever the character comes.
    if new and old and new == old.replace(old[0], new[0]):
        return "replace" if whole.count(old[0]) == old.count(old[0]) else None
    return "two" if OSA.distance(new, old, score_cutoff=2) == 2 else None


def _run(text: str) -> int:
    match = _LETTERS.match(text)
    return match.end() if match else 0


def is_vowel(letter: str) -> bool:
    return unicodedata.normalize("NFD", letter.lower())[:1] in _VOWELS


def _site_of_two(before: str, new: str, old: str, after: str) -> Site | None:
    head, rest = _run(before[::-1]), _run(after)
    if not (new + old).isalpha() or head + min(len(new), len(old)) + rest < 4:
        return None
    # A prefix or an ending makes another word: male and female, Niger and Nigeria.
    return "variant" if head and rest else "edge"


def _site(move: Move, before: str, new: str, old: str, after: str) -> Site | None:
    left, right, changed = before[-1:], after[:1], new + old
    joint = not any(map(str.isdigit, changed)) and any(map(str.isalpha, left + right))
    if set(changed) <= _NUMERIC and any(map(str.isdigit, left + changed + right)) and not joint:
        amid_letters = move == "insert" and _run(before[::-1]) > 1 and _run(after) > 1
        return "foreign" if amid_letters else "number"
    if move == "insert" and not new.isalnum() and not (left and right):
        return None  # A mark at either end is a stray mark, or has a meaning.
    if not any(map(str.isalnum, changed)) and any(map(_has_a_meaning, changed)):
        return None
    if not left and old in _QUALIFIERS and not new:
        return None
    if _out_of_place(move, before, new, old, after):
        return "foreign"
    if not any(map(str.isalnum, changed)):
        return "spacing" if len(before + after) > 3 else "short"
    if move == "swap" and not changed.isalpha() and len(before + after) > 1:
        return "letter"
    return _in_a_word(move, before, new, old, after)


def _has_a_meaning(mark: str) -> bool:
    """A currency, an operator or the sign of a footnote, as against punctuation."""
    return mark in "†‡§¶‰" or (
        unicodedata.category(mark) in ("Sc", "Sm", "So") and mark != "\ufffd"
    )


def _in_a_word(move: Move, before: str, new: str, old: str, after: str) -> Site:
    head, rest, changed = _run(before[::-1]), _run(after), new + old
    length = head + len(old) + rest
    if length <= 3 or not changed.isalpha() or max(changed) >= "\u2e80":
        return "short"  # Also where one character is a word or a syllable, as in Chinese.
    if move == "swap":
        return "variant" if length == 4 or new in ("ei", "ie", "er", "re", "el", "le") else "letter"
    doubled = move != "replace" and changed in (before[-1:], after[:1])
    if not rest and not doubled:
        if new and new.isascii() and new.lower() not in _ENDINGS:
            return "edge" if length == 4 and old else "letter"
        return "variant" if length > 7 and changed.lower() != "s" else "edge"
    if not head and not doubled:
        lost_capital = move == "delete" and old.isupper() and after[0].islower()
        return "letter" if lost_capital else "edge" if (new and old) or length == 4 else "variant"
    if new and not doubled and _blends(before[-1], new, after[0]):
        return "variant"
    if move == "replace":
        return "variant" if is_vowel(new) == is_vowel(old) else "letter"
    if doubled and new and not _may_double(before[-2:-1], new, after[:1]):
        return "letter"
    return "variant" if doubled or is_vowel(changed) or changed == "h" or length == 4 else "letter"


def _blends(left: str, letter: str, right: str) -> bool:
    """Whether a consonant joins its neighbours as in a real word: `Banker`, `Johnston`."""
    pairs = [(left + letter).lower()] * (not is_vowel(left))
    pairs += [(letter + right).lower()] * (not is_vowel(right))
    return bool(pairs) and _CLUSTERS.issuperset(pairs)


def _may_double(left: str, letter: str, right: str) -> bool:
    """Whether names are spelt both ways, as `Philip` and `Phillip` are."""
    if is_vowel(letter):
        return letter in "eo"
    return is_vowel(left) and (is_vowel(right) or not right.isalpha())


def _out_of_place(move: Move, before: str, new: str, old: str, after: str) -> bool:
    """Whether a character stands among others of another class, as in `20w22` or `oNrth`."""
    left, right = before[-1:], after[:1]
    if "\ufffd" in new or (new == "?" and not old.isascii()):
        return True
    if move == "swap":
        return new[0].islower() and new[1].isupper()
    if move == "delete" or not new.isalnum():
        return False
    if new.isdigit():
        return _run(before[::-1]) + _run(after) > 2 and left.isalpha() and right.isalpha()
    if old.isdigit() and new in LIKE_DIGITS and any(map(str.isdigit, left + right)):
        return True
    if old.isupper() and new.isupper():
        return False
    if old and not old.isalnum():
        return left.isalnum() and right.isalnum()
    if move == "insert" and new.islower() and not left and not right.isalpha():
        return new not in "vx"  # These say "version" and "times".
    if move == "insert" and new.islower() and not left and after.isupper():
        return len(after) > 1 and new not in "eim"  # As in eGFR, iOS and mRNA.
    if not new.islower():
        return left.isdigit() and right.isdigit()
    if left and right and {left, right} <= _NUMERIC:
        return any(map(str.isdigit, left + right))
    if old.isupper() and not left.isalpha():
        return _run(after) > 2
    after_capitals = len(before) > 1 and before[-2:].isalpha() and before[-2:].isupper()
    return (right.isupper() and (left.isupper() or _run(after) > 3)) or (
        after_capitals and (new != "s" or right.isalpha())
    )
