"""Typos: rare values, words and patterns within a few edit operations of frequent ones.

The features are those of a noisy-channel spelling corrector: how frequent each text is, how likely
the edit is, and whether the neighbouring words expect the correction.
"""

import re
import string
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from itertools import accumulate, chain, compress, filterfalse, pairwise

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cdist, extract

from scrubgym.detect.candidates import Features, Rewrite, each_column
from scrubgym.detect.edits import LIKE_DIGITS, difference, edit_features, is_substitution
from scrubgym.detect.finding import Kind
from scrubgym.detect.generators.dates import date_forms, out_of_era, short_of_a_digit
from scrubgym.detect.lexicon import WORD, corrections, frequency, is_word, not_listed
from scrubgym.detect.profile import Profile, is_address, profile, totals
from scrubgym.detect.units import differ_in_scale, known_unit, read_amount
from scrubgym.table import Column, ColumnRule, per_column
from scrubgym.table.dates import readings
from scrubgym.table.nulls import may_be_null
from scrubgym.table.numbers import is_amount, plain_number
from scrubgym.table.texts import folded

_LONGEST, _LONGEST_WORD = 400, 24
_MOST_VALUES = 100_000
_MOST_CHARACTERS = 1_000_000
_MOST_LOOKED_UP = 1500
_WORK = 300_000_000
"""The characters of all suspects, times the items that each is compared with."""
_BATCH = 256
_FAR = 255
_DWARFS = 8
_USUAL = 5
_LEVELS = 50
_OFTEN = 10
"""A number or code in so many rows is a value, as `50ML` is beside `750ML`."""
_UNPRONOUNCEABLE = 7
"""In nats: the surprisal that a typo adds to a word, from which it needs no word list to show."""

_DIGITS = re.compile("[0-9]+")
_WORD_OR_BREAK = re.compile(f"{WORD.pattern}|\n")
_LONG_WORD = re.compile(r"(?<![0-9])[^\W\d_]{5}")
_NUMERAL = re.compile(r"\b[IVXivx]+\b")
_EXPONENT = re.compile(r"[-+]?[0-9.]+[eE][-+]?[0-9]+")
_MEANINGFUL = re.compile(r"[$€£¥₩₹<>≤≥~±†‡§+#@!?]")
_LOWER_CASE = re.compile("[a-z]")
_MEANT_LOWER_CASE = re.compile(r"\b[A-Z][acehi][A-Z]|s\b|[0-9] ?[a-z]|\b[a-z]\b|\b[eimpk][A-Z]")
"""`McCOY`, `PhD`, `ATMs`, `5 m`, `A x B`, `eBAY`, `mRNA`."""
_CAPITALS_TOO = bytes.maketrans(
    (string.digits + string.ascii_uppercase).encode(), b"9" * 10 + b"A" * 26
)

_Suggestion = tuple[str, str, Features]


@each_column(Kind.TYPO)
def near_allowed(column: Column, rule: ColumnRule) -> Iterator[Rewrite]:
    """Values that are nearer to one declared value than to any other."""
    allowed = set(rule.allowed or ())
    for value in column.values if allowed else ():
        if value in allowed:
            continue
        nearest = extract(value, rule.allowed or (), scorer=OSA.distance, processor=folded, limit=2)
        meant, distance, _ = nearest[0]
        is_tied = len({entry[1] for entry in nearest}) < len(nearest)
        is_text = not may_be_null(value) and plain_number(value) is None
        if not is_tied and (not distance or (is_text and 3 * distance <= len(meant))):
            yield Rewrite(value, meant, reason="allowed value", lossless=True, declared=True)


@each_column(Kind.TYPO)
def typo(column: Column, rule: ColumnRule) -> list[Rewrite]:
    """Respellings of whole values, of single words, and of codes by their pattern."""
    return [] if rule.allowed else _respellings(column)


