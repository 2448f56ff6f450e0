"""Three views of a column in which a typo stands out: whole values, words, and shapes."""

import re
import string
from collections import Counter
from collections.abc import Iterator

from scrubgym.detect.column.date_form import date_forms
from scrubgym.detect.column.fixes import Fix
from scrubgym.detect.column.misspellings import misspellings
from scrubgym.detect.column.number_form import amount
from scrubgym.detect.column.profile import Profile, profile, tally
from scrubgym.detect.column.slips import Slip
from scrubgym.detect.column.units import known_unit
from scrubgym.table import Column, per_column
from scrubgym.table.dates import readings
from scrubgym.table.nulls import may_be_null

_CLASSES = bytes.maketrans(
    (string.digits + string.ascii_lowercase + string.ascii_uppercase).encode(),
    b"9" * 10 + b"a" * 26 + b"A" * 26,
)
_WORD = re.compile(r"[^\W\d_]{3,}")
_PATTERNED = 0.5


@per_column
def respellings(column: Column) -> list[Fix]:
    """The likeliest respelling of each suspect value."""
    seen = profile(column)
    if len(seen.values) < 2 or len(seen.skeletons) < 2 and seen.content != "date":
        return []
    suspects: list[str] | None = None
    broken: set[str] = set()
    if seen.content == "date":
        broken = set(date_forms(column).unreadable)
        if not broken:
            return []
    elif len(seen.ranked):
        suspects = seen.having(shape for shape in seen.unplain if not _is_quantity(shape))
        if not suspects:
            return []
    views = [_whole(seen, suspects, broken), _shapes(seen, seen.skeleton, "9", suspects)]
    if seen.content != "date" and suspects is None:
        views += [_words(seen), _shapes(seen, None, "9aA", None)]
    best: dict[str, Fix] = {}
    for view in views:
        for fix in view:
            if may_be_null(fix.old) or fix.old != fix.old.strip():
                continue
            if broken and not readings(fix.new or ""):
                continue
            # A later view knows less of the value, so it must be clearly surer to overrule.
            rival = best.get(fix.old)
            if not rival or fix.confidence > rival.confidence + 0.15 * (fix.new != rival.new):
                best[fix.old] = fix
    return list(best.values())


def _is_quantity(skeleton: str) -> bool:
    found = amount(skeleton, ".")
    return bool(found and (not found.suffix or known_unit(found.unit))) or may_be_null(skeleton)


def _whole(seen: Profile, suspects: list[str] | None, broken: set[str]) -> Iterator[Fix]:
    if len(seen.values) > 0.95 * seen.filled > 1000:
        return
    for value, guesses in misspellings(seen.count, suspects, broken).items():
        yield Fix(value, guesses[0].meant, guesses[0].chance)


def _words(seen: Profile) -> Iterator[Fix]:
    if all(map(str.isalpha, seen.skeletons)):
        return
    counts = Counter(_WORD.findall("\n".join(seen.skeletons)))
    if len(counts) < 2:
        return
    for skeleton, count in seen.skeletons.items():
        if count > 1:
            for word in _WORD.findall(skeleton):
                counts[word] += count - 1
    spellings = Counter(map(str.lower, counts))
    suspects = [word for word in counts if spellings[word.lower()] == 1]
    best = {word: guesses[0] for word, guesses in misspellings(counts, suspects).items()}
    if not (best := {word: guess for word, guess in best.items() if guess.chance > 0.1}):
        return
    touched = (
        shape for shape in seen.skeletons if not best.keys().isdisjoint(_WORD.findall(shape))
    )
    for value in seen.having(touched):
        chances = {word: best[word].chance for word in _WORD.findall(value) if word in best}
        bar = min(max(chances.values()), 0.8)
        mended = {word: best[word].meant for word in chances if chances[word] >= bar}
        new = _WORD.sub(lambda word, mended=mended: mended.get(word[0], word[0]), value)  # type: ignore[misc]
        yield Fix(value, new, min(chances[word] for word in mended))


def _shapes(
    seen: Profile, shape_of: list[str] | None, hidden: str, suspects: list[str] | None
) -> Iterator[Fix]:
    """Values one slip from a usual shape. A character that the shape hides cannot be restored."""
    if "9" not in "".join(seen.skeletons):
        return
    if shape_of is None:
        shape_of = seen.masked(_CLASSES)
        counts = tally(shape_of, seen.counts)
        usual = sorted(counts.values())[-3:]
    else:
        counts = seen.skeletons
        usual = [count for count in counts.values() if count >= 5]
    if sum(usual) < _PATTERNED * seen.filled or len(counts) < 2:
        return

    def admit(_: str, slip: Slip) -> bool:
        return slip.move != "two"

    found = misspellings(counts, admit=admit)
    allowed = None if suspects is None else set(suspects)
    for value, shape in zip(seen.values, shape_of, strict=True) if found else ():
        if shape not in found or (allowed is not None and value not in allowed):
            continue
        chances: dict[str, float] = {}
        for guess in found[shape]:
            if new := _undone(value, guess.slip, hidden):
                chances[new] = chances.get(new, 0) + guess.chance
        if chances:
            new = max(chances, key=chances.__getitem__)
            yield Fix(value, new, chances[new])


def _undone(value: str, slip: Slip, hidden: str) -> str | None:
    end = slip.start + len(slip.typed)
    typed = value[slip.start : end]
    if slip.move == "swap":
        meant = typed[::-1]
    elif slip.move == "insert":
        # One digit too many could be any of them.
        if (
            slip.typed in hidden
            and value[slip.start - 1 : slip.start].isalnum()
            and (slip.site != "foreign")
        ):
            return None
        meant = ""
    elif slip.meant[0] in hidden:
        return None
    else:
        meant = typed.replace(typed[0], slip.meant[0]) if typed else slip.meant
    return value[: slip.start] + meant + value[end:]
