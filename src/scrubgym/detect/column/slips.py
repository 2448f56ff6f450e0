"""How one text differs from another: as a slip of the hand, and as two real values would."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from rapidfuzz.distance import OSA, Postfix, Prefix

Move = Literal["insert", "delete", "replace", "swap", "two"]
Site = Literal["number", "short", "medium", "long", "spacing", "foreign"]

_LETTERS = re.compile(r"[^\W\d_]*")
_NUMERIC = frozenset("0123456789.,+-")
_BY_LENGTH: tuple[Site, ...] = ("short", "medium", "long")


class Slip(NamedTuple):
    """`site` says how readily two real values differ so: `Room 12`, `Room 13`; `Iran`, `Iraq`."""

    move: Move
    site: Site
    start: int
    typed: str
    meant: str
    """From `start` on, `typed` stands where `meant` should."""


@lru_cache(maxsize=1 << 16)
def slip(seen: str, meant: str) -> Slip | None:
    """None if the texts differ in case alone, or by more than a slip or two."""
    if seen.lower() == meant.lower():
        return None
    start = Prefix.similarity(seen, meant)
    tail = Postfix.similarity(seen[start:], meant[start:])
    new, old = seen[start : len(seen) - tail], meant[start : len(meant) - tail]
    if not (move := _move(new, old)):
        return None
    before, after = meant[:start], meant[len(meant) - tail :]
    if move == "two":
        site = _site_of_two(before, new, old, after)
        return Slip(move, site, start, new, old) if site else None
    if move == "replace" and len(new) > 1:
        site = _site(move, before, new[0], old[0], meant[start + 1 :])
        # No two real words differ by one letter throughout, and numbers often do.
        return Slip(move, "number" if site == "number" else "foreign", start, new, old)
    return Slip(move, _site(move, before, new, old, after), start, new, old)


def _move(new: str, old: str) -> Move | None:
    if len(new) + len(old) == 1:
        return "insert" if new else "delete"
    if len(new) == len(old):
        if len(new) == 2 and new == old[::-1]:
            return "swap"
        # A broken key or a scanner makes the same mistake wherever the letter comes.
        if len({pair for pair in zip(new, old, strict=True) if pair[0] != pair[1]}) == 1:
            return "replace"
    return "two" if OSA.distance(new, old, score_cutoff=2) == 2 else None


def _run(text: str) -> int:
    match = _LETTERS.match(text)
    return match.end() if match else 0


def _site_of_two(before: str, new: str, old: str, after: str) -> Site | None:
    letters = _run(before[::-1]) + min(sum(map(str.isalpha, part)) for part in (new, old))
    if any(map(str.isdigit, new + old)) or letters + _run(after) < 4:
        return None
    # A prefix or an ending makes another word: male and female, Niger and Nigeria.
    inside = before[-1:].isalpha() and after[:1].isalpha()
    return "long" if inside and letters + _run(after) >= 6 else "medium"


def _site(move: Move, before: str, new: str, old: str, after: str) -> Site:
    left, right, changed = before[-1:], after[:1], new + old
    if move == "insert" and new == left:
        right = right or " "
    if set(changed) <= _NUMERIC and any(map(str.isdigit, left + changed + right)):
        return "foreign" if move == "insert" and (left + right).isalpha() and right else "number"
    head, rest = _run(before[::-1]), _run(after)
    length = head + rest + sum(map(str.isalpha, old))
    if _out_of_place(move, before, new, old, right):
        return "foreign"
    if not any(map(str.isalpha, changed)):
        return "spacing" if left and right or length > 3 else "short"
    if move == "swap" and not changed.isalpha():
        return "spacing"
    rank = (length > 3) + (length > 5)
    if move == "swap" or (move == "insert" and new in (left, right)):
        rank += length > 2
    elif not rest or (move == "replace" and not head):
        rank -= 1
    return _BY_LENGTH[max(0, min(rank, 2))]


def _out_of_place(move: Move, before: str, new: str, old: str, right: str) -> bool:
    """Whether a character stands among others of another class, as in `20w22` or `oNrth`."""
    left = before[-1:]
    if move == "swap":
        return new[0].islower() and new[1].isupper()
    if move == "delete" or not new.isalnum():
        return False
    if move == "replace" and new.isalpha() != old.isalpha():
        return (left + right).strip() != "" and (left.isalnum() or right.isalnum())
    if not new.isalpha():
        return False
    if right.isdigit() and (left.isdigit() or new.islower()):
        return True
    amid_capitals = right.isupper() or (len(before) > 1 and before[-2:].isupper() and new != "s")
    in_a_number = left.isdigit() and right in tuple("./:-,") or right in (".", "/") and not left
    return new.islower() and (amid_capitals or in_a_number)
