"""What a look-alike's spelling says, before its column has been heard."""

import re
from itertools import pairwise
from typing import Any, NamedTuple

from scrubgym.detect.column.typos.lookalikes import Lookalike
from scrubgym.detect.column.typos.slips import LIKE_DIGITS, Move, Site, is_vowel
from scrubgym.detect.column.typos.wording import Wording

_SHARES: dict[Move, float] = {
    "insert": 0.24,
    "delete": 0.26,
    "replace": 0.26,
    "swap": 0.22,
    "two": 0.02,
}
_NEIGHBOURS: dict[Site, float] = {
    "number": 1.0,
    "short": 0.5,
    "edge": 0.1,
    "variant": 0.006,
    "spacing": 0.002,
    "letter": 0.003,
    "foreign": 0.001,
}
_LONG_WORD = re.compile(r"[^\W\d_]{9,}")
_UNMISTAKABLE = re.compile(r"[^\W\d_]{10,}")
_KEY_ROWS = ("1234567890", "qwertyuiop", "asdfghjkl", "zxcvbnm")
_ADJACENT = {a + b for row in _KEY_ROWS for pair in pairwise(row) for a, b in (pair, pair[::-1])}


class Traits(NamedTuple):
    """Numbers for one look-alike, or arrays for many."""

    share: Any
    """Of all slips, those of this move."""
    place: Any
    """The chance that such a slip falls where it gives this text."""
    keyed: Any
    """Whether a wrong key was struck."""
    near_miss: Any
    """Whether that key is beside the right one, looks like it, or is the right one twice."""
    telling: Any
    """Whether real values so seldom differ this way that it shows the column to have slips."""
    neighbours: Any
    """The real neighbours of this site that a value has, on average."""
    choice: Any
    """The chance that such a neighbour is this very one."""
    digits: Any
    """The digits of the value, if the slip is in a number."""
    lost_digit: Any


def traits(pair: Lookalike, wording: Wording) -> Traits:
    move, site, start, typed, meant = pair.slip
    keyed = move in ("insert", "replace")
    around = pair.meant[max(start - 1, 0) : start + 1]
    near_miss = keyed and any(_is_near(typed[0], key) for key in meant[:1] or around)
    if move == "replace":
        near_miss |= (typed in LIKE_DIGITS and meant.isdigit()) or (
            site == "spacing" or typed in "?\ufffd"
        )
    wordlike = wording.odds(pair.item, pair.meant) if site in ("edge", "variant", "letter") else 1
    clumsy = site == "letter" or (site == "variant" and near_miss and len(pair.meant) > 4)
    places = 2.0 if move == "delete" and around == 2 * meant else 1.0
    if move == "two" or (move == "replace" and len(typed) > 1):
        places = 0.05 if move == "two" else 0.2
    return Traits(
        _SHARES[move],
        places / len(pair.meant),
        keyed,
        near_miss,
        site == "foreign" or (clumsy and wordlike <= 1),
        _NEIGHBOURS[site],
        wordlike / _ways(pair, keyed) * (3 if wordlike > 1 else 1),
        max(sum(map(str.isdigit, pair.meant)), 1) if site == "number" else 0,
        meant.isdigit(),
    )


def passes_for_real(pair: Lookalike, names: bool) -> bool:
    """Whether nothing in its spelling marks an item as a slip: `Smyth`, `Banker`, `Muller`.

    Among `names`, which have no end, a letter fewer or a doubled one makes another name too.
    """
    move, site, start, typed, meant = pair.slip
    if any(w.start() <= start <= w.end() for w in _UNMISTAKABLE.finditer(pair.meant)):
        return False
    if move == "delete":
        return names and (site in ("edge", "variant") or (site == "letter" and start > 0))
    if site == "letter" and move == "replace":
        return is_vowel(typed) and not _is_near(typed[0], meant[0])
    if site not in ("edge", "variant"):
        return False
    if names or move == "two":
        return True
    if move == "replace":
        return not _is_near(typed[0], meant[0]) or is_vowel(typed)
    return move == "insert" and typed not in pair.meant[max(start - 1, 0) : start + 1]


def _is_near(typed: str, key: str) -> bool:
    return typed == key or (typed + key).lower() in _ADJACENT


def _ways(pair: Lookalike, keyed: bool) -> float:
    """Among how many neighbours of its site a real value would choose."""
    move, site, start, typed, meant = pair.slip
    if site == "edge" and (typed + meant).lower() == "s":
        return float(4 / pair.support**0.3)  # The commoner a word, the likelier its plural.
    if site in ("edge", "short"):
        return (8 if move == "delete" else 25) * (pair.meant.count(" ") + 1)
    if site == "spacing":
        return 4
    if move == "two":
        return 10 * len(pair.meant)
    if site == "variant":
        vowel_for_vowel = move == "replace" and is_vowel(meant)
        # Two long words are hardly ever one letter apart.
        long = (
            6 if any(w.start() <= start <= w.end() for w in _LONG_WORD.finditer(pair.meant)) else 1
        )
        return len(pair.meant) * long * (8 if keyed and not vowel_for_vowel else 3)
    return len(pair.meant) * (20 if keyed else 3)
