"""Values that are one slip from a usual shape, as `08/24/e2006` is from `99/99/9999`."""

import string
from collections.abc import Iterator, Mapping, Sequence

from scrubgym.detect.column.fixes import Fix
from scrubgym.detect.column.profile import Profile, tally
from scrubgym.detect.column.typos.lookalikes import lookalikes
from scrubgym.detect.column.typos.slips import LIKE_DIGITS, Slip
from scrubgym.detect.column.typos.weighing import weigh

_CAPITALS_TOO = bytes.maketrans(
    (string.digits + string.ascii_uppercase).encode(), b"9" * 10 + b"A" * 26
)
_PATTERNED = 0.5
_USUAL = 5
_MOST_SHAPES = 20_000


def misshapen(seen: Profile) -> Iterator[Fix]:
    if len(seen.skeletons) < 2 or not any("9" in skeleton for skeleton in seen.skeletons):
        return
    if sum(n for n in seen.skeletons.values() if n >= _USUAL) >= _PATTERNED * seen.filled:
        yield from _reshaped(seen, seen.skeleton, seen.skeletons, "9")
    elif seen.content == "text":
        shapes = seen.masked(_CAPITALS_TOO)
        counts = tally(shapes, seen.counts)
        if max(counts.values()) >= _PATTERNED * seen.filled:
            yield from _reshaped(seen, shapes, counts, "9A")


def _reshaped(
    seen: Profile, shapes: Sequence[str], counts: Mapping[str, int], hidden: str
) -> Iterator[Fix]:
    if len(counts) > _MOST_SHAPES:
        return
    found = [
        pair
        for pair in lookalikes(counts, counts)
        if pair.support >= _USUAL and "9" in pair.meant and pair.slip.move != "two"
    ]
    if not (weighed := weigh(found, counts)):
        return
    for value, shape in zip(seen.values, shapes, strict=True):
        if shape in weighed:
            chances: dict[str, float] = {}
            for pair in weighed[shape]:
                if new := undone(value, pair.slip, hidden):
                    chances[new] = chances.get(new, 0) + pair.chance
            if chances:
                new = max(chances, key=chances.__getitem__)
                yield Fix(value, new, chances[new])


def undone(value: str, slip: Slip, hidden: str) -> str | None:
    """The value without a slip found in its shape, unless that needs a hidden character."""
    end = slip.start + len(slip.typed)
    typed = value[slip.start : end]
    if slip.move == "swap":
        meant = typed[::-1]
    elif slip.move == "insert":
        if slip.typed in hidden and slip.site != "foreign":
            return None  # One digit too many could be any of them.
        meant = ""
    elif slip.meant[0] not in hidden:
        meant = typed.replace(typed[0], slip.meant[0]) if typed else slip.meant
    elif slip.meant == "9" and slip.site == "foreign" and typed in LIKE_DIGITS:
        meant = LIKE_DIGITS[typed]
    else:
        return None
    return value[: slip.start] + meant + value[end:]
