"""Values that stand for "missing". Whether a word does depends on the column around it."""

from collections.abc import Iterator
from statistics import median

from scrubgym.detect.column.fixes import Fix, each_column
from scrubgym.detect.column.profile import Profile, profile
from scrubgym.detect.finding import Kind
from scrubgym.table import Column, ColumnRule
from scrubgym.table.nulls import is_null, is_sentinel, may_be_null

_LONGEST = 16
_LEVELS = 12
_NO_QUANTITY = frozenset({"na", "n.a", "nat", "?", ".", "missing"})
_ZEROS = frozenset({"nil", "empty"})
_NAMES = frozenset({"Null", "NAN", "Nat", "Blank", "Missing", "Empty"})
"""People, places and states that are spelt as a null is."""
_NO_LEVEL = frozenset({"?", "??", "???", "missing", "undefined", "(blank)", "no data", "nat"})


@each_column(Kind.DISGUISED_NULL)
def disguised_nulls(column: Column, rule: ColumnRule) -> Iterator[Fix]:
    seen = profile(column)
    short = (shape for shape in seen.skeletons if len(shape) <= _LONGEST and "9" not in shape)
    tokens = [value for value in seen.having(filter(may_be_null, short)) if value.strip()]
    if len(tokens) == len(seen.values):
        return
    gaps = len(column) - seen.filled
    for token in tokens:
        if rule.allowed or rule.type not in (None, "text"):
            yield Fix(token, None, 0.99, lossless=is_null(token))
        elif seen.content == "text":
            yield _among_words(token, seen, tokens, gaps)
        else:
            yield _among_quantities(token, seen, len(tokens) > 1)
    if rule.type != "text":
        yield from _sentinels(seen, rule)


def _among_quantities(token: str, seen: Profile, company: bool) -> Fix:
    if is_null(token) or token.strip().lower() in _NO_QUANTITY:
        return Fix(token, None, 0.99, lossless=True)
    # Used often and alone, a dash or "none" is the column's way to write zero; a star, "withheld".
    habit = not company and seen.count[token] > 0.15 * seen.filled
    zero = seen.content == "number" and token.strip().lower() in _ZEROS
    return Fix(token, None, 0.6 if habit or zero or (token == "*" and not company) else 0.92)


def _among_words(token: str, seen: Profile, tokens: list[str], gaps: int) -> Fix:
    word, others = token.strip(), seen.sample
    levels = len(seen.values) - len(tokens) <= _LEVELS
    usual = median(count for v, count in seen.count.items() if v not in tokens) if levels else 0
    like_a_level = levels and 3 * seen.count[token] > usual
    coded = 5 * sum(len(v) <= 3 and _style(v) == _style(word) for v in others) >= len(others)
    alike = sum(_style(value) == _style(word) for value in others) / max(len(others), 1)
    if word in _NAMES and alike > 0.5:
        return Fix(token, None, 0.3 if like_a_level else 0.55)
    if is_null(token) and not (coded and word.isalpha() and len(word) == 3 and not levels):
        # Beside real gaps, a frequent N/A is an answer: the question did not apply.
        answer = like_a_level and gaps and word.lower() in ("n/a", "n.a.") and len(tokens) == 1
        return Fix(token, None, 0.6) if answer else Fix(token, None, 0.99, lossless=True)
    if word.lower() in _NO_LEVEL and not (like_a_level and word.isalpha()):
        return Fix(token, None, 0.92)
    if not any(map(str.isalpha, word)):
        signs = any(not any(map(str.isalnum, value)) for value in others)
        habit = seen.count[token] > 0.15 * seen.filled
        return Fix(token, None, 0.3 if signs else 0.6 if habit else 0.88)
    if len(word) <= 3:
        named = word.istitle() and alike > 0.5
        return Fix(token, None, 0.3 if named or coded else 0.88)
    if like_a_level or seen.count[token] > 0.15 * seen.filled:
        return Fix(token, None, 0.3 if alike >= 0.3 else 0.6)
    return Fix(token, None, 0.88 if alike < 0.3 or (len(tokens) > 1 and not levels) else 0.55)


def _style(text: str) -> tuple[bool, bool, bool]:
    return text.isupper(), text[:1].isupper(), any(map(str.isdigit, text))


def _sentinels(seen: Profile, rule: ColumnRule) -> Iterator[Fix]:
    if seen.content == "date":
        for value in ("0000-00-00", "1900-01-01", "9999-12-31"):
            if value in seen.count and not any(
                v[:3] == value[:3] for v in seen.sample if v != value
            ):
                # The last of them usually means "still open", which is not the same as missing.
                yield Fix(value, None, 0.5 if value.startswith("9") else 0.9)
    if len(cells := seen.ranked) < 5:
        return
    suspects = []
    for side, ends in ((1, cells), (-1, cells[::-1])):
        # Several may stand at one end, such as -9999 and -999.
        while len(ends) and is_sentinel(f"{ends[0]:.15g}") and side * ends[0] < 0:
            suspects.append(ends[0])
            ends = ends[ends != ends[0]]
    for number in suspects:
        cells = cells[cells != number]
    for number in suspects if len(cells) >= 4 else ():
        low, high = cells[0], cells[-1]
        gap = max(low - number, number - high) / max(high - low, 1e-9)
        rare = len(cells) >= max(20, 0.7 * len(seen.ranked))
        if (rule.min is not None and number < rule.min) or (
            rule.max is not None and number > rule.max
        ):
            confidence = 0.98
        elif rule.min is not None if number < 0 else rule.max is not None:
            continue
        elif number <= -99:
            confidence = 0.95 if low >= 0 or gap > 2 else 0.4 * min(gap, 1)
        elif number < 0:
            confidence = 0 if low < 0 or high <= 1 else 0.85 if low >= 10 and rare else 0.5
        else:
            confidence = 0.9 if gap > 7 and rare else 0.5 * min(gap, 1)
        for at in (seen.numbers == number).nonzero()[0].tolist():
            yield Fix(seen.values[at], None, confidence, f"the rest lie in {low:g} to {high:g}")