@per_column
def evident_typos(column: Column) -> int:
    """How many cells hold a typo that could hardly be a real value. It measures the error rate."""
    count, evident = profile(column).count, set()
    for old, new, features, *_ in _respellings(column):
        edit = edit_features(old, new)
        support = max(features.get(f"{view}_support", 0) for view in ("value", "word", "pattern"))
        if support >= _USUAL * count[old] and (edit.distance == 1 or edit.substitution):
            letters = edit.letters_before + edit.letters_after
            is_unlikely = edit.new_frequency or edit.surprisal_drop > _UNPRONOUNCEABLE
            is_non_word = is_unlikely and not edit.old_frequency and letters > 3
            if is_non_word or (edit.out_of_class and not edit.same_letters):
                evident.add(old)
    return sum(count[value] for value in evident)


@per_column
def _respellings(column: Column) -> list[Rewrite]:
    seen = profile(column)
    if len(seen.values) < 2 or (len(seen.skeletons) < 2 and "9" in seen.skeleton[0]):
        return []
    if seen.content == "date":
        if not (unreadable := date_forms(column).unreadable):
            return []
        invalid = {*unreadable, *out_of_era(column), *short_of_a_digit(column)}
        found = chain(_by_value(seen, invalid), _by_pattern(seen))
        suggestions = [(old, new, f) for old, new, f in found if old in invalid and readings(new)]
    elif not len(seen.ranked):
        suggestions = [*_by_value(seen), *_by_word(seen), *_by_pattern(seen), *_by_case(seen)]
    elif not all(map(_is_quantity, seen.unplain)):
        suggestions = [*_by_value(seen), *_by_pattern(seen)]
    else:
        return []
    merged: dict[tuple[str, str], Features] = {}
    for old, new, features in suggestions:
        if (
            new.strip()
            and old == old.strip()
            and old.lower() != new.lower()
            and not may_be_null(old)
        ):
            merged[old, new] = {**merged.get((old, new), {}), **features}
    rivals = Counter(old for old, _ in merged)
    typed = {change: difference(*change).typed[:1] for change in merged}
    habits = Counter(filter(None, typed.values()))
    return [
        Rewrite(
            *change,
            {
                **features,
                "rivals": rivals[change[0]] - 1,
                "same_key_share": max(habits[typed[change]] - 1, 0) / len(merged),
                "ambiguous": features.get("ambiguous")
                or _may_say_another_thing(*change)
                or (seen.count[change[0]] >= _OFTEN and _differ_in_digits(*change))
                or (is_address(change[0]) and "@" not in change[0] and change[1] not in seen.count),
            },
        )
        for change, features in merged.items()
    ]


def _differ_in_digits(old: str, new: str) -> bool:
    _, typed, meant = difference(old, new)
    return (typed + meant).isdigit()


def _is_quantity(skeleton: str) -> bool:
    found = read_amount(skeleton, ".")
    return bool(found and (not found.suffix or known_unit(found.unit))) or may_be_null(skeleton)


def _may_say_another_thing(old: str, new: str) -> bool:
    """Whether a value is as well formed as its neighbour, in a field where each sign counts."""
    if is_address(old) and "@" in old:
        # Only transposed letters in a host give themselves away, as in gmial.com.
        (user, _, host), (same_user, _, meant) = old.partition("@"), new.partition("@")
        return user != same_user or sorted(host) != sorted(meant)
    start, typed, meant = difference(old, new)
    if _alters_a_number(old, start, typed, meant):
        return True
    if typed.isalpha() and not typed.isascii() and meant.isascii():
        return True  # Accents get lost, and are seldom added.
    if _MEANINGFUL.search(typed + meant) and not (typed == "?" and meant.isalpha()):
        return True
    if not meant and start == len(old) - 1 and typed.isupper() and old[-2:-1].isdigit():
        return True  # House 12A.
    if old.istitle() and old.replace(" ", "").lower() == new.lower():
        return True  # New Castle is another town than Newcastle.
    if old.replace("https:", "http:") == new.replace("https:", "http:"):
        return True
    if _NUMERAL.sub("I", old) == _NUMERAL.sub("I", new):
        return True
    if _EXPONENT.fullmatch(old):
        return True
    one = read_amount(old, ".") if old[:1].isdigit() else None
    return bool(one and (other := read_amount(new, ".")) and differ_in_scale(one.unit, other.unit))


def _alters_a_number(old: str, start: int, typed: str, meant: str) -> bool:
    """Whether a decimal mark or a minus sign comes, goes or moves at this place."""
    if typed == meant[::-1] and typed.strip(".,") != typed and is_amount(old):
        return True
    if typed + meant not in (".", ",", "-"):
        return False
    left, right = old[:start][-1:], old[start + len(typed) :][:1]
    return right.isdigit() and (not left if "-" in typed + meant else left.isdigit())


def _neighbours(
    counts: Mapping[str, int], suspects: Collection[str], invalid: Collection[str] = ()
) -> dict[str, list[str]]:
    """For each suspect, the nearest items that are more frequent, the commonest first."""
    rare = sorted((item for item in suspects if len(item) <= _LONGEST), key=len)
    targets = [t for t, n in counts.items() if n > 1 and t not in invalid and len(t) <= _LONGEST]
    targets.sort(key=counts.__getitem__, reverse=True)
    targets = sorted(targets[: _WORK // (sum(map(len, rare)) + 1)], key=len)
    frequencies = np.array([counts[target] for target in targets])
    frames = np.array([hash(_DIGITS.sub("9", target)) for target in targets])
    found: dict[str, list[str]] = {}
    for at in range(0, len(rare), _BATCH):
        part = rare[at : at + _BATCH]
        start = bisect_left(targets, len(part[0]) - 2, key=len)
        end = bisect_right(targets, len(part[-1]) + 2, key=len)
        if start == end:
            continue
        distance = cdist(
            part, targets[start:end], scorer=OSA.distance, dtype=np.uint8, score_cutoff=12
        )
        own = np.array([0 if item in invalid else counts[item] for item in part])[:, None]
        distance[frequencies[start:end] < 2 * own] = _FAR
        reach = np.minimum(distance.min(axis=1), [min(max(len(i) // 3, 1), 12) for i in part])
        near = distance <= reach[:, None]
        if _DIGITS.search("".join(part)):
            # Codes that differ in a digit are legion, so only the clearest are looked at.
            numbered = np.equal.outer([hash(_DIGITS.sub("9", i)) for i in part], frames[start:end])
            near &= ~numbered | ((frequencies[start:end] >= _DWARFS * own) & (distance == 1))
        for row, place in np.argwhere(near).tolist():
            item, target = part[row], targets[start + place]
            is_close = reach[row] == 1 or (reach[row] == 2 and counts[target] >= _USUAL * own[row])
            if is_close or is_substitution(item, target):
                found.setdefault(item, []).append(target)
    return {item: sorted(near, key=lambda t: -counts[t]) for item, near in found.items()}


def _by_value(seen: Profile, invalid: Collection[str] = ()) -> Iterator[_Suggestion]:
    """`Lisbno` beside many `Lisbon`, and `nobsiL` too."""
    if len(seen.values) >= min(seen.filled, _MOST_VALUES):
        return
    count = seen.count
    found = _neighbours(count, seen.values, invalid)
    for value in seen.values if seen.content == "text" else ():
        if len(value) > 3 and count.get(value[::-1], 0) > count[value]:
            found[value] = [value[::-1]]
    # Typos come many to a frequent value and each is rare. Real neighbours are frequent themselves.
    variants = Counter(near[0] for near in found.values())
    crowding = sum(
        count[value] > 2 and _USUAL * count[value] > count[near[0]] for value, near in found.items()
    )
    frequent = sum(n > 2 for n in seen.counts) + 1
    is_closed_list = len(count) <= min(_LEVELS, seen.filled / 3) and "9" not in seen.skeleton[0]
    others = sorted(n for value, n in count.items() if value not in found)
    singles = bisect_right(others, 1)
    for value, near in found.items():
        yield (
            value,
            near[0],
            {
                "notable": is_closed_list and 3 * count[value] <= count[near[0]],
                "value_support": count[near[0]],
                "value_choice": count[near[0]] / sum(map(count.__getitem__, near)),
                "value_variants": variants[near[0]] - 1,
                "value_crowding": crowding / frequent,
                "value_singles": singles / (singles + len(found)),
                # In a long tail of rare values, as of surnames, one more is no surprise.
                "value_tail": bisect_right(others, 2 * count[value] + 1),
                "value_tail_share": bisect_right(others, 2 * count[value] + 1) / len(found),
                "invalid": value in invalid,
            },
        )


def _is_code(value: str) -> bool:
    return any(map(str.isdigit, value)) and not _LONG_WORD.search(value) and " " not in value


def _by_word(seen: Profile) -> Iterator[_Suggestion]:
    """A word near a commoner one of the column or of the word list, or with its space misplaced."""
    text = "\n".join(shapes := ("", *seen.skeletons, ""))
    if len(text) > _MOST_CHARACTERS or 2 * sum(map(_is_code, seen.sample)) > len(seen.sample):
        return
    tokens = _WORD_OR_BREAK.findall(text)
    counts = Counter(tokens)
    del counts["\n"]
    unlisted = {word for word in not_listed(counts) if len(word) > 1}
    if not unlisted:
        return
    uses, bigrams = counts.copy(), Counter(pairwise(tokens))
    for skeleton, count in seen.skeletons.items():
        if count > 1:
            counts.update(dict.fromkeys(WORD.findall(skeleton), count - 1))
    respelt = _respelt_words(counts, unlisted)
    known = {word for word, count in counts.items() if count > 2 or word not in unlisted}
    for (left, right), count in compress(bigrams.items(), map((1).__lt__, bigrams.values())):
        if 0 < counts.get(left + right, 0) < count and left + right in unlisted:
            respelt.setdefault(left + right, []).insert(0, f"{left} {right}")
    suspects = {word for word in unlisted if counts[word] <= 2} | respelt.keys()
    lines = compress(accumulate(map("\n".__eq__, tokens)), map(suspects.__contains__, tokens))
    for value in seen.having(map(shapes.__getitem__, lines)):
        matches = list(WORD.finditer(value))
        words = ["\n", *(match[0] for match in matches), "\n"]
        for at, match in enumerate(matches):
            before, word, after = words[at : at + 3]
            options = [(match.end(), meant, after) for meant in respelt.get(word, ())]
            if value[match.end() :].startswith(f" {after}") and not suspects.isdisjoint(
                (word, after)
            ):
                moved = _space_moved(word, after, known)
                options += [(matches[at + 1].end(), meant, words[at + 3]) for meant in moved]
            if not options:
                continue
            total = sum(counts[meant] for _, meant, _ in options)
            # In `EVERGREE N` and `0VER`, the fault lies beside the letters.
            is_fragment = is_word(before + word) or is_word(word + after)
            is_fragment |= value[: match.start()].endswith((" 0", " 1"))
            for end, meant, following in options:
                parts = meant.split()
                context = bigrams[before, parts[0]], bigrams[parts[-1], following]
                features = {
                    "word_count": counts[word],
                    "word_values": uses[word],
                    "word_support": min(counts[part] for part in parts),
                    "word_choice": (counts[meant] + 1) / (total + len(options)),
                    "word_context": sum(context),
                    "word_sides": sum(map(bool, context)),
                    "word_capital": word.istitle(),
                    "words_in_value": len(matches),
                    "ambiguous": len(parts) == 1 and is_fragment,
                }
                yield value, value[: match.start()] + meant + value[end:], features


def _respelt_words(counts: Counter[str], unlisted: set[str]) -> dict[str, list[str]]:
    """For each word that the list lacks, up to two that may be meant."""
    suspects = [word for word in counts if word in unlisted and len(word) > 2]
    found = {word: near[:2] for word, near in _neighbours(counts, suspects).items()}
    # A short word with a capital is far more often a name than a typo.
    long = (w for w in suspects if (5 if w.islower() else 7) <= len(w) <= _LONGEST_WORD)
    unexplained = [word for word in long if word not in found and counts[word] <= 3]
    # Where most words are unlisted, they are names, or of another language.
    if len(unexplained) <= min(_MOST_LOOKED_UP, 0.3 * len(counts)):
        for word in filter(str.isascii, unexplained):
            listed = corrections(word.lower())
            likely = [w for w in listed[:2] if frequency(w) > frequency(listed[0]) - 1]
            in_capitals = sum(map(str.isupper, word)) > len(word) / 2
            recase = str.upper if in_capitals else str.lower if word.islower() else str.capitalize
            found[word] = list(map(recase, likely))
    return found


def _space_moved(left: str, right: str, known: Collection[str]) -> list[str]:
    """`Union Turnpike` from `Unio nTurnpike`."""
    joined = left + right
    cuts = ((joined[:cut], joined[cut:]) for cut in (len(left) - 1, len(left) + 1))
    return [f"{first} {second}" for first, second in cuts if first in known and second in known]


def _by_case(seen: Profile) -> Iterator[_Suggestion]:
    """One lower-case letter in a column of capitals, as in `MAPLEf STREET`."""
    if seen.text.isupper() or 2 * sum(map(str.isupper, seen.sample)) <= len(seen.sample):
        return
    capitals = sum(count for value, count in seen.count.items() if value.isupper())
    for value in filterfalse(str.isupper, seen.values):
        new, letters = _LOWER_CASE.subn("", value)
        is_stray = letters == 1 and len(new) > 1 and not _MEANT_LOWER_CASE.search(value)
        if is_stray and new.isupper():
            yield value, new, {"capitals_share": capitals / seen.filled}


def _by_pattern(seen: Profile) -> Iterator[_Suggestion]:
    """Values one edit operation from a usual pattern, as `08/24/e2006` is from `99/99/9999`."""
    if len(seen.skeletons) < 2 or not any("9" in skeleton for skeleton in seen.skeletons):
        return
    patterns, counts, hidden = seen.skeleton, seen.skeletons, "9"
    if 2 * sum(count for count in counts.values() if count >= _USUAL) < seen.filled:
        patterns, hidden = seen.masked(_CAPITALS_TOO), "9A"
        counts = totals(patterns, seen.counts)
        if seen.content != "text" or 2 * max(counts.values()) < seen.filled:
            return
    if 5 * len(counts) > _MOST_VALUES:
        return
    found = _neighbours(counts, counts)
    # Where codes come in many patterns, one more is no surprise.
    rare = sum(n for pattern, n in counts.items() if n < _USUAL and pattern not in found)
    variety = {"pattern_tail": rare / seen.filled, "patterns": len(counts) - len(found)}
    for value, pattern in zip(seen.values, patterns, strict=True) if found else ():
        if pattern not in found:
            continue
        supports: Counter[str] = Counter()
        for meant in found[pattern]:
            is_usual = counts[meant] >= max(_USUAL, 4 * counts[pattern]) and "9" in meant
            if is_usual and (new := _undone(value, pattern, meant, hidden)):
                supports[new] += counts[meant]
        for new, support in supports.most_common(1):
            choice = support / sum(counts[meant] for meant in found[pattern])
            features = {"pattern_count": counts[pattern], "pattern_choice": choice}
            yield value, new, {"pattern_support": support, **features, **variety}


def _undone(value: str, pattern: str, usual: str, hidden: str) -> str | None:
    """The value in the usual pattern, unless that needs a character which the pattern hides."""
    start, typed, meant = difference(pattern, usual)
    end = start + len(typed)
    if len(typed) == 2 and typed == meant[::-1]:
        return value[:start] + value[start:end][::-1] + value[end:]
    if len(typed) > 1 or len(meant) > 1:
        return None
    if meant and meant in hidden:
        digit = LIKE_DIGITS.get(value[start:end]) if meant == "9" else None
        return digit and value[:start] + digit + value[end:]
    if not meant and typed in hidden and typed == pattern[start - 1 : start]:
        return None  # One digit too many could be any of them.
    return value[:start] + meant + value[end:]
